#include "support/model/random_scalars.hpp"

#include <fmt/chrono.h>
#include <re2/re2.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using splitindex::Instant;
using splitindex::Number;

constexpr std::int64_t second = 1'000'000'000;

constexpr std::array vocabulary = {"error",   "Error",      "ERROR",  "errors", "user", "failed",     "to",     "the",
                                   "connect", "connection", "a",      "GET",    "get",  "cafe",       "dead",   "beef",
                                   "utf8",    "v2",         "x",      "café",   "CAFÉ", "cafe\u0301", "straße", "Λογ",
                                   "λογ",     "Ошибка",     "ошибка", "日本",   "日",   "本語",       "log日",  "٣٤",
                                   "é7",      "ms",         "0",      "timeout"};
constexpr std::array separators = {" ",  " ",  " ", " ", " ",  " ",  ", ", ": ", "=",  "-", "_", ".", "/",      "  ",
                                   "\n", "\t", "*", "?", "\\", "\"", "—",  "€",  "😀", "[", "]", "%", "\u00A0", "\x01"};

Scalar text_scalar(const std::string& text) {
  return {quote(text), text, text, split_words(text)};
}

Scalar number_scalar(const std::string& json) {
  return {json, spelled_number(json).value(), {}, {}};
}

template <class MakeText>
ScalarMaker texts(MakeText make) {
  return [make](Dice& dice) { return text_scalar(make(dice)); };
}

std::string spell_date(std::int64_t nanoseconds, int style, int fraction_digits) {
  constexpr std::array zones = {"Z", "Z", "", "+00:00", "+05:30", "-08:00"};
  constexpr std::array offset_minutes = {0, 0, 0, 0, 330, -480};
  const std::tm local = fmt::gmtime(nanoseconds / second + offset_minutes.at(style) * 60);
  const std::string fraction = fmt::format(".{:09}", nanoseconds % second);
  return fmt::format("{:%Y-%m-%d}{}{:%H:%M:%S}{}{}", local, style == 2 ? ' ' : 'T', local,
                     fraction.substr(0, fraction_digits == 0 ? 0 : fraction_digits + 1), zones.at(style));
}

