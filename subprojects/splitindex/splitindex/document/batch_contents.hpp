#pragma once

// A batch is, with every number a varint and every text preceded by its length:
//
//     format version, document count
//     shape count, the shapes
//     column count, and for each column: path, type byte, values
//
// The values of a column are one text, which holds for each value how many rows after the last one it lies, then its
// spelling. A value of the shape column is the 32-bit number of a shape.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

inline constexpr std::uint64_t batch_format_version = 1;

struct BatchColumn {
  ColumnName name;
  std::string_view values;
};

/// The views point into `bytes`, so it does not move.
struct BatchContents {
  std::string bytes;
  std::uint32_t document_count = 0;
  std::vector<std::string_view> shapes;
  std::vector<BatchColumn> columns;
};

}  // namespace millrace::splitindex
