#include "api/hits/value_writer.hpp"

#include <cmath>

#include "base/overloaded.hpp"

namespace millrace::api {

using splitindex::Instant;

void write_value(JsonWriter& json, const splitindex::Value& value) {
  const auto write_number = [&](splitindex::Number number) {
    if (std::trunc(number) != number || number < -0x1p63L || number >= 0x1p64L) {
      json.value(static_cast<double>(number));
    } else {
      number < 0 ? json.value(static_cast<std::int64_t>(number)) : json.value(static_cast<std::uint64_t>(number));
    }
  };
  std::visit(Overloaded{[&](bool flag) { json.value(int{flag}); }, write_number,
                        [&](Instant instant) { json.value(absl::ToUnixMillis(query::to_time(instant))); },
                        [&](const std::string& text) { json.value(text); }},
             value);
}

std::string spelled(const splitindex::Value& value, const query::DateDialect& dates) {
  if (const auto* instant = std::get_if<Instant>(&value)) {
    return dates.write(*instant);
  }
  if (const auto* number = std::get_if<splitindex::Number>(&value)) {
    JsonWriter json;
    write_value(json, *number);
    return json.take();
  }
  return std::holds_alternative<bool>(value) ? to_json(std::get<bool>(value)) : std::get<std::string>(value);
}

}  // namespace millrace::api
