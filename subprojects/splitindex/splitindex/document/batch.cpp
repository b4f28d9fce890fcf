#include "splitindex/document/batch.hpp"

#include "base/bytes.hpp"
#include "splitindex/document/batch_contents.hpp"

namespace millrace::splitindex {

Result<DocumentBatch> DocumentBatch::decode(std::string bytes) {
  auto contents = std::make_shared<BatchContents>();
  contents->bytes = std::move(bytes);
  ByteReader reader(contents->bytes);
  if (const std::uint64_t version = reader.varint(); version != batch_format_version) {
    return fail(ErrorKind::damaged, "a batch has the unknown format version {}", version);
  }
  contents->document_count = static_cast<std::uint32_t>(reader.count());
  contents->shapes.resize(reader.count());
  for (std::string_view& shape : contents->shapes) {
    shape = reader.sized();
  }
  contents->columns.resize(reader.count());
  for (BatchColumn& column : contents->columns) {
    column.name.path = reader.sized();
    const auto type = reader.fixed<std::uint8_t>();
    if (type >= column_type_count) {
      return fail(ErrorKind::damaged, "a batch has a column of the unknown type {}", type);
    }
    column.name.type = static_cast<ColumnType>(type);
    column.values = reader.sized();
  }
  if (!reader.ok() || !reader.at_end()) {
    return fail(ErrorKind::damaged, "a batch has the wrong length");
  }
  return DocumentBatch(std::move(contents));
}

std::string_view DocumentBatch::encoded() const {
  return contents_->bytes;
}

std::size_t DocumentBatch::document_count() const {
  return contents_->document_count;
}

}  // namespace millrace::splitindex
