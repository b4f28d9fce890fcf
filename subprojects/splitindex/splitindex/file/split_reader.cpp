#include "splitindex/file/split_reader.hpp"

#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

ColumnReader& SplitReader::reader_of(const FooterColumn& column) {
  return readers_.try_emplace(&column, loader_, loader_.contents().head(column)).first->second;
}

void SplitReader::add(std::span<const FooterColumn> found, Columns& columns) {
  for (const FooterColumn& column : found) {
    columns.push_back(&reader_of(column));
  }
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
  constexpr std::string_view keyword = ".keyword";
  const SplitContents& contents = loader_.contents();
  Columns columns;
  add(field == every_field ? contents.columns_between("", internal_prefix) : contents.columns_at(field), columns);
  if (field.ends_with(keyword)) {
    add(contents.columns_at(field.substr(0, field.size() - keyword.size())), columns);
  }
  return columns;
}

Columns SplitReader::columns_inside(std::string_view field) {
  const std::string path(field);
  Columns columns;
  add(loader_.contents().columns_between(path + '.', path + static_cast<char>('.' + 1)), columns);
  return columns;
}

}  // namespace millrace::splitindex
