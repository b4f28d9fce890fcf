#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client/client.hpp"

namespace millrace::cli {

struct FoundDocument {
  std::string_view index;
  std::string_view id;      ///< Empty if the server has none.
  std::string_view source;  ///< JSON on one line.
};

struct Page {
  std::uint64_t total = 0;  ///< Of the whole search.
  std::vector<FoundDocument> hits;
};

/// A search through Elasticsearch's API, on any server that has it.
struct Search {
  std::vector<std::string> root{};  ///< Where that API is.
  std::string indexes;
  std::string body;  ///< It must ask for an exact total.
  std::uint64_t most_hits = UINT64_MAX;
  std::string keep_alive{};  ///< Of the scroll. With none, there is only one page.
};

/// Gives each page in turn, and at least one, while the next is fetched. It fails rather than end with hits missing.
Result<> for_each_page(Client& client, const Search& search, const std::function<Result<>(const Page&)>& take);

}  // namespace millrace::cli
