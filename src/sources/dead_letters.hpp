#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/completion.hpp"
#include "base/metrics.hpp"
#include "ingest/ingest_service.hpp"
#include "sources/chunk.hpp"

namespace millrace::sources {

/// Where the dead letters of all sources go. It is an index like any other.
inline constexpr std::string_view dead_letter_index = "dead-letters";

/// The source that met a dead letter.
struct Sender {
  std::string index;
  std::string source_id;

  [[nodiscard]] Metrics::Labels labels() const { return {{"index", index}, {"source", source_id}}; }
};

/// A dead letter's document. A text that is not UTF-8 is given in Base64, under its name with `_base64` added.
std::string to_json(const DeadLetter& letter, const Sender& sender, Time now);

/// Completes when the letters, at least one, are durable. It parses and compresses on the calling thread.
void store(ingest::IngestService& ingest, std::span<const DeadLetter> letters, const Sender& sender, Time now,
           const Callback<>& done);

}  // namespace millrace::sources
