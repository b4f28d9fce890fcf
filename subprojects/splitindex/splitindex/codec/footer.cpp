#include "splitindex/codec/footer.hpp"

#include <algorithm>
#include <limits>

#include "base/checksum.hpp"
#include "splitindex/codec/column_head.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::string_view magic = "MILLRACE";

std::string encode_layout(const RowLayout& layout) {
  std::string out;
  put_varint(out, layout.block_count());
  for (std::uint32_t block = 0; block < layout.block_count(); ++block) {
    put_varint(out, layout.rows_in(block));
  }
  put_varint(out, layout.id_runs.size());
  for (const IdRun& run : layout.id_runs) {
    put_varint(out, run.first_row);
    put_fixed(out, run.first_id.origin);
    put_varint(out, run.first_id.sequence);
  }
  return out;
}

RowLayout decode_layout(std::string_view bytes) {
  RowLayout layout;
  ByteReader reader(bytes);
  for (std::size_t blocks = reader.count(); blocks > 0; --blocks) {
    const std::uint64_t rows = reader.varint();
    expect_intact(rows > 0 && rows <= max_block_rows && layout.row_count() < std::numeric_limits<std::int32_t>::max(),
                  "a block has no valid size");
    layout.block_starts.push_back(layout.row_count() + rows);
  }
  layout.id_runs.resize(reader.count());
  for (IdRun& run : layout.id_runs) {
    run = {static_cast<std::uint32_t>(reader.varint()), {reader.fixed<std::uint64_t>(), reader.varint()}};
  }
  const bool names_all = layout.id_runs.empty() ? layout.row_count() == 0 : layout.id_runs.front().first_row == 0;
  expect_intact(reader.ok() && names_all && std::ranges::is_sorted(layout.id_runs, {}, &IdRun::first_row),
                "the ids do not cover the rows");
  return layout;
}

}  // namespace

std::uint64_t page_checksum(std::string_view contents, std::uint64_t offset) {
  return checksum(contents) ^ offset;
}

std::string_view checked_contents(std::string_view page, std::uint64_t offset) {
  expect_intact(page.size() >= page_checksum_bytes, "a page is cut short");
  const std::string_view contents = page.substr(0, page.size() - page_checksum_bytes);
  expect_intact(ByteReader(page.substr(contents.size())).fixed<std::uint64_t>() == page_checksum(contents, offset),
                "a checksum does not match");
  return contents;
}

std::uint32_t RowLayout::block_of(std::uint32_t row) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(block_starts, row) - block_starts.begin() - 1);
}

DocumentId RowLayout::id_of(std::uint32_t row) const {
  const IdRun& run = *(std::ranges::upper_bound(id_runs, row, {}, &IdRun::first_row) - 1);
  return {run.first_id.origin, run.first_id.sequence + (row - run.first_row)};
}

std::pair<DocumentId, DocumentId> RowLayout::ids_in(std::uint32_t block) const {
  DocumentId least = id_of(block_starts[block]);
  DocumentId greatest = id_of(block_starts[block + 1] - 1);
  for (auto run = std::ranges::upper_bound(id_runs, block_starts[block], {}, &IdRun::first_row);
       run != id_runs.end() && run->first_row < block_starts[block + 1]; ++run) {
    least = std::min(least, run->first_id);
    greatest = std::max(greatest, id_of(run->first_row - 1));
  }
  return {least, greatest};
}

void RowLayout::add_ids(IdRun run) {
  if (id_runs.empty() || id_of(run.first_row) != run.first_id) {
    id_runs.push_back(run);
  }
}

void FooterBuilder::add_column(ColumnName name, std::string_view head) {
  ++column_count_;
  put_sized(columns_, name.path);
  put_fixed(columns_, static_cast<std::uint8_t>(name.type));
  put_blob(columns_, head);
}

std::string FooterBuilder::finish(std::string_view annotation, const RowLayout& layout) const {
  std::string out;
  put_sized(out, annotation);
  put_blob(out, encode_layout(layout));
  put_varint(out, column_count_);
  out.append(columns_);
  put_fixed(out, page_checksum(out, 0));
  put_fixed(out, static_cast<std::uint32_t>(out.size()));
  put_fixed(out, split_format_version);
  return out.append(magic);
}

std::size_t footer_size(std::string_view tail) {
  expect_intact(tail.size() >= trailer_bytes && tail.ends_with(magic), "it does not end as a split does");
  ByteReader trailer(tail.substr(tail.size() - trailer_bytes));
  const auto page_size = trailer.fixed<std::uint32_t>();
  if (const auto version = trailer.fixed<std::uint32_t>(); version != split_format_version) {
    throw Failure({ErrorKind::damaged, fmt::format("it has format version {}, and this release reads version {}",
                                                   version, split_format_version)});
  }
  return page_size + trailer_bytes;
}

Footer decode_footer(std::string_view bytes) {
  expect_intact(footer_size(bytes) == bytes.size(), "its footer has the wrong size");
  ByteReader reader(checked_contents(bytes.substr(0, bytes.size() - trailer_bytes), 0));
  Footer footer;
  footer.annotation = reader.sized();
  footer.layout = decode_layout(Blob(reader).bytes());
  footer.columns.resize(reader.count());
  for (FooterColumn& column : footer.columns) {
    column.name.path = reader.sized();
    const auto type = reader.fixed<std::uint8_t>();
    expect_intact(type < column_type_count, "a column has an unknown type");
    column.name.type = static_cast<ColumnType>(type);
    column.head = Blob(reader);
  }
  expect_intact(reader.ok() && reader.at_end(), "its footer has the wrong length");
  return footer;
}

}  // namespace millrace::splitindex
