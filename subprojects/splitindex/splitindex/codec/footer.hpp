#pragma once

// A split is its pages, then a footer page, then 16 bytes: the footer page's size and the format version, four bytes
// each, and "MILLRACE". A page ends with eight bytes: its checksum, exclusive-or its offset (zero for the footer), so
// that a page in the wrong place is as bad as a changed one.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/codec/blob.hpp"
#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

inline constexpr std::uint32_t split_format_version = 1;
inline constexpr std::size_t page_checksum_bytes = 8;
inline constexpr std::size_t trailer_bytes = 16;

std::uint64_t page_checksum(std::string_view contents, std::uint64_t offset);

/// What a page holds, if its checksum is right.
std::string_view checked_contents(std::string_view page, std::uint64_t offset);

/// From `first_row` up to the next run, documents' ids count up from `first_id`.
struct IdRun {
  std::uint32_t first_row = 0;
  DocumentId first_id;
};

/// How a split's rows are cut into blocks, and named.
struct RowLayout {
  [[nodiscard]] std::uint32_t row_count() const { return block_starts.back(); }
  [[nodiscard]] std::uint32_t block_count() const { return static_cast<std::uint32_t>(block_starts.size() - 1); }
  [[nodiscard]] std::uint32_t rows_in(std::uint32_t block) const {
    return block_starts[block + 1] - block_starts[block];
  }
  [[nodiscard]] std::uint32_t block_of(std::uint32_t row) const;
  [[nodiscard]] DocumentId id_of(std::uint32_t row) const;
  /// The least and the greatest.
  [[nodiscard]] std::pair<DocumentId, DocumentId> ids_in(std::uint32_t block) const;

  /// Runs come in the order of their rows. One that only continues the last is dropped.
  void add_ids(IdRun run);

  std::vector<std::uint32_t> block_starts{0};  ///< Each block's first row, then the number of rows.
  std::vector<IdRun> id_runs;
};

struct FooterColumn {
  ColumnName name;
  Blob head;
};

/// Its views point into the bytes that it was read from.
struct Footer {
  std::string annotation;
  RowLayout layout;
  std::vector<FooterColumn> columns;  ///< In the order of their names.
};

/// Builds a footer page and what follows it.
class FooterBuilder {
 public:
  /// In the order of their names.
  void add_column(ColumnName name, std::string_view head);

  [[nodiscard]] std::string finish(std::string_view annotation, const RowLayout& layout) const;

 private:
  std::size_t column_count_ = 0;
  std::string columns_;
};

/// The size of the footer page and what follows it, from the end of a file.
std::size_t footer_size(std::string_view tail);

Footer decode_footer(std::string_view bytes);

}  // namespace millrace::splitindex
