#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "cluster/view.hpp"

namespace millrace::cluster {

struct Load {
  std::string_view key;
  std::uint64_t size = 0;
};

std::uint64_t total_size(std::span<const Load> loads);

/// The node for each key.
using Shares = std::unordered_map<std::string, std::string>;

/// Gives each load to its usual searcher, unless that would take the node well past an even share, and then to the next
/// in its order. So a few large splits are spread evenly too, and the same search finds the same caches from any node.
Shares share_out(const View& view, std::span<const Load> loads, const NodeIds& avoided);

}  // namespace millrace::cluster
