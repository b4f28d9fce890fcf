#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "query/json.hpp"

namespace millrace::api {

/// Writes compact JSON. Text that is not UTF-8 gets U+FFFD for each bad byte, and a number that is not finite is null.
class JsonWriter {
 public:
  JsonWriter();
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  ~JsonWriter();

  JsonWriter& key(std::string_view name);

  void null();
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(bool flag);
  void value(float number);
  void value(double number);
  void value(const query::Json& json);

  template <std::integral Integer>
  void value(Integer number) {
    raw(std::to_string(number));
  }

  /// Null if there is none.
  template <class T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : null();
  }

  /// A value that is JSON already.
  void raw(std::string_view json);

  /// Spares the copies that growing by this much would make.
  void make_room(std::size_t bytes);

  template <class T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }

  /// Gives what `fill` gives, which writes the members.
  template <class Fill>
  auto object(Fill&& fill) {
    return enclose('{', fill, '}');
  }

  template <class Fill>
  auto array(Fill&& fill) {
    return enclose('[', fill, ']');
  }

  /// An array of the elements.
  template <class Range>
  void values(const Range& elements) {
    array([&] {
      for (const auto& element : elements) {
        value(element);
      }
    });
  }

  std::string take();

 private:
  struct Output;

  template <class Fill>
  auto enclose(char opening, Fill& fill, char closing) {
    open(opening);
    if constexpr (std::is_void_v<decltype(fill())>) {
      fill();
      close(closing);
    } else {
      auto outcome = fill();
      close(closing);
      return outcome;
    }
  }

  void open(char bracket);
  void close(char bracket);

  std::unique_ptr<Output> output_;
};

/// The object that `fill` writes the members of.
template <class Fill>
std::string json_object(Fill&& fill) {
  JsonWriter json;
  json.object([&] { fill(json); });
  return json.take();
}

/// The array that `fill` writes the elements of.
template <class Fill>
std::string json_array(Fill&& fill) {
  JsonWriter json;
  json.array([&] { fill(json); });
  return json.take();
}

/// The JSON of one value.
template <class T>
std::string to_json(const T& value) {
  JsonWriter json;
  json.value(value);
  return json.take();
}

/// The same JSON, with a line for each value.
std::string indented(std::string_view json);

}  // namespace millrace::api
