#include "cluster/view.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "base/checksum.hpp"

namespace millrace::cluster {
namespace {

template <class Test>
std::optional<std::string> rendezvous(const std::vector<Member>& members, std::string_view key, Test qualifies) {
  const std::uint64_t seed = checksum(key);
  const Member* winner = nullptr;
  std::uint64_t best = 0;
  for (const Member& member : members) {
    const std::uint64_t weight = XXH3_64bits_withSeed(member.node_id.data(), member.node_id.size(), seed);
    if (member.state == NodeState::ready && qualifies(member) && weight >= best) {
      winner = &member;
      best = weight;
    }
  }
  return winner == nullptr ? std::nullopt : std::optional(winner->node_id);
}

}  // namespace

std::string_view name_of(NodeState state) {
  constexpr auto names = std::to_array<std::string_view>({"starting", "ready", "draining", "cut_off", "unreachable"});
  return names.at(static_cast<std::size_t>(state));
}

const Member* View::find(std::string_view node_id) const {
  const auto found = std::ranges::find(members, node_id, &Member::node_id);
  return found == members.end() ? nullptr : &*found;
}

bool View::is_linked(std::string_view node_id) const {
  const Member* member = find(node_id);
  return member != nullptr && node_id != self && member->state != NodeState::unreachable;
}

std::vector<std::string> View::linked_peers() const {
  std::vector<std::string> peers;
  for (const Member& member : members) {
    if (member.node_id != self && member.state != NodeState::unreachable) {
      peers.push_back(member.node_id);
    }
  }
  return peers;
}

bool View::is_whole() const {
  return !std::ranges::contains(members, NodeState::unreachable, &Member::state);
}

std::optional<std::string> View::indexer_of(std::string_view key) const {
  return rendezvous(members, key, [](const Member& member) { return member.indexes; });
}

std::optional<std::string> View::indexer_of(std::string_view index, std::string_view source_id) const {
  return indexer_of(fmt::format("{}/{}", index, source_id));
}

std::optional<std::string> View::searcher_of(std::string_view key, const NodeIds& avoided) const {
  return rendezvous(members, key,
                    [&](const Member& member) { return member.searches && !avoided.contains(member.node_id); });
}

bool View::reads(const Member& member, std::string_view index, std::string_view source_id,
                 metastore::SourceType type) const {
  return type == metastore::SourceType::file ? indexer_of(index, source_id) == member.node_id
                                             : member.indexes && member.state != NodeState::unreachable;
}

}  // namespace millrace::cluster
