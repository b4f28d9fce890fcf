#pragma once

#include <string>
#include <string_view>

namespace millrace::api {

/// The same text, with U+FFFD for each byte that is not UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace millrace::api
