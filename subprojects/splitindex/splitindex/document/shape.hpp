#pragma once

// A shape is a document with its values taken out: one byte for each token, in order.
//
//     { } [ ]     as in JSON
//     n           null
//     k KEY       a key, as a varint length and its unescaped bytes
//     0 to 5      the next value of the column of this `ColumnType` whose path is the keys so far, joined by dots
//     a           the next value was set aside, so its column's path has `aside_prefix` before it
//
// A row's values in a column may go on after those that its shape takes.

#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

inline constexpr char null_token = 'n';
inline constexpr char key_token = 'k';
inline constexpr char aside_token = 'a';

inline constexpr std::string_view aside_prefix = "\xFF=";

/// How to write a document of one shape.
struct Recipe {
  struct Gap {
    std::size_t place = 0;  ///< In `text`.
    std::string path;
    ColumnType type = ColumnType::string;
  };

  std::string text;  ///< The JSON without its values.
  std::vector<Gap> gaps;
};

Recipe recipe_of(std::string_view shape);

}  // namespace millrace::splitindex
