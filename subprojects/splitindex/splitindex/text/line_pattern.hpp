#pragma once

#include <string>
#include <string_view>

namespace millrace::splitindex {

/// A wildcard pattern that every line of a template fits. Each variable is a `*`, and so are variables joined by one of
/// `.:-`, as in an address, a time or a UUID. The line's own `*`, `?` and `\` get a backslash.
std::string pattern_of(std::string_view line_template);

}  // namespace millrace::splitindex
