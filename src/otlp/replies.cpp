#include <absl/strings/match.h>
#include <google/protobuf/unknown_field_set.h>

#include "otlp/logs.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::otlp {
namespace {

using Message = google::protobuf::UnknownFieldSet;

std::string serialized(const Message& message) {
  std::string bytes;
  message.SerializeToString(&bytes);
  return bytes;
}

}  // namespace

bool is_protobuf(std::string_view content_type) {
  const absl::string_view type(content_type.data(), content_type.size());
  return absl::StartsWithIgnoreCase(type, "application/x-protobuf") ||
         absl::StartsWithIgnoreCase(type, "application/protobuf");
}

std::string protobuf_response(std::uint64_t rejected, const std::string& reason) {
  if (rejected == 0) {
    return {};
  }
  Message partial_success;
  partial_success.AddVarint(1, rejected);
  partial_success.AddLengthDelimited(2, reason);
  Message response;
  response.AddLengthDelimited(1, serialized(partial_success));
  return serialized(response);
}

std::string json_response(std::uint64_t rejected, const std::string& reason) {
  if (rejected == 0) {
    return "{}";
  }
  std::string json = fmt::format(R"({{"partialSuccess":{{"rejectedLogRecords":"{}","errorMessage":)", rejected);
  splitindex::append_json_string(json, reason);
  return json + "}}";
}

std::string protobuf_status(const std::string& message) {
  Message status;
  status.AddLengthDelimited(2, message);
  return serialized(status);
}

}  // namespace millrace::otlp
