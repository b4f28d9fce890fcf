#include "splitindex/document/date_text.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "splitindex/document/number_text.hpp"

namespace millrace::splitindex {
namespace {

namespace chrono = std::chrono;

enum class Separator : std::uint8_t { no_time, letter, space };
enum class Zone : std::uint8_t { none, utc, with_colon, without_colon, hours_only };

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

struct Style {
  unsigned fraction_digits = 0;
  bool comma = false;
  Separator separator = Separator::no_time;
  Zone zone = Zone::none;
  bool negative = false;
  unsigned zone_hours = 0;
  unsigned zone_minutes = 0;

  static Style unpack(std::uint32_t bits) {
    return {std::min(bits & 15U, 9U), (bits >> 4 & 1) != 0, Separator(bits >> 5 & 3), Zone(bits >> 7 & 7),
            (bits >> 10 & 1) != 0,    bits >> 11 & 31,      bits >> 16 & 63};
  }

  [[nodiscard]] std::uint32_t pack() const {
    return fraction_digits | unsigned(comma) << 4 | unsigned(separator) << 5 | unsigned(zone) << 7 |
           unsigned(negative) << 10 | zone_hours << 11 | zone_minutes << 16;
  }

  [[nodiscard]] chrono::minutes offset() const {
    const chrono::minutes size((zone_hours * 60) + zone_minutes);
    return negative ? -size : size;
  }
};

/// The two digits at `at`, or a value that fails every check of a range.
unsigned two_digits(std::string_view text, std::size_t at) {
  const auto tens = static_cast<unsigned>(text[at] - '0');
  const auto ones = static_cast<unsigned>(text[at + 1] - '0');
  return tens < 10 && ones < 10 ? (tens * 10) + ones : 10'000;
}

std::optional<chrono::sys_days> read_day(std::string_view text) {
  const unsigned year = (two_digits(text, 0) * 100) + two_digits(text, 2);
  const unsigned month = two_digits(text, 5);
  const unsigned day = two_digits(text, 8);
  if (year < 1678 || year > 2261 || month > 12 || day > 31) {
    return std::nullopt;
  }
  const chrono::year_month_day date{chrono::year(static_cast<int>(year)), chrono::month(month), chrono::day(day)};
  return date.ok() ? std::optional(chrono::sys_days(date)) : std::nullopt;
}

/// Takes a fraction off the front of `rest`, if one is there.
chrono::nanoseconds read_fraction(std::string_view& rest, Style& style) {
  if (rest.empty() || (rest[0] != '.' && rest[0] != ',')) {
    return {};
  }
  std::int64_t value = 0;
  unsigned digits = 0;
  for (; digits < 9 && digits + 1 < rest.size() && rest[digits + 1] >= '0' && rest[digits + 1] <= '9'; ++digits) {
    value = (value * 10) + (rest[digits + 1] - '0');
  }
  if (digits == 0) {
    return {};
  }
  style.comma = rest[0] == ',';
  style.fraction_digits = digits;
  rest.remove_prefix(digits + 1);
  return chrono::nanoseconds(value * power_of_ten(9 - digits));
}

bool read_zone(std::string_view zone, Style& style) {
  if (zone.empty() || zone == "Z") {
    style.zone = zone.empty() ? Zone::none : Zone::utc;
    return true;
  }
  if (zone.size() == 6 && zone[3] == ':') {
    style.zone = Zone::with_colon;
  } else if (zone.size() == 5) {
    style.zone = Zone::without_colon;
  } else if (zone.size() == 3) {
    style.zone = Zone::hours_only;
  } else {
    return false;
  }
  style.negative = zone[0] == '-';
  style.zone_hours = two_digits(zone, 1);
  style.zone_minutes = style.zone == Zone::hours_only ? 0 : two_digits(zone, zone.size() - 2);
  return (style.negative || zone[0] == '+') && style.zone_hours < 24 && style.zone_minutes < 60;
}

/// Builds a spelling without growing a string for each character.
class Speller {
 public:
  void put(char character) { buffer_[size_++] = character; }

  void put(std::uint64_t value, unsigned digits) {
    for (unsigned place = digits; place-- > 0; value /= 10) {
      buffer_[size_ + place] = static_cast<char>('0' + (value % 10));
    }
    size_ += digits;
  }

  void put(char before, std::uint64_t value, unsigned digits) {
    put(before);
    put(value, digits);
  }

  [[nodiscard]] std::string_view text() const { return {buffer_.data(), size_}; }

 private:
  std::array<char, 40> buffer_{};
  std::size_t size_ = 0;
};

void spell_zone(const Style& style, Speller& speller) {
  if (style.zone == Zone::utc) {
    speller.put('Z');
  } else if (style.zone != Zone::none) {
    speller.put(style.negative ? '-' : '+', style.zone_hours, 2);
    if (style.zone == Zone::with_colon) {
      speller.put(':');
    }
    if (style.zone != Zone::hours_only) {
      speller.put(style.zone_minutes, 2);
    }
  }
}

}  // namespace

std::optional<SpelledDate> read_date(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') {
    return std::nullopt;
  }
  const std::optional<chrono::sys_days> day = read_day(text);
  if (!day) {
    return std::nullopt;
  }
  chrono::nanoseconds since_epoch = day->time_since_epoch();
  Style style;
  if (text.size() > 10) {
    if (text.size() < 19 || (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':') {
      return std::nullopt;
    }
    style.separator = text[10] == 'T' ? Separator::letter : Separator::space;
    const unsigned hours = two_digits(text, 11);
    const unsigned minutes = two_digits(text, 14);
    const unsigned seconds = two_digits(text, 17);
    std::string_view rest = text.substr(19);
    const chrono::nanoseconds fraction = read_fraction(rest, style);
    if (hours > 23 || minutes > 59 || seconds > 59 || !read_zone(rest, style)) {
      return std::nullopt;
    }
    since_epoch += chrono::seconds((hours * 3600) + (minutes * 60) + seconds) + fraction - style.offset();
  }
  return SpelledDate{Instant{since_epoch.count()}, style.pack()};
}

void append_date(SpelledDate date, std::string& out) {
  const Style style = Style::unpack(date.style);
  const chrono::nanoseconds since_epoch(date.instant.nanoseconds);
  const chrono::sys_seconds local(chrono::floor<chrono::seconds>(since_epoch) + style.offset());
  const chrono::sys_days day = chrono::floor<chrono::days>(local);
  const chrono::year_month_day civil(day);

  Speller speller;
  speller.put(static_cast<int>(civil.year()), 4);
  speller.put('-', static_cast<unsigned>(civil.month()), 2);
  speller.put('-', static_cast<unsigned>(civil.day()), 2);
  if (style.separator != Separator::no_time) {
    const auto seconds = static_cast<std::uint64_t>((local - day).count());
    speller.put(style.separator == Separator::letter ? 'T' : ' ', seconds / 3600, 2);
    speller.put(':', seconds / 60 % 60, 2);
    speller.put(':', seconds % 60, 2);
    if (style.fraction_digits > 0) {
      const std::int64_t fraction =
          ((since_epoch.count() % nanoseconds_per_second) + nanoseconds_per_second) % nanoseconds_per_second;
      speller.put(style.comma ? ',' : '.', fraction / power_of_ten(9 - style.fraction_digits), style.fraction_digits);
    }
    spell_zone(style, speller);
  }
  out.append(speller.text());
}

bool may_be_in_date(std::string_view piece) {
  return piece.size() <= 35 && piece.find_first_not_of("0123456789-:+., TtZz") == std::string_view::npos;
}

}  // namespace millrace::splitindex
