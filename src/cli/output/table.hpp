#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/output/output.hpp"
#include "query/json.hpp"

namespace millrace::cli {

/// Aligned columns of any text, which is made printable here. It may be printed in parts; a column then only widens.
class Table {
 public:
  struct Heading {
    std::string title;
    bool is_number = false;
  };

  /// With no titles, it has no first row.
  explicit Table(std::vector<Heading> headings);

  /// `aside` follows the last cell, cut to fit a terminal.
  void add(std::vector<std::string> cells, std::string_view aside = {});

  /// Prints the rows that were added since the last time.
  Result<> print(Output& output);

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string aside;
  };

  std::vector<Heading> headings_;
  std::vector<std::size_t> widths_;
  std::vector<Row> rows_;
};

/// What a table shows of each object in a reply.
struct Column {
  Table::Heading heading;
  std::function<std::string(const query::Json&)> text;
};

Column text_column(std::string title, std::string_view key);
Column count_column(std::string title, std::string_view key);

/// A scalar's own text, nothing for a null, and the JSON of anything else.
std::string text_of(const query::Json& json);

/// The time that a number of seconds since 1970 stands for, or nothing.
std::string time_of(const query::Json& seconds);

/// A row, or a line of JSON, for each object.
Result<Exit> print_list(Output& output, std::span<const query::Json> objects, const std::vector<Column>& columns);

/// A row for each value, or one line of JSON.
Result<Exit> print_details(Output& output, const query::Json& object);

}  // namespace millrace::cli
