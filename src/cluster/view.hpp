#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "metastore/index_metadata.hpp"

namespace millrace::cluster {

/// Nodes connect only if they agree on it.
inline constexpr std::uint64_t protocol_version = 1;

/// Work is placed only on nodes that are ready.
enum class NodeState : std::uint8_t {
  starting,
  ready,
  draining,
  cut_off,      ///< Its lease has ended, and the others may not know of it.
  unreachable,  ///< It has a lease, and there is no link to it.
};

std::string_view name_of(NodeState state);

struct Member {
  std::string node_id;
  std::string address;
  bool indexes = true;
  bool searches = true;
  NodeState state = NodeState::starting;

  bool operator==(const Member&) const = default;
};

using NodeIds = std::set<std::string, std::less<>>;

/// The cluster as one node sees it at one time. Placement is by rendezvous hashing, so nodes with the same view agree,
/// and a node that comes or goes moves only its own share. It only saves work: nothing is lost where views differ.
struct View {
  /// Null if there is none.
  [[nodiscard]] const Member* find(std::string_view node_id) const;
  [[nodiscard]] const Member& own() const { return *find(self); }
  [[nodiscard]] bool is_linked(std::string_view node_id) const;
  [[nodiscard]] std::vector<std::string> linked_peers() const;

  /// Whether every member is linked, and so tells this node of what it writes.
  [[nodiscard]] bool is_whole() const;

  /// Nothing if no indexer is ready. An index's name as the key gives its home.
  [[nodiscard]] std::optional<std::string> indexer_of(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> searcher_of(std::string_view key, const NodeIds& avoided) const;

  [[nodiscard]] bool is_home_of(std::string_view index) const { return indexer_of(index) == self; }

  /// The indexer that does what only one may do for a source.
  [[nodiscard]] std::optional<std::string> indexer_of(std::string_view index, std::string_view source_id) const;

  /// Files are read by one indexer. Queues and Kafka share their work out themselves, so all read those.
  [[nodiscard]] bool reads(const Member& member, std::string_view index, std::string_view source_id,
                           metastore::SourceType type) const;

  bool operator==(const View&) const = default;

  std::string self;
  std::vector<Member> members = {};  ///< With this node, in the order of their ids.
  NodeIds strangers = {};            ///< Nodes that use the same storage, alone or in another cluster.
  std::uint64_t link_changes = 0;    ///< How often a link has come or gone. News may have been missed each time.
};

using ViewPointer = std::shared_ptr<const View>;

}  // namespace millrace::cluster
