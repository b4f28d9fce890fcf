#pragma once

#include <string_view>

namespace millrace::splitindex {

/// Whether all of `text` fits a pattern in which `*` is any run of characters and nothing else is special.
bool fits_glob(std::string_view pattern, std::string_view text);

}  // namespace millrace::splitindex
