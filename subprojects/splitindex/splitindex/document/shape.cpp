#include "splitindex/document/shape.hpp"

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::splitindex {

Recipe recipe_of(std::string_view shape) {
  Recipe recipe;
  std::string& text = recipe.text;
  std::string path;
  std::vector<std::size_t> object_path_sizes;
  bool after_value = false;
  ByteReader reader(shape);
  while (!reader.at_end()) {
    const auto first = reader.fixed<char>();
    const char token = first == aside_token ? reader.fixed<char>() : first;
    if (after_value && token != '}' && token != ']') {
      text.push_back(',');
    }
    after_value = token != '{' && token != '[' && token != key_token;
    if (token == key_token || token == '}') {
      expect_intact(!object_path_sizes.empty(), "a shape is not nested");
      path.resize(object_path_sizes.back());
    }
    if (token == key_token) {
      const std::string_view key = reader.sized();
      path.append(object_path_sizes.size() > 1 ? "." : "").append(key);
      append_json_string(text, key);
      text.push_back(':');
    } else if (token == null_token) {
      text.append("null");
    } else if (static_cast<std::uint8_t>(token) < column_type_count) {
      std::string column = first == aside_token ? std::string(aside_prefix) + path : path;
      recipe.gaps.push_back({text.size(), std::move(column), static_cast<ColumnType>(token)});
    } else {
      text.push_back(token);
    }
    if (token == '{') {
      object_path_sizes.push_back(path.size());
    } else if (token == '}') {
      object_path_sizes.pop_back();
    }
  }
  expect_intact(reader.ok(), "a shape is cut short");
  return recipe;
}

}  // namespace millrace::splitindex
