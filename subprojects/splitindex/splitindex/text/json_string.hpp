#pragma once

#include <string>
#include <string_view>

namespace millrace::splitindex {

/// Appends text as a JSON string, with its quotes. Bytes that are not UTF-8 stay as they are.
void append_json_string(std::string& out, std::string_view text);

}  // namespace millrace::splitindex
