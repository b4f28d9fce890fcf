#pragma once

// The model's own idea of text. It shares nothing with the engine, and knows only the letters that the generators use:
// ASCII, Latin-1, Greek, Cyrillic, Han, combining accents and Arabic-Indic digits.

#include <string>
#include <string_view>
#include <vector>

namespace millrace::model {

std::u32string to_characters(std::string_view utf8);
std::string to_utf8(std::u32string_view characters);

std::string lower_case(std::string_view text);
std::vector<std::string> split_words(std::string_view text);
bool matches_wildcard(std::string_view pattern, std::string_view text);
/// The fewest additions, removals, changes and, if they are allowed, swaps of neighbours that turn one into the other.
std::size_t edit_distance(std::u32string_view from, std::u32string_view to, bool with_swaps);

/// The text as a JSON string, with only the escapes that JSON demands.
std::string quote(std::string_view text);

}  // namespace millrace::model
