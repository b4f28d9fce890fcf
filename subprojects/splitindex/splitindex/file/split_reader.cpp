#include "splitindex/file/split_reader.hpp"

#include "splitindex/query/field_names.hpp"

namespace millrace::splitindex {

ColumnReader& SplitReader::reader_of(const FooterColumn& column) {
  return readers_.try_emplace(&column, loader_, loader_.contents().head(column)).first->second;
}

ColumnReader* SplitReader::column(ColumnName name) {
  for (const FooterColumn& column : loader_.contents().columns_at(name.path)) {
    if (column.name.type == name.type) {
      return &reader_of(column);
    }
  }
  return nullptr;
}

Columns SplitReader::columns_of(std::string_view field) {
  const std::string stem(stem_of(field));
  Columns columns;
  // No path has two bytes in a row that are as great as these.
  for (const FooterColumn& column : loader_.contents().columns_between(stem, stem + "\xFF\xFF")) {
    if (names_column(field, column.name.path)) {
      columns.push_back(&reader_of(column));
    }
  }
  return columns;
}

Columns SplitReader::columns_inside(std::string_view field) {
  const std::string path(field);
  Columns columns;
  for (const FooterColumn& column : loader_.contents().columns_between(path + '.', path + static_cast<char>('.' + 1))) {
    columns.push_back(&reader_of(column));
  }
  return columns;
}

}  // namespace millrace::splitindex
