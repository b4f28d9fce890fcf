// What shippers, queues and files bring.

#include <array>
#include <tuple>
#include <utility>

#include "api/elastic/bulk_body.hpp"
#include "cli/input/csv_rows.hpp"
#include "fuzz/samples.hpp"
#include "fuzz/targets.hpp"
#include "otlp/logs.hpp"
#include "sources/sqs/notification.hpp"

namespace millrace::fuzz {
namespace {

bool read_bulk(std::string_view body) {
  const auto intake = api::elastic::read_bulk_body(body, "logs");
  if (!intake) {
    return false;
  }
  splitindex::BatchBuilder builder;
  bool all_added = true;
  for (const api::Intake::Document& document : intake->documents) {
    all_added = (document.failure || add_document(builder, document.json, document.id)) && all_added;
  }
  if (builder.document_count() > 0) {
    const Result<SplitPointer> written = write_split(std::array{std::move(builder).finish()}).and_then(open_split);
    expect(written && search(*written, {.query = {}, .hit_count = 100, .sort = {}, .aggregations = {}}),
           "documents that were accepted can be stored and fetched");
  }
  return all_added;
}

std::vector<std::string> bulk_bodies() {
  std::vector<std::string> bodies{R"({"delete":{"_index":"a","_id":"1"}})"};
  for (const std::string& document : sample_documents()) {
    bodies.push_back(fmt::format("{{\"create\":{{}}}}\n{0}\n{{\"index\":{{\"_id\":7}}}}\r\n{0}\n", document));
  }
  return bodies;
}

bool read_notification(std::string_view body) {
  const bool is_event = sources::parse_notification(body, sources::MessageType::s3_notification).has_value();
  return sources::parse_notification(body, sources::MessageType::raw_uri) || is_event;
}

std::vector<std::string> notifications() {
  return {
      R"({"Records":[{"eventVersion":"2.1","eventName":"ObjectCreated:Put","s3":{"bucket":{"name":"logs"},)"
      R"("object":{"key":"a+b%2Fc.gz","size":12,"eTag":"\"0f\"","versionId":"v"}}}]})",
      R"({"Type":"Notification","Message":"{\"Event\":\"s3:TestEvent\"}"})",
      "s3://logs/a.json\n",
  };
}

template <Result<> (*Read)(std::string_view, otlp::Documents&)>
bool read_otlp(std::string_view request) {
  const std::string padded = std::string(request).append(splitindex::json_padding, ' ');
  otlp::Documents documents(1, {.bytes = 1 << 20, .records = 100});
  if (!Read({padded.data(), request.size()}, documents)) {
    return false;
  }
  splitindex::BatchBuilder builder;
  for (const std::string_view document : documents.finish()) {
    std::ignore = builder.add(document);
  }
  return builder.document_count() > 0;
}

std::vector<std::string> otlp_json_requests() {
  return {R"({"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"a"}}]},)"
          R"("scopeLogs":[{"scope":{"name":"s"},"logRecords":[{"timeUnixNano":"19","severityNumber":9,)"
          R"("spanId":"0102030405060708","body":{"arrayValue":{"values":[{"intValue":"1"},{"doubleValue":0.5},)"
          R"({"bytesValue":"AA=="},{"kvlistValue":{"values":[{"key":"k","value":{"boolValue":true}}]}}]}}}]}]}]})"};
}

std::vector<std::string> otlp_protobuf_requests() {
  const auto field = [](int number, const std::string& bytes) {
    return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
  };
  const std::string attribute = field(1, "service.name") + field(2, field(1, "a"));
  const std::string record = field(5, field(5, field(1, field(7, "b")))) + field(6, attribute) + field(10, "12345678");
  return {field(1, field(1, field(1, attribute)) + field(2, field(1, field(1, "s")) + field(2, record)))};
}

bool read_csv(std::string_view text) {
  const cli::CsvLayout layout = cli::guess_csv_layout(text);
  text.remove_prefix(layout.header.value_or(0));
  for (cli::CsvRow row; !text.empty(); text.remove_prefix(row.size())) {
    if (row.read(text, layout.separator, true) != cli::CsvRow::State::finished) {
      return false;
    }
    expect(row.size() > 0 && row.size() <= text.size(), "a row takes some of the text, and no more than there is");
    expect(row.width() == 0 || !row.cell(row.width() - 1).empty(), "a row's width ends at a cell that is not empty");
  }
  return true;
}

std::vector<std::string> csv_files() {
  return {"a,b,c\r\n1, \"x\"\"\ny\" ,\r\n", "Title\n\na;b\n1,5;2\n3;4", "a\tb\n1\t2\n"};
}

}  // namespace

const Target bulk{"bulk", read_bulk, bulk_bodies};
const Target notification{"notification", read_notification, notifications};
const Target otlp_json{"otlp_json", read_otlp<otlp::read_json_logs>, otlp_json_requests};
const Target otlp_protobuf{"otlp_protobuf", read_otlp<otlp::read_protobuf_logs>, otlp_protobuf_requests};
const Target csv{"csv", read_csv, csv_files};

}  // namespace millrace::fuzz