Scalar date_scalar(std::int64_t nanoseconds, int style, int fraction_digits) {
  const bool day_only = fraction_digits < 0;
  nanoseconds -= nanoseconds % (day_only ? 86'400 * second : std::llround(std::pow(10, 9 - fraction_digits)));
  Scalar scalar = text_scalar(day_only ? spell_date(nanoseconds, 0, 0).substr(0, 10)
                                       : spell_date(nanoseconds, style, fraction_digits));
  scalar.value = Instant{nanoseconds};
  return scalar;
}

std::string spell_number(Dice& dice, std::size_t style) {
  switch (style) {
    case 0:
      return fmt::format("{}", std::int64_t(dice.bits()) >> dice.below(64));
    case 1:
      return fmt::format("{}", dice.bits());
    case 2:
      return fmt::format("{}", (std::int64_t{1} << 53) + dice.between(-3, 3));
    case 3:
      return fmt::format("{}.{:02}", dice.between(-50, 500), dice.below(100));
    case 4:
      return fmt::format("{}", double(dice.between(0, 100'000)) / 1000);
    case 5:
      return fmt::format("{}", std::ldexp(double(dice.bits()), int(dice.between(-100, 20))));
    default:
      return dice.one_of({"0",
                          "-0",
                          "0.0",
                          "-0.0",
                          "1",
                          "1.0",
                          "1.50",
                          "1e2",
                          "100",
                          "1E+2",
                          "15e-1",
                          "0.1",
                          "2.5e-7",
                          "9223372036854775807",
                          "9223372036854775808",
                          "-9223372036854775808",
                          "18446744073709551615",
                          "18446744073709551616",
                          "-9223372036854775809",
                          "123456789012345678901234567890"});
  }
}

ScalarMaker random_numbers(Dice& dice) {
  return [style = dice.below(7), strays = dice.one_in(3)](Dice& dice) {
    return number_scalar(spell_number(dice, strays && dice.one_in(10) ? dice.below(7) : style));
  };
}

constexpr std::size_t variable_styles = 12;

/// An id, or the part of a log line that changes.
std::string spell_variable(Dice& dice, std::size_t style) {
  const std::uint64_t high = dice.bits();
  const std::uint64_t low = dice.bits();
  switch (style) {
    case 0:
      return fmt::format("{:016x}{:016x}", high, low);
    case 1:
      return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF,
                         low >> 48, low & 0xFFFF'FFFF'FFFF);
    case 2:
      return fmt::format("{}", high >> low % 64);
    case 3:
      return fmt::format("{:05}", high % 20'000);
    case 4:
      return fmt::format("{:X}", high >> 24);
    case 5:
      return fmt::format("{:04x}", high & 0xFFFF);
    case 6:
      return fmt::format("10.{}.{}.{}", high % 3, high >> 56, low % 256);
    case 7:
      return fmt::format("{}{}", dice.pick(vocabulary), high % 1000);
    case 8:
      return fmt::format("{}ms", high % 300);
    case 9:
      return fmt::format("{}{}", high, low);
    case 10:
      return spell_number(dice, low % 7);
    default:
      return fmt::format("{}", high % 10);
  }
}

ScalarMaker random_ids(Dice& dice) {
  return texts([style = dice.below(variable_styles), strays = dice.one_in(3)](Dice& dice) {
    return spell_variable(dice, strays && dice.one_in(20) ? dice.below(variable_styles) : style);
  });
}

std::string prose(Dice& dice, std::size_t word_count) {
  std::string text;
  for (std::size_t word = 0; word < word_count; ++word) {
    text += word > 0 || dice.one_in(10) ? dice.pick(separators) : "";
    text += dice.pick(vocabulary);
    // Extra letters make rare words.
    for (std::size_t extra = dice.one_in(4) ? dice.below(4) : 0; extra > 0; --extra) {
      text += char('a' + dice.below(26));
    }
  }
  return text;
}

ScalarMaker random_prose(Dice& dice) {
  return texts([longest = dice.one_of({2, 4, 30})](Dice& dice) { return prose(dice, dice.below(longest + 1)); });
}

ScalarMaker random_labels(Dice& /*dice*/) {
  return texts([](Dice& dice) {
    return dice.one_in(8) ? dice.one_of({"", " ", "true", "null", "2026-13-01", "2026-02-30", "2026-03-01T25:00:00Z",
                                         "9999-12-31", "12", "1e2", "012"})
                          : dice.pick(vocabulary);
  });
}

ScalarMaker random_booleans(Dice& dice) {
  return [odds = dice.one_of({2, 500})](Dice& dice) {
    const bool value = dice.one_in(odds);
    return Scalar{fmt::format("{}", value), value, {}, {}};
  };
}

ScalarMaker of_one_kind(Dice& dice) {
  return dice.one_of({random_booleans, random_small_integers, random_numbers, random_numbers, random_dates,
                      random_labels, random_ids, random_ids, random_log_lines, random_prose})(dice);
}

}  // namespace

std::optional<Number> spelled_number(const std::string& text) {
  static const RE2 grammar(R"(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)");
  if (!RE2::FullMatch(text, grammar)) {
    return std::nullopt;
  }
  const Number wide = std::strtold(text.c_str(), nullptr);
  const bool is_integer = text.find_first_of(".eE") == std::string::npos;
  const bool negative = text.front() == '-';
  if (is_integer && (negative ? wide >= -0x1p63L : wide < 0x1p64L)) {
    return wide;
  }
  constexpr double largest = std::numeric_limits<double>::max();
  return std::clamp(std::strtod(text.c_str(), nullptr), -largest, largest);
}

ScalarMaker random_dates(Dice& dice) {
  const auto fraction_digits = [](Dice& dice) { return dice.one_of({-1, 0, 1, 3, 3, 3, 6, 9}); };
  return [=, now = base_nanoseconds, step = dice.one_of<std::int64_t>({0, 1'000'000, second, 60 * second}),
          jitter = dice.one_of<std::int64_t>({1, second, 86'400 * second}), style = int(dice.below(6)),
          digits = fraction_digits(dice), stray_odds = dice.one_of({2, 100, 1'000'000})](Dice& dice) mutable {
    now += step;
    const std::int64_t nanoseconds = now - std::int64_t(dice.below(jitter));
    const bool stray = dice.one_in(stray_odds);
    return date_scalar(nanoseconds, stray ? int(dice.below(6)) : style, stray ? fraction_digits(dice) : digits);
  };
}

ScalarMaker random_small_integers(Dice& dice) {
  return [low = dice.between(-20, 200), spread = dice.one_of({0, 3, 300, 100'000}),
          drift = dice.between(-1, 1)](Dice& dice) mutable {
    low += drift;
    return number_scalar(std::to_string(dice.between(low, low + spread)));
  };
}

ScalarMaker random_log_lines(Dice& dice) {
  struct Piece {
    std::string before;
    std::size_t variable_style;
    std::string after;
  };
  std::vector<std::vector<Piece>> templates(dice.one_of({1, 5, 60}));
  for (auto& pieces : templates) {
    for (std::size_t left = 1 + dice.below(4); left > 0; --left) {
      pieces.push_back({prose(dice, dice.below(4)) + (dice.one_in(10) ? "" : dice.pick(separators)),
                        dice.below(variable_styles), left == 1 && dice.one_in(2) ? "" : dice.pick(separators)});
    }
  }
  return texts([templates](Dice& dice) {
    std::string line;
    for (const Piece& piece : dice.pick(templates)) {
      line += piece.before + spell_variable(dice, piece.variable_style) + piece.after;
    }
    return line;
  });
}

ScalarMaker random_stories(Dice& dice) {
  return texts([variable_odds = dice.one_of({10, 1'000, 1'000'000}), odd_odds = dice.one_of({2, 50})](Dice& dice) {
    std::string story = dice.one_in(10) ? dice.pick(separators) : "";
    for (std::size_t left = dice.one_in(50) ? dice.below(120) : dice.below(24); left > 0; --left) {
      if (dice.one_in(variable_odds)) {
        story += spell_variable(dice, dice.below(variable_styles));
      } else if (dice.one_in(odd_odds)) {
        story += prose(dice, 1);
      } else {
        for (std::size_t word = dice.below(std::size_t{2} << dice.below(18)) + 1; word > 0; word /= 26) {
          story += char((dice.one_in(30) ? 'A' : 'a') + word % 26);
        }
      }
      story += dice.one_in(odd_odds) ? dice.pick(separators) : left > 1 ? " " : "";
    }
    return story;
  });
}

ScalarMaker random_scalars(Dice& dice) {
  ScalarMaker usual = of_one_kind(dice);
  if (dice.one_in(4)) {
    return [usual, other = random_scalars(dice), odds = dice.one_of({2, 50})](Dice& dice) {
      return dice.one_in(odds) ? other(dice) : usual(dice);
    };
  }
  if (dice.one_in(3)) {
    std::vector<Scalar> pool;
    for (int left = dice.one_of({1, 4, 50, 1000}); left > 0; --left) {
      pool.push_back(usual(dice));
    }
    return [pool](Dice& dice) { return dice.pick(pool); };
  }
  return usual;
}

}  // namespace millrace::model
