#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output/table.hpp"

namespace millrace::cli {

/// Prints documents as they come: as JSON lines, or as a table of their time, level and message.
class HitPrinter {
 public:
  /// With `fields`, only those are printed. `indexes` is what was searched.
  HitPrinter(Output& output, std::string_view indexes, std::vector<std::string> fields,
             std::vector<std::string> time_fields);

  static Parameter fields_parameter();
  static std::vector<std::string> fields_of(const Arguments& arguments);

  Result<> add(std::string_view index, std::string_view source);

  /// The first documents that are flushed choose the table's columns.
  Result<> flush();

 private:
  struct Hit {
    std::string index;
    query::Json source;
  };

  /// It shows the first of its paths that a document has.
  struct FieldColumn {
    std::string title;
    std::vector<std::string> paths;
  };

  void choose_columns();
  void add_row(const Hit& hit);

  Output& output_;
  bool shows_index_;
  std::vector<std::string> fields_;
  std::vector<std::string> time_fields_;
  std::vector<Hit> waiting_;
  std::vector<FieldColumn> columns_;
  std::optional<Table> table_;
};

}  // namespace millrace::cli
