#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::metastore {

/// Follows Elasticsearch's rules, narrowed to ASCII, so that a name is safe in a key, a URL and a pattern.
Result<> check_index_name(std::string_view name);

std::string index_file_key(std::string_view index);

/// Where one incarnation of an index keeps its data.
struct IndexLocation {
  std::string index;
  std::string incarnation;

  [[nodiscard]] std::string prefix() const;
  [[nodiscard]] std::string log_prefix() const;
  [[nodiscard]] std::string split_prefix() const;
  [[nodiscard]] std::string split_key(std::string_view split_id) const;
};

}  // namespace millrace::metastore
