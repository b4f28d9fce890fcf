#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "api/call.hpp"

namespace millrace::api::elastic {

/// What a `_cat` endpoint has to show.
struct CatTable {
  struct Bytes {
    std::uint64_t count = 0;

    auto operator<=>(const Bytes&) const = default;
  };
  using Cell = std::variant<std::string, std::uint64_t, Bytes>;

  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows = {};
};

/// Heeds `format`, `h`, `s`, `v` and `bytes`, and finishes the URL.
Result<> reply_with_table(Call& call, CatTable table);

}  // namespace millrace::api::elastic
