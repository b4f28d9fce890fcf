#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace millrace::cli {

/// One line that a terminal shows and does not obey: control characters, marks that reorder text and bytes that are not
/// UTF-8 are spelled as escapes. JSON without line breaks keeps its meaning.
std::string printable(std::string_view text);

/// How many columns of a terminal printable text takes.
std::size_t display_width(std::string_view text);

/// Printable text in at most `width` columns, with an ellipsis for what is left out.
std::string shortened(std::string_view text, std::size_t width);

}  // namespace millrace::cli
