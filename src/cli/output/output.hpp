#pragma once

#include <cstddef>
#include <string_view>

#include "cli/command.hpp"

namespace millrace::cli {

/// Standard output: tables for a person, or JSON lines for a program.
class Output {
 public:
  static Parameter parameter();
  static Result<Output> open(const Arguments& arguments);

  [[nodiscard]] bool wants_table() const { return wants_table_; }

  /// In columns. It has no limit unless it is a terminal.
  [[nodiscard]] std::size_t width() const;

  /// The text must be `printable`.
  Result<> line(std::string_view text);

  /// The JSON must have no line break.
  Result<> json_line(std::string_view json);

  Result<> flush();

  /// Whether a write failed because a pipe was closed, as `head` does when it has seen enough.
  [[nodiscard]] bool reader_has_left() const { return reader_has_left_; }

 private:
  Output(bool is_terminal, bool wants_table) : is_terminal_(is_terminal), wants_table_(wants_table) {}

  Result<> check();

  bool is_terminal_;
  bool wants_table_;
  bool reader_has_left_ = false;
};

/// The columns of the terminal that a descriptor leads to.
std::size_t terminal_width(int descriptor);

/// Writes a line to standard error, made printable.
void tell(std::string_view text);

}  // namespace millrace::cli
