#include "splitindex/query/field_names.hpp"

#include "splitindex/document/column_type.hpp"
#include "splitindex/query/query.hpp"
#include "splitindex/text/glob.hpp"

namespace millrace::splitindex {
namespace {

// No real field has these, since they are not valid UTF-8.
constexpr std::string_view pattern_mark = "\xFF*";
constexpr std::string_view without_overflow_mark = "\xFF=";
constexpr char overflow_mark = '\xFF';

std::string_view without_keyword(std::string_view name) {
  constexpr std::string_view keyword = ".keyword";
  return name.ends_with(keyword) ? name.substr(0, name.size() - keyword.size()) : name;
}

}  // namespace

std::string fields_like(std::string_view pattern) {
  return std::string(pattern_mark).append(pattern);
}

std::string overflow_of(std::string_view path) {
  return std::string(path) + overflow_mark;
}

std::string without_overflow(std::string_view path) {
  return std::string(without_overflow_mark).append(path);
}

std::string_view owner_of(std::string_view column_path) {
  return column_path.substr(0, column_path.size() - (column_path.ends_with(overflow_mark) ? 1 : 0));
}

bool names_column(std::string_view field, std::string_view column_path) {
  if (field.starts_with(without_overflow_mark)) {
    return column_path == field.substr(without_overflow_mark.size());
  }
  const std::string_view path = owner_of(column_path);
  const bool is_internal = path.starts_with(internal_prefix);
  if (field.starts_with(pattern_mark)) {
    const std::string_view pattern = field.substr(pattern_mark.size());
    return !is_internal && (fits_glob(pattern, path) || fits_glob(without_keyword(pattern), path));
  }
  return field == every_field ? !is_internal : path == field || path == without_keyword(field);
}

std::string_view stem_of(std::string_view field) {
  if (field.starts_with(without_overflow_mark)) {
    return field.substr(without_overflow_mark.size());
  }
  if (field.starts_with(pattern_mark)) {
    const std::string_view pattern = field.substr(pattern_mark.size());
    return pattern.substr(0, pattern.find('*'));
  }
  return field == every_field ? "" : without_keyword(field);
}

}  // namespace millrace::splitindex
