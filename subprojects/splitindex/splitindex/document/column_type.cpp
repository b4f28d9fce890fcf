#include "splitindex/document/column_type.hpp"

#include "base/overloaded.hpp"

namespace millrace::splitindex {

ValueView value_of_key(ColumnType type, Key key) {
  if (type == ColumnType::boolean) {
    return key != 0;
  }
  if (type == ColumnType::date) {
    return Instant{key};
  }
  return number_of_key(type, key);
}

Value to_value(const ValueView& view) {
  return std::visit(Overloaded{[](std::string_view text) -> Value { return std::string(text); },
                               [](auto scalar) -> Value { return scalar; }},
                    view);
}

ValueView view_of(const Value& value) {
  return std::visit(Overloaded{[](const std::string& text) -> ValueView { return std::string_view(text); },
                               [](auto scalar) -> ValueView { return scalar; }},
                    value);
}

}  // namespace millrace::splitindex
