#pragma once

// OTLP's `ExportLogsServiceRequest`, and the replies to it. Fields that are not known are passed over.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "otlp/documents.hpp"

namespace millrace::otlp {

inline constexpr std::string_view protobuf_media_type = "application/x-protobuf";

/// Whether the value of a `Content-Type` header names protobuf.
bool is_protobuf(std::string_view content_type);

Result<> read_protobuf_logs(std::string_view request, Documents& documents);

/// `splitindex::json_padding` readable bytes must follow the text.
Result<> read_json_logs(std::string_view padded_request, Documents& documents);

/// An `ExportLogsServiceResponse`, which tells of a partial success if any record was rejected. Texts must be UTF-8.
std::string protobuf_response(std::uint64_t rejected, const std::string& reason);
std::string json_response(std::uint64_t rejected, const std::string& reason);

/// A `google.rpc.Status`, which is the body of every refusal.
std::string protobuf_status(const std::string& message);

}  // namespace millrace::otlp
