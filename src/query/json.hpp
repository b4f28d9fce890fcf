#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace millrace::query {

inline constexpr std::size_t max_json_depth = 100;

/// Enough for the deepest document inside a reply.
inline constexpr std::size_t max_reply_depth = 256;

/// A JSON value of a request. A number is kept as it was spelled, so that it loses no digit.
struct Json {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  std::string key{};             ///< Its name in the object that holds it, or that holds its array.
  std::string text{};            ///< Of a boolean, a number or a string.
  std::vector<Json> children{};  ///< Of an array or an object, in order.

  [[nodiscard]] bool is_object() const { return kind == Kind::object; }
  [[nodiscard]] bool is_array() const { return kind == Kind::array; }
  [[nodiscard]] bool is_scalar() const { return kind != Kind::null && !is_array() && !is_object(); }
};

/// Reads a request's body, for which nothing stands for an empty object.
Result<Json> parse_body(std::string_view text);

/// Reads one UTF-8 value, which may follow a byte-order mark. `name` becomes its key, by which errors call it.
Result<Json> parse_json(std::string_view text, std::string name, std::size_t max_depth = max_json_depth);

}  // namespace millrace::query
