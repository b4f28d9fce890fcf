#include "splitindex/document/shape.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/simd/find.hpp"

namespace millrace::splitindex {
namespace {

void append_escape(char character, std::string& out) {
  constexpr std::string_view named = "\"\\\n\r\t";
  if (const std::size_t index = named.find(character); index != std::string_view::npos) {
    out.push_back('\\');
    out.push_back("\"\\nrt"[index]);
  } else {
    out.append("\\u").append(absl::StrCat(absl::Hex(character, absl::kZeroPad4)));
  }
}

}  // namespace

void append_json_string(std::string_view text, std::string& out) {
  out.push_back('"');
  while (true) {
    const std::size_t plain = simd::plain_json_bytes(text);
    out.append(text.substr(0, plain));
    if (plain == text.size()) {
      break;
    }
    append_escape(text[plain], out);
    text.remove_prefix(plain + 1);
  }
  out.push_back('"');
}

Recipe recipe_of(std::string_view shape) {
  Recipe recipe;
  std::string& text = recipe.after;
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
      append_json_string(key, text);
      text.push_back(':');
    } else if (token == null_token) {
      text.append("null");
    } else if (static_cast<std::uint8_t>(token) < column_type_count) {
      const std::string column = first == aside_token ? std::string(aside_prefix) + path : path;
      recipe.steps.push_back({std::exchange(text, {}), column, static_cast<ColumnType>(token)});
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
