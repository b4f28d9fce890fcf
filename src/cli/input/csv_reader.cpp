#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "cli/input/csv_rows.hpp"
#include "cli/input/readers.hpp"
#include "cli/output/figures.hpp"
#include "sources/chunk.hpp"
#include "splitindex/document/number_text.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::cli {
namespace {

bool is_named(std::string_view text, const char* name) {
  return absl::EqualsIgnoreCase({text.data(), text.size()}, name);
}

/// An id such as `12e45678` is text: a number with an exponent has a point or a sign in it too.
bool is_number(std::string_view cell) {
  const std::size_t exponent = cell.find_first_of("eE");
  return splitindex::classify_number(cell) &&
         (exponent == std::string_view::npos || cell.find_first_of(".+-", 1) != std::string_view::npos);
}

bool fits(std::string_view cell, const RE2& number) {
  return (absl::ascii_isdigit(cell.front()) || cell.front() == '-') &&
         RE2::FullMatch({cell.data(), cell.size()}, number);
}

/// `1.234,5` or `1 234`, but not an IP address.
bool has_decimal_comma(std::string_view cell) {
  static const RE2 number(R"(-?(0|[1-9]\d*),\d+|-?[1-9]\d{0,2}([. \x{a0}\x{202f}]\d{3})+(,\d+)?)");
  return fits(cell, number) && (std::ranges::count(cell, '.') != 3 || cell.contains(','));
}

/// `1,234.5`. With no fraction it could also be a list, or have a decimal comma.
bool has_thousands_commas(std::string_view cell) {
  static const RE2 number(R"(-?[1-9]\d{0,2}(,\d{3})+\.\d+)");
  return cell.contains(',') && fits(cell, number);
}

/// Drops what only groups the digits.
void append_grouped(std::string& json, std::string_view number, char decimal_mark) {
  for (const char byte : number) {
    if (absl::ascii_isdigit(byte) || byte == '-' || byte == decimal_mark) {
      json.push_back(byte == decimal_mark ? '.' : byte);
    }
  }
}

class CsvReader {
 public:
  CsvReader(Reading& reading, const CsvSettings& settings)
      : reading_(reading), input_(reading.input), settings_(settings) {}

  Result<> read() {
    if (input_.sample().find_first_not_of(" \t\r\n") == std::string_view::npos && !TRY(input_.read_more())) {
      return {};
    }
    const CsvLayout layout = guess_csv_layout(input_.sample());
    separator_ = layout.separator;
    name_columns(settings_.columns.empty() ? TRY(read_header(layout)) : settings_.columns);
    TRY(find_time_columns());
    while (TRY(next_row())) {
      // Files that were joined repeat their header.
      if (row_.width() > 0 && row_ != header_) {
        TRY(add_row());
      }
    }
    return {};
  }

 private:
  struct Kinds {
    bool has_numbers = false;
    bool has_text = false;
  };

  /// Rejects rows that cannot be read, and gives false at the end.
  Result<bool> next_row() {
    for (bool is_whole = false;;) {
      reading_.line = input_.line();
      const std::string_view text = input_.ahead();
      const CsvRow::State state = row_.read(text, separator_, is_whole);
      if (state == CsvRow::State::finished) {
        input_.skip(row_.size());
        return !text.empty();
      }
      if (state == CsvRow::State::unfinished && text.size() <= sources::max_record_bytes) {
        is_whole = !TRY(read_past_a_line_break());
        continue;
      }
      const bool is_too_long = TRY(input_.take_line())->is_too_long;
      reading_.reject(is_too_long ? too_long_reason() : "a quote is never closed, or has more of its cell after it");
    }
  }

  /// A row is parsed from its start each time, so that waits until it may have ended. Gives false at the end.
  Result<bool> read_past_a_line_break() {
    for (;;) {
      const std::size_t searched = input_.ahead().size();
      if (!TRY(input_.read_more())) {
        return false;
      }
      if (input_.ahead().substr(searched).contains('\n') || input_.ahead().size() > sources::max_record_bytes) {
        return true;
      }
    }
  }

  Result<std::vector<std::string>> read_header(const CsvLayout& layout) {
    if (!layout.header) {
      return fail(ErrorKind::unsupported, "no row looks like a header; name the columns, as in --columns time,message");
    }
    const std::string_view above = input_.ahead().substr(0, *layout.header);
    const bool has_title = above.find_first_not_of(" \t\r\n,;|", above.starts_with("sep=") ? 5 : 0) != above.npos;
    input_.skip(above.size());
    TRY(next_row());
    if (has_title) {
      reading_.note("this is taken for the header, and what is above it is skipped");
    }
    header_ = row_;
    std::vector<std::string> names;
    names.reserve(header_.cell_count());
    for (std::size_t column = 0; column < header_.cell_count(); ++column) {
      names.emplace_back(header_.cell(column));
    }
    return names;
  }

  void name_columns(const std::vector<std::string>& names) {
    std::set<std::string> taken;
    for (const std::string& given : names) {
      const std::size_t number = names_.size() + 1;
      least_cells_ = given.empty() ? least_cells_ : number;
      std::string name = given.empty() ? fmt::format("column_{}", number) : given;
      while (!taken.insert(name).second) {
        name += fmt::format("_{}", number);
      }
      splitindex::append_json_string(keys_.emplace_back(), name);
      keys_.back().push_back(':');
      names_.push_back(std::move(name));
      kinds_.emplace_back();
    }
  }

