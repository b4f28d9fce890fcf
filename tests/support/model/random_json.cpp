#include "support/model/random_json.hpp"

#include <fmt/core.h>

#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using testing::Dice;

std::string space(Dice& dice) {
  return dice.one_in(6) ? dice.one_of({" ", "\t", "\n", "\r\n  "}) : "";
}

std::string digits(Dice& dice) {
  std::string text(1 + dice.below(dice.one_of({2, 6, 20, 40})), '0');
  for (char& digit : text) {
    digit = dice.one_in(4) ? '0' : char('0' + dice.below(10));
  }
  return text;
}

std::string number(Dice& dice) {
  std::string text = dice.one_in(4) ? "-" : "";
  const std::string whole = digits(dice);
  text += whole.front() == '0' ? "0" : whole;
  text += dice.one_in(2) ? "." + digits(dice) : "";
  if (dice.one_in(4)) {
    text += dice.one_of({"e", "E", "e+", "E+", "e-", "E-", "e0", "e-00"});
    text += std::to_string(dice.below(dice.one_of({3, 30, 500})));
  }
  return text;
}

std::string date_or_near_miss(Dice& dice) {
  std::string text = dice.one_of({"2026-03-01", "2024-02-29", "2026-02-29", "1969-12-31", "1970-01-01", "1677-09-21",
                                  "1678-01-01", "2261-12-31", "2262-04-11", "0000-00-00", "2026-3-1"});
  if (!dice.one_in(5)) {
    text += dice.one_of({"T", "T", " ", "t"});
    text += dice.one_of({"00:00:00", "12:34:56", "23:59:59", "23:59:60", "24:00:00", "12:34"});
    text += dice.one_in(2) ? dice.one_of({".", ".", ","}) + digits(dice).substr(0, dice.below(12)) : "";
    text += dice.one_of({"", "Z", "Z", "z", "+00:00", "-00:00", "+05:30", "-0800", "+01", "+23:59", " UTC"});
  }
  return quote(text);
}

std::string any_string(Dice& dice, std::size_t most_characters) {
  std::string json = "\"";
  for (std::size_t left = dice.below(dice.one_in(200) ? most_characters : 12); left > 0; --left) {
    json += dice.one_in(5)
                ? fmt::format("\\u{:04X}", dice.below(dice.one_of({0x20, 0x100, 0xD800})))
                : dice.one_of(
                      {"a",  "Z",    "7",    "00",  " ",   "-",   "{",   ":",   "/",   "\x7F",           "é",      "日",
                       "😀", "\\\"", "\\\\", "\\/", "\\b", "\\f", "\\n", "\\r", "\\t", "\\ud83d\\ude00", "\\uffff"});
  }
  return json + '"';
}

std::string key(Dice& dice) {
  return dice.one_in(10) ? any_string(dice, 200)
                         : dice.one_of({R"("a")", R"("\u0061")", R"("b")", R"("A")", R"("a.b")", R"("")", R"(".")",
                                        R"("a.")", R"("_id")", R"("keyword")", R"("time")"});
}

std::string any_value(Dice& dice, int depth);

std::string container(Dice& dice, int depth, bool is_object) {
  std::string json = is_object ? "{" : "[";
  for (std::size_t left = dice.below(6); left > 0; --left) {
    json += space(dice);
    json += is_object ? key(dice) + space(dice) + ":" + space(dice) : "";
    json += any_value(dice, depth - 1);
    json += space(dice) + (left > 1 ? "," : "");
  }
  return json + space(dice) + (is_object ? "}" : "]");
}

std::string any_value(Dice& dice, int depth) {
  if (depth > 0 && dice.one_in(3)) {
    return container(dice, depth, dice.one_in(2));
  }
  switch (dice.below(6)) {
    case 0:
      return dice.one_of({"null", "true", "false", "{}", "[]"});
    case 1:
      return date_or_near_miss(dice);
    case 2:
      return any_string(dice, 30'000);
    case 3:
      return quote(number(dice));
    default:
      return number(dice);
  }
}

}  // namespace

std::string random_json_object(testing::Dice& dice) {
  return space(dice) + container(dice, 4, true) + space(dice);
}

}  // namespace millrace::model
