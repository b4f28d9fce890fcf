#pragma once

#include <string>
#include <string_view>

namespace millrace::query {

/// Appends text as a JSON string, for those who paste documents together in bulk. Bytes that are not UTF-8 stay as they
/// are, so that the parser refuses that one document.
void append_json_string(std::string& out, std::string_view text);

}  // namespace millrace::query
