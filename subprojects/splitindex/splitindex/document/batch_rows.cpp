#include "splitindex/document/batch_rows.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/bytes.hpp"
#include "base/checksum.hpp"
#include "splitindex/document/batch_contents.hpp"

namespace millrace::splitindex {
namespace {

/// The values of a column, with where those of each row start.
struct ValuesByRow {
  ValuesByRow(const BatchColumn& column, std::uint32_t row_count) : starts(row_count + 1) {
    std::uint64_t row = 0;
    for (ByteReader reader(column.values); !reader.at_end();) {
      row += reader.varint();
      texts.push_back(reader.sized());
      ++starts.at(row + 1);
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  [[nodiscard]] std::span<const std::string_view> of(std::uint32_t row) const {
    return std::span(texts).subspan(starts[row], starts[row + 1] - starts[row]);
  }

  [[nodiscard]] std::string encode(std::span<const std::uint32_t> rows) const {
    std::string values;
    for (std::uint32_t row = 0, last_row = 0; row < rows.size(); ++row) {
      for (const std::string_view text : of(rows[row])) {
        put_varint(values, row - std::exchange(last_row, row));
        put_sized(values, text);
      }
    }
    return values;
  }

  std::vector<std::string_view> texts;
  std::vector<std::uint32_t> starts;
};

struct EncodedColumns {
  std::uint64_t count = 0;
  std::string bytes;
};

DocumentBatch assemble(const BatchContents& original, std::size_t document_count, const EncodedColumns& columns) {
  std::string bytes;
  put_varint(bytes, batch_format_version);
  put_varint(bytes, document_count);
  put_varint(bytes, original.shapes.size());
  for (const std::string_view shape : original.shapes) {
    put_sized(bytes, shape);
  }
  put_varint(bytes, columns.count);
  bytes += columns.bytes;
  return DocumentBatch::decode(std::move(bytes)).value();
}

}  // namespace

std::vector<std::uint64_t> hash_rows(const DocumentBatch& batch, std::span<const std::string> fields) {
  const BatchContents& contents = batch.contents();
  std::vector<std::uint64_t> hashes(contents.document_count);
  for (const BatchColumn& column : contents.columns) {
    if (const auto field = std::ranges::find(fields, column.name.path); field != fields.end()) {
      const ValuesByRow values(column, contents.document_count);
      const std::uint64_t weight = 2 * (field - fields.begin()) + 1;
      for (std::uint32_t row = 0; row < hashes.size(); ++row) {
        for (const std::string_view text : values.of(row)) {
          hashes[row] += weight * checksum(text);
        }
      }
    }
  }
  return hashes;
}

std::vector<DocumentBatch> regroup_rows(const DocumentBatch& batch,
                                        std::span<const std::vector<std::uint32_t>> groups) {
  const BatchContents& contents = batch.contents();
  std::vector<EncodedColumns> columns(groups.size());
  for (const BatchColumn& column : contents.columns) {
    const ValuesByRow values(column, contents.document_count);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (const std::string encoded = values.encode(groups[group]); !encoded.empty()) {
        ++columns[group].count;
        put_sized(columns[group].bytes, column.name.path);
        put_fixed(columns[group].bytes, static_cast<std::uint8_t>(column.name.type));
        put_sized(columns[group].bytes, encoded);
      }
    }
  }
  std::vector<DocumentBatch> batches;
  batches.reserve(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    batches.push_back(assemble(contents, groups[group].size(), columns[group]));
  }
  return batches;
}

}  // namespace millrace::splitindex
