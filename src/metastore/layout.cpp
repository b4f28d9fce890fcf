#include "metastore/layout.hpp"

#include <algorithm>
#include <cctype>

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

Result<> check_source_id(std::string_view id) {
  const auto is_letter = [](char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; };
  const auto may_be_in_id = [&](char letter) { return is_letter(letter) || (may_be_in_name(letter) && letter != '+'); };
  if (id.empty() || id.size() > max_name_size) {
    return fail(ErrorKind::invalid_argument, "a source id must be 1 to {} bytes long", max_name_size);
  }
  if (!is_letter(id.front()) || !std::ranges::all_of(id, may_be_in_id)) {
    return fail(ErrorKind::invalid_argument,
                "invalid source id [{}]: it must start with a letter, and go on with letters, digits or any of - _ .",
                id);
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

std::string IndexLocation::split_key(std::string_view split_id) const {
  return fmt::format("{}splits/{}{}", prefix(), split_id, split_suffix);
}

}  // namespace millrace::metastore
