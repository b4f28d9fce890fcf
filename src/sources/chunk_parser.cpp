#include "sources/chunk_parser.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <simdjson.h>

#include <utility>

#include "mapping/parsing.hpp"

namespace millrace::sources {
namespace {

std::string_view trim(std::string_view text) {
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  while (text.ends_with('\r') || text.ends_with('\n')) {
    text.remove_suffix(1);
  }
  return text;
}

class DocumentMaker {
 public:
  DocumentMaker(InputFormat format, const mapping::MappingPointer& mapping)
      : format_(format), builder_(mapping::make_batch_builder(mapping)) {}

  Result<> add(std::string_view padded_text) {
    if (padded_text.size() > max_record_bytes) {
      return fail(ErrorKind::too_large, "the record is longer than the limit of {} bytes", max_record_bytes);
    }
    if (padded_text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
      return {};
    }
    return builder_.add(format_ == InputFormat::json ? padded_text : TRY(wrap(padded_text)));
  }

  std::vector<splitindex::DocumentBatch> finish() && {
    if (builder_.document_count() == 0) {
      return {};
    }
    return {std::move(builder_).finish()};
  }

 private:
  Result<std::string_view> wrap(std::string_view line) {
    if (!simdjson::validate_utf8(line)) {
      return fail(ErrorKind::invalid_argument, "the text is not UTF-8");
    }
    wrapped_.Clear();
    writer_.Reset(wrapped_);
    writer_.StartObject();
    writer_.Key("plain_text");
    writer_.String(line.data(), line.size());
    writer_.EndObject();
    wrapped_.Reserve(splitindex::json_padding);
    return std::string_view(wrapped_.GetString(), wrapped_.GetSize());
  }

  InputFormat format_;
  splitindex::BatchBuilder builder_;
  rapidjson::StringBuffer wrapped_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_;
};

}  // namespace

ParsedChunk parse_chunk(Chunk chunk, InputFormat format, const mapping::MappingPointer& mapping) {
  chunk.bytes.append(splitindex::json_padding, ' ');
  DocumentMaker maker(format, mapping);
  for (const Chunk::Record& record : chunk.records) {
    const std::string_view text = record.size > max_record_bytes ? chunk.text(record) : trim(chunk.text(record));
    if (Result<> added = maker.add(text); !added) {
      chunk.dead_letters.push_back(
          {chunk.partition, record.offset, std::move(added.error().message), std::string(text)});
    }
  }
  return {std::move(maker).finish(), std::move(chunk.dead_letters)};
}

}  // namespace millrace::sources
