#include "cluster/shares.hpp"

#include <algorithm>
#include <map>

namespace millrace::cluster {

std::uint64_t total_size(std::span<const Load> loads) {
  std::uint64_t total = 0;
  for (const Load& load : loads) {
    total += load.size;
  }
  return total;
}

Shares share_out(const View& view, std::span<const Load> loads, const NodeIds& avoided) {
  const auto searchers = std::ranges::count_if(view.members, [&](const Member& member) {
    return member.searches && member.state == NodeState::ready && !avoided.contains(member.node_id);
  });
  if (searchers == 0) {
    return {};
  }
  const std::uint64_t most = total_size(loads) / searchers * 5 / 4;

  Shares shares;
  std::map<std::string, std::uint64_t> taken;
  for (const auto& [key, size] : loads) {
    NodeIds passed = avoided;
    std::optional<std::string> searcher = view.searcher_of(key, passed);
    while (searcher && taken[*searcher] > 0 && taken[*searcher] + size > most) {
      passed.insert(*searcher);
      searcher = view.searcher_of(key, passed);
    }
    const std::string node_id =
        searcher ? *searcher
                 : std::ranges::min_element(taken, {}, [](const auto& entry) { return entry.second; })->first;
    taken[node_id] += size;
    shares.emplace(key, node_id);
  }
  return shares;
}

}  // namespace millrace::cluster
