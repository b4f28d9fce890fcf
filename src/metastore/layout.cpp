#include "metastore/layout.hpp"

#include <algorithm>

namespace millrace::metastore {
namespace {

constexpr std::size_t max_name_size = 255;

bool is_letter_or_digit(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
}

bool may_be_in_name(char letter) {
  return is_letter_or_digit(letter) || letter == '-' || letter == '_' || letter == '.' || letter == '+';
}

}  // namespace

Result<> check_index_name(std::string_view name) {
  if (name.empty() || name.size() > max_name_size) {
    return fail(ErrorKind::invalid_argument, "an index name must be 1 to {} bytes long", max_name_size);
  }
  if (!is_letter_or_digit(name.front()) || !std::ranges::all_of(name, may_be_in_name)) {
    return fail(ErrorKind::invalid_argument,
                "invalid index name [{}]: it must start with a-z or 0-9, and go on with those or any of - _ . +", name);
  }
  return {};
}

std::string index_file_key(std::string_view index) {
  return fmt::format("{}/index.json", index);
}

std::string IndexLocation::prefix() const {
  return fmt::format("{}/{}/", index, incarnation);
}

std::string IndexLocation::log_prefix() const {
  return prefix() + "log/";
}

std::string IndexLocation::split_prefix() const {
  return prefix() + "splits/";
}

std::string IndexLocation::split_key(std::string_view split_id) const {
  return fmt::format("{}{}.split", split_prefix(), split_id);
}

}  // namespace millrace::metastore
