#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::cli {

/// One row of RFC 4180, with any separator. Spaces around a cell are no part of it.
class CsvRow {
 public:
  enum class State : std::uint8_t { finished, unfinished, broken };

  /// Reads the row that a text starts with. It is `unfinished` if it may go on, which it cannot if the text `is_whole`.
  State read(std::string_view text, char separator, bool is_whole);

  /// Of the text, with the line break.
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::size_t cell_count() const { return ends_.size(); }
  [[nodiscard]] std::string_view cell(std::size_t column) const;

  /// How many cells there are up to the last that is not empty.
  [[nodiscard]] std::size_t width() const;

  bool operator==(const CsvRow& other) const { return text_ == other.text_ && ends_ == other.ends_; }

 private:
  State read_quoted(std::string_view text, bool is_whole);

  std::string text_;
  std::vector<std::size_t> ends_;
  std::size_t size_ = 0;
};

struct CsvLayout {
  char separator = ',';
  std::optional<std::size_t> header{};  ///< Where its row starts, below any title.
  bool is_regular = false;              ///< Whether there are several rows, all with the same few cells.
};

/// By the first rows of a file.
CsvLayout guess_csv_layout(std::string_view sample);

}  // namespace millrace::cli