  template <class Fits>
  [[nodiscard]] std::optional<std::size_t> find_column(const Fits& fits) const {
    const auto found = std::ranges::find_if(names_, fits);
    return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
  }

  Result<> find_time_columns() {
    const TimeSettings& settings = reading_.times.settings();
    const auto exactly = [&](std::string_view name) {
      return find_column([&](const auto& one) { return one == name; });
    };
    const auto loosely = [&](const char* name) {
      return find_column([&](const auto& one) { return is_named(one, name); });
    };
    if (settings.leaves_alone) {
      return {};
    }
    replaced_ = exactly("@timestamp");
    if (settings.field) {
      time_ = exactly(*settings.field);
      return time_ ? Result<>() : fail(ErrorKind::unsupported, "there is no column [{}]", *settings.field);
    }
    replaced_ = replaced_ ? replaced_ : exactly("timestamp");
    if (!replaced_ && loosely("date") && loosely("time")) {
      day_ = loosely("date");
      time_ = loosely("time");
    } else {
      time_ = replaced_ ? replaced_ : find_column(is_usual_time_name);
    }
    return {};
  }

  /// As it is to be sent, if the row has one.
  Result<std::optional<std::string>> read_time() {
    if (!time_ || row_.cell(*time_).empty()) {
      return std::nullopt;
    }
    const std::string_view cell = row_.cell(*time_);
    if (reading_.times.is_standard(cell)) {
      return std::string(cell);
    }
    const std::optional<Time> time = TRY(reading_.time_of(day_ ? fmt::format("{} {}", row_.cell(*day_), cell) : cell));
    return time ? std::optional(spell_time(*time)) : std::nullopt;
  }

  Result<> add_row() {
    if (row_.cell_count() < least_cells_ || row_.width() > names_.size()) {
      reading_.reject(fmt::format("the row has {}, and the table {}", counted(row_.cell_count(), "cell"),
                                  counted(names_.size(), "column")));
      return {};
    }
    const std::optional<std::string> time = TRY(read_time());
    json_.assign(1, '{');
    if (time && !replaced_) {
      json_.append(R"("@timestamp":")").append(*time).append("\",");
    }
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (const std::string_view cell = time && column == replaced_ ? *time : row_.cell(column); !cell.empty()) {
        json_.append(keys_[column]);
        append_value(column, cell);
        json_.push_back(',');
      }
    }
    json_.back() = '}';
    return reading_.add(json_);
  }

  void append_value(std::size_t column, std::string_view cell) {
    Kinds& kinds = kinds_[column];
    const bool was_mixed = kinds.has_numbers && kinds.has_text;
    if (append_number(cell)) {
      kinds.has_numbers = true;
    } else if (is_named(cell, "true") || is_named(cell, "false")) {
      json_.append(cell.size() == 4 ? "true" : "false");
    } else {
      kinds.has_text = true;
      splitindex::append_json_string(json_, cell);
      if (separator_ != ',' && !has_noted_comma_ && has_decimal_comma(cell)) {
        has_noted_comma_ = true;
        reading_.note(fmt::format("[{}] is stored as text; if it is a number, give --decimal-comma", cell));
      }
    }
    if (!was_mixed && kinds.has_numbers && kinds.has_text) {
      reading_.note(
          fmt::format("with [{}], the column [{}] has both numbers and text", cell.substr(0, 80), names_[column]));
    }
  }

  bool append_number(std::string_view cell) {
    if (settings_.decimal_comma && has_decimal_comma(cell)) {
      append_grouped(json_, cell, ',');
    } else if (is_number(cell)) {
      json_.append(cell);
    } else if (has_thousands_commas(cell)) {
      append_grouped(json_, cell, '.');
    } else {
      return false;
    }
    return true;
  }

  Reading& reading_;
  TextInput& input_;
  const CsvSettings& settings_;
  char separator_ = ',';
  CsvRow header_;
  CsvRow row_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  ///< The names in JSON, each with its colon.
  std::vector<Kinds> kinds_;
  std::size_t least_cells_ = 0;
  std::optional<std::size_t> time_;
  std::optional<std::size_t> day_;       ///< If the time has a column for its day.
  std::optional<std::size_t> replaced_;  ///< The column that a node takes the time from, if there is one.
  bool has_noted_comma_ = false;
  std::string json_;
};

}  // namespace

Result<> read_csv_documents(Reading& reading, const CsvSettings& settings) {
  return CsvReader(reading, settings).read();
}

/// Log lines have commas too, so it takes a first line of plain names above a regular table.
bool looks_like_csv(std::string_view sample) {
  static const RE2 names(R"(\s*(sep=.\s+)?("?[\pL_@][\pL\pN_@.-]*( [\pL\pN_.()-]+){0,2}"?([,;|\t]|\r?\n))+)");
  const CsvLayout layout = guess_csv_layout(sample);
  const std::string_view start = sample.substr(0, sample.find('\n', layout.header.value_or(0)) + 1);
  return layout.header && layout.is_regular && RE2::FullMatch({start.data(), start.size()}, names);
}

}  // namespace millrace::cli
