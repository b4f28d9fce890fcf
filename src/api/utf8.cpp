#include "api/utf8.hpp"

#include <utf8proc.h>

namespace millrace::api {

std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
    valid.append(size > 0 ? text.substr(0, size) : "\uFFFD");
    text.remove_prefix(size > 0 ? size : 1);
  }
  return valid;
}

}  // namespace millrace::api
