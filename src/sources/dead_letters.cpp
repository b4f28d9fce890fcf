#include "sources/dead_letters.hpp"

#include <absl/strings/escaping.h>
#include <absl/time/time.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <simdjson.h>

#include "splitindex/document/batch_builder.hpp"

namespace millrace::sources {
namespace {

using Writer = rapidjson::Writer<rapidjson::StringBuffer>;

/// What is kept of a record that is past the limit.
constexpr std::size_t sample_bytes = 4096;

void write_text(Writer& json, const std::string& name, std::string_view text) {
  if (!simdjson::validate_utf8(text)) {
    write_text(json, name + "_base64", absl::Base64Escape({text.data(), text.size()}));
    return;
  }
  json.Key(name.c_str());
  json.String(text.data(), text.size());
}

Result<splitindex::DocumentBatch> to_batch(std::span<const DeadLetter> letters, const Sender& sender, Time now) {
  splitindex::BatchBuilder builder;
  for (const DeadLetter& letter : letters) {
    std::string json = to_json(letter, sender, now);
    json.reserve(json.size() + splitindex::json_padding);
    TRY(builder.add(json));
  }
  return std::move(builder).finish();
}

}  // namespace

std::string to_json(const DeadLetter& letter, const Sender& sender, Time now) {
  const absl::Time time = absl::FromUnixNanos(now.time_since_epoch().count());
  rapidjson::StringBuffer buffer;
  Writer json(buffer);
  json.StartObject();
  write_text(json, "@timestamp", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone()));
  write_text(json, "index", sender.index);
  write_text(json, "source", sender.source_id);
  write_text(json, "partition", letter.partition);
  json.Key("offset");
  json.Uint64(letter.offset);
  write_text(json, "reason", letter.reason);
  if (letter.record.size() > max_record_bytes) {
    write_text(json, "record_start", std::string_view(letter.record).substr(0, sample_bytes));
  } else if (!letter.record.empty()) {
    write_text(json, "record", letter.record);
  }
  json.EndObject();
  return {buffer.GetString(), buffer.GetSize()};
}

void store(ingest::IngestService& ingest, std::span<const DeadLetter> letters, const Sender& sender, Time now,
           const Callback<>& done) {
  const auto conclude = [done](const Result<splitindex::DocumentId>& stored) {
    done(stored ? Result<>() : fail(stored.error().kind, "cannot store dead letters: {}", stored.error().message));
  };
  Result<splitindex::DocumentBatch> batch = to_batch(letters, sender, now);
  batch ? ingest.append(std::string(dead_letter_index), std::move(*batch), conclude) : conclude(fail(batch.error()));
}

}  // namespace millrace::sources
