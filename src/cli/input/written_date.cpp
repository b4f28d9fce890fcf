#include "cli/input/written_date.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace millrace::cli {
namespace {

using Layout = WrittenDate::Layout;

constexpr std::array months{"january", "february", "march",     "april",   "may",      "june",
                            "july",    "august",   "september", "october", "november", "december"};
constexpr std::array weekdays{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

/// Only the abbreviations that have one usual meaning.
constexpr std::array<std::pair<std::string_view, int>, 16> zone_hours{{
    {"Z", 0},
    {"z", 0},
    {"UTC", 0},
    {"GMT", 0},
    {"CET", 1},
    {"CEST", 2},
    {"EET", 2},
    {"EEST", 3},
    {"JST", 9},
    {"EST", -5},
    {"EDT", -4},
    {"CDT", -5},
    {"MST", -7},
    {"MDT", -6},
    {"PST", -8},
    {"PDT", -7},
}};

class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : text_(text), rest_(text) {}

  std::optional<WrittenDate> read() && {
    attempt([&] { return name_among(weekdays) != 0 && skip_all("., "); });
    if (!attempt([&] { return basic_iso(); })) {
      if (!attempt([&] { return month_first(); }) && !attempt([&] { return number_first(); })) {
        return std::nullopt;
      }
      date_.has_time = attempt([&] { return (skip("Tt:_") || skip_all(", ")) && time_of_day(); });
    }
    if (date_.has_time) {
      attempt([&] { return zone(); });
    }
    if (int year = 0; date_.layout == Layout::no_year && attempt([&] { return skip(" ") && is_year(year); })) {
      date_.layout = Layout::year_month_day;
      date_.numbers[0] = year;
    }
    date_.size = text_.size() - rest_.size();
    return date_;
  }

 private:
  /// A step that fails leaves no trace.
  template <class Step>
  bool attempt(const Step& step) {
    const auto before = std::pair(rest_, date_);
    if (step()) {
      return true;
    }
    std::tie(rest_, date_) = before;
    return false;
  }

  [[nodiscard]] char next() const { return rest_.empty() ? '\0' : rest_.front(); }

  bool skip(std::string_view any_of) {
    const bool found = std::ranges::contains(any_of, next());
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  bool skip_all(std::string_view any_of) {
    bool found = false;
    while (skip(any_of)) {
      found = true;
    }
    return found;
  }

  /// Gives how many it took.
  int digits(int& value, int most) {
    int count = 0;
    for (value = 0; count < most && absl::ascii_isdigit(next()); ++count) {
      value = (10 * value) + (next() - '0');
      rest_.remove_prefix(1);
    }
    return count;
  }

  /// Gives how many digits the number has, or zero if that is over four.
  int number(int& value) {
    const int count = digits(value, 4);
    return absl::ascii_isdigit(next()) ? 0 : count;
  }

  bool is_short(int& value) {
    const int count = number(value);
    return count == 1 || count == 2;
  }

  bool is_year(int& value) { return number(value) == 4 && value >= 1970 && value < 2200 && next() != ':'; }

  std::string_view word() {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, absl::ascii_isalpha));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Counts from one. Three letters of a name are enough.
  int name_among(std::span<const char* const> names) {
    const std::string_view given = word();
    const auto found = std::ranges::find_if(names, [&](const char* name) {
      return given.size() >= 3 && absl::StartsWithIgnoreCase(name, {given.data(), given.size()});
    });
    return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
  }

  /// `20240305T120000`
  bool basic_iso() {
    auto& [year, month, day] = date_.numbers;
    int clock = 0;
    if (digits(year, 4) + digits(month, 2) + digits(day, 2) != 8 || !skip("T") || digits(clock, 6) != 6) {
      return false;
    }
    fraction();
    date_.has_time = true;
    return set_time(clock / 10'000, clock / 100 % 100, clock % 100);
  }

  /// `Mar  5`, `March 5, 2024`
  bool month_first() {
    auto& [year, month, day] = date_.numbers;
    month = name_among(months);
    if (month == 0 || !skip_all(".-/ ") || !is_short(day)) {
      return false;
    }
    const bool has_year = attempt([&] { return skip_all(",-/ ") && is_year(date_.numbers[0]); });
    date_.layout = has_year ? Layout::year_month_day : Layout::no_year;
    return true;
  }

  bool number_first() {
    auto& [first, second, third] = date_.numbers;
    const int first_digits = number(first);
    const char separator = next();
    if (first_digits == 0 || first_digits == 3 || !skip("-/. ")) {
      return false;
    }
    if (attempt([&] { return month_second(first_digits == 4); })) {
      return true;
    }
    if (separator == ' ' || !is_short(second) || !skip({&separator, 1})) {
      return false;
    }
    const int third_digits = number(third);
    date_.has_dots = separator == '.';
    date_.layout = first_digits == 4 ? Layout::year_month_day : third_digits == 4 ? Layout::year_last : Layout::unknown;
    return third_digits == 2 || third_digits == (first_digits == 4 ? 1 : 4);
  }

  /// The rest of `5 Mar 2024`, `05/Mar/24`, `5 Mar` or `2024-Mar-05`.
  bool month_second(bool has_year) {
    auto& [year, month, day] = date_.numbers;
    skip(" ");
    month = name_among(months);
    if (month == 0 || has_year) {
      return month != 0 && skip("-/. ") && is_short(day);
    }
    day = std::exchange(year, 0);
    const bool found = attempt([&] {
      int& written = date_.numbers[0];
      const int count = skip_all("-/., ") ? number(written) : 0;
      written = count == 2 ? full_year(written) : written;
      return count == 4 || (count == 2 && next() != ':');
    });
    date_.layout = found ? Layout::year_month_day : Layout::no_year;
    return true;
  }

  bool time_of_day() {
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!is_short(hour) || !skip(":") || !is_short(minute)) {
      return false;
    }
    if (attempt([&] { return skip(":") && is_short(second); })) {
      fraction();
    }
    attempt([&] {
      skip(" ");
      const std::string half = absl::AsciiStrToLower(std::string(word()));
      const bool has_half = hour <= 12 && (half == "am" || half == "pm");
      hour = has_half ? (hour % 12) + (half == "pm" ? 12 : 0) : hour;
      return has_half;
    });
    return set_time(hour, minute, second);
  }

  bool set_time(int hour, int minute, int second) {
    date_.second_of_day = (3'600 * hour) + (60 * minute) + second;
    return hour < 24 && minute < 60 && second <= 60;
  }

  void fraction() {
    attempt([&] {
      const int count = skip(".,") ? digits(date_.nanoseconds, 9) : 0;
      for (int scale = count; scale < 9; ++scale) {
        date_.nanoseconds *= 10;
      }
      skip_all(count > 0 ? "0123456789" : "");
      return count > 0;
    });
  }

  /// `Z`, `+01`, ` +0100`, ` UTC`, ` GMT+01:00`, ` +0100 CET`
  bool zone() {
    const bool is_apart = skip(" ");
    const bool is_named = attempt([&] { return zone_name(); });
    if (!attempt([&] { return offset(is_apart && !is_named); })) {
      return is_named;
    }
    const int written = *date_.offset_seconds;
    attempt([&] { return skip(" ") && zone_name(); });
    date_.offset_seconds = written;
    return true;
  }

  bool zone_name() {
    const auto* found = std::ranges::find(zone_hours, word(), &std::pair<std::string_view, int>::first);
    date_.offset_seconds = found != zone_hours.end() ? 3'600 * found->second : 0;
    return found != zone_hours.end();
  }

  /// After a space, hours alone could be any number that a message starts with.
  bool offset(bool needs_minutes) {
    const int sign = next() == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!skip("+-") || digits(hours, 2) == 0) {
      return false;
    }
    const bool has_minutes = attempt([&] {
      skip(":");
      return digits(minutes, 2) == 2;
    });
    date_.offset_seconds = sign * ((3'600 * hours) + (has_minutes ? 60 * minutes : 0));
    return (has_minutes || !needs_minutes) && hours <= 14 && minutes < 60 && !absl::ascii_isalnum(next());
  }

  std::string_view text_;
  std::string_view rest_;
  WrittenDate date_;
};

}  // namespace

std::optional<WrittenDate> read_written_date(std::string_view text) {
  return DateScanner(text).read();
}

int full_year(int two_digits) {
  return two_digits + (two_digits < 69 ? 2000 : 1900);
}

}  // namespace millrace::cli
