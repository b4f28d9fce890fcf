#pragma once

#include <map>
#include <stop_token>
#include <string_view>
#include <vector>

#include "splitindex/file/column_reader.hpp"

namespace millrace::splitindex {

using Columns = std::vector<ColumnReader*>;

/// Finds the columns of fields, and owns their readers. Not thread-safe.
class SplitReader {
 public:
  SplitReader(PageLoader& loader, std::stop_token stop) : loader_(loader), stop_(std::move(stop)) {}

  [[nodiscard]] PageLoader& loader() const { return loader_; }
  [[nodiscard]] const RowLayout& layout() const { return loader_.contents().layout(); }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  /// Null if there is none.
  ColumnReader* column(ColumnName name);

  /// The columns that a field of a query names.
  Columns columns_of(std::string_view field);
  /// The columns of the fields inside an object.
  Columns columns_inside(std::string_view field);

 private:
  ColumnReader& reader_of(const FooterColumn& column);

  PageLoader& loader_;
  std::stop_token stop_;
  std::map<const FooterColumn*, ColumnReader> readers_;
};

}  // namespace millrace::splitindex
