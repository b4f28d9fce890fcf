#include "cli/input/csv_rows.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "cli/input/text_input.hpp"
#include "cli/input/written_date.hpp"
#include "splitindex/document/number_text.hpp"

namespace millrace::cli {
namespace {

constexpr std::size_t rows_sampled = 50;

/// The first rows that are not empty, as one separator cuts them.
struct Cut {
  char separator = ',';
  std::vector<std::pair<std::size_t, CsvRow>> rows{};  ///< Each with where it starts.
  std::size_t usual_cells = 0;
  std::size_t usual_rows = 0;  ///< How many have `usual_cells`.

  [[nodiscard]] auto merit() const { return std::tuple(usual_cells > 1, usual_rows, usual_cells); }
};

Cut cut_by(char separator, std::string_view sample) {
  Cut cut{separator};
  std::map<std::size_t, std::size_t> rows_by_cells;
  for (std::size_t start = 0; start < sample.size() && cut.rows.size() < rows_sampled;) {
    CsvRow row;
    if (row.read(sample.substr(start), separator, true) != CsvRow::State::finished) {
      start = std::min(sample.find('\n', start), sample.size()) + 1;
      continue;
    }
    if (row.width() > 0) {
      const auto seen = std::pair(++rows_by_cells[row.cell_count()], row.cell_count());
      std::tie(cut.usual_rows, cut.usual_cells) = std::max(std::pair(cut.usual_rows, cut.usual_cells), seen);
      cut.rows.emplace_back(start, row);
    }
    start += row.size();
  }
  return cut;
}

bool may_be_header(const CsvRow& row) {
  std::size_t numbers = 0;
  for (std::size_t column = 0; column < row.width(); ++column) {
    const std::optional<WrittenDate> date = read_written_date(row.cell(column));
    if (date && (date->has_time || date->size == row.cell(column).size())) {
      return false;
    }
    numbers += splitindex::classify_number(row.cell(column)) ? 1 : 0;
  }
  return 2 * numbers < row.width();
}

/// A title is narrower than the table. So is a header whose last column has no name, but values come right after that.
std::optional<std::size_t> find_header(const Cut& cut) {
  std::size_t width = 0;
  for (const auto& [start, row] : cut.rows) {
    width = row.cell_count() == cut.usual_cells ? std::max(width, row.width()) : width;
  }
  std::optional<std::size_t> narrower;
  for (const auto& [start, row] : cut.rows) {
    if (row.width() >= width) {
      return may_be_header(row) ? start : narrower;
    }
    narrower = 2 * row.width() > width && may_be_header(row) ? start : narrower;
  }
  return std::nullopt;
}

}  // namespace

CsvRow::State CsvRow::read(std::string_view text, char separator, bool is_whole) {
  text_.clear();
  ends_.clear();
  size_ = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  const auto is_blank = [&](char byte) { return byte == ' ' || byte == '\r' || (byte == '\t' && separator != '\t'); };
  const auto skip_while = [&](const auto& fits) {
    while (size_ < text.size() && fits(text[size_])) {
      ++size_;
    }
  };
  for (;;) {
    skip_while(is_blank);
    if (size_ < text.size() && text[size_] == '"') {
      if (const State state = read_quoted(text, is_whole); state != State::finished) {
        return state;
      }
      skip_while(is_blank);
    } else {
      const std::size_t start = size_;
      skip_while([&](char byte) { return byte != separator && byte != '\n'; });
      std::size_t end = size_;
      while (end > start && is_blank(text[end - 1])) {
        --end;
      }
      text_.append(text.substr(start, end - start));
    }
    ends_.push_back(text_.size());
    if (size_ == text.size()) {
      return is_whole ? State::finished : State::unfinished;
    }
    if (const char after = text[size_++]; after != separator) {
      return after == '\n' ? State::finished : State::broken;
    }
  }
}

/// A line break in a cell is a line feed, however the file's lines end.
CsvRow::State CsvRow::read_quoted(std::string_view text, bool is_whole) {
  for (++size_; size_ < text.size(); ++size_) {
    const char byte = text[size_];
    const char next = size_ + 1 < text.size() ? text[size_ + 1] : '\0';
    if (byte == '"' && next != '"') {
      ++size_;
      return State::finished;
    }
    size_ += byte == '"' ? 1 : 0;
    if (byte != '\r' || next != '\n') {
      text_.push_back(byte);
    }
  }
  return is_whole ? State::broken : State::unfinished;
}

std::string_view CsvRow::cell(std::size_t column) const {
  if (column >= ends_.size()) {
    return {};
  }
  const std::size_t start = column == 0 ? 0 : ends_[column - 1];
  return std::string_view(text_).substr(start, ends_[column] - start);
}

std::size_t CsvRow::width() const {
  return text_.empty() ? 0 : std::ranges::find(ends_, text_.size()) - ends_.begin() + 1;
}

CsvLayout guess_csv_layout(std::string_view sample) {
  // A spreadsheet may name the separator on a line of its own.
  constexpr std::string_view mark = "sep=";
  const bool is_named = sample.starts_with(mark) && sample.find_first_of("\r\n") == mark.size() + 1;
  const std::size_t start = is_named ? mark.size() + 1 : 0;
  Cut best;
  for (const char separator : is_named ? sample.substr(mark.size(), 1) : ",\t;|") {
    if (Cut cut = cut_by(separator, sample.substr(start)); cut.merit() > best.merit()) {
      best = std::move(cut);
    }
  }
  const std::optional<std::size_t> header = find_header(best);
  return {best.separator, header ? std::optional(start + *header) : std::nullopt,
          best.usual_cells > 1 && best.usual_rows > 1 && best.usual_rows == best.rows.size()};
}

}  // namespace millrace::cli
