#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::metastore {

/// Follows Elasticsearch's rules, narrowed to ASCII, so that a name is safe in a key, a URL and a pattern.
Result<> check_index_name(std::string_view name);

/// A letter, then letters, digits and any of `- _ .`, so that an id is safe in a URL and in the path of an actor.
Result<> check_source_id(std::string_view id);

inline constexpr std::string_view split_suffix = ".split";

std::string index_file_key(std::string_view index);

/// Where one incarnation of an index keeps its data.
struct IndexLocation {
  std::string index;
  std::string incarnation;

  [[nodiscard]] std::string prefix() const;
  [[nodiscard]] std::string log_prefix() const;
  [[nodiscard]] std::string split_key(std::string_view split_id) const;
};

}  // namespace millrace::metastore
