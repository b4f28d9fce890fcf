#pragma once

// What the field of a leaf, a sort key or an aggregation may be, besides a path and `every_field`.

#include <string>
#include <string_view>

namespace millrace::splitindex {

/// Stands for all the fields whose paths fit a pattern with `*`, as if they were one.
std::string fields_like(std::string_view pattern);

/// The column for the values of a path that are too long for some of those who ask. They belong to the field, unless
/// it is named `without_overflow`. So two fields with different limits can share the short values.
std::string overflow_of(std::string_view path);
std::string without_overflow(std::string_view path);

/// The path whose values a column holds.
std::string_view owner_of(std::string_view column_path);

/// Whether a field takes in the column with this path.
bool names_column(std::string_view field, std::string_view column_path);

/// What the paths of all those columns start with.
std::string_view stem_of(std::string_view field);

}  // namespace millrace::splitindex
