#include "cluster/metadata_calls.hpp"

#include "base/join.hpp"
#include "mapping/mapping.hpp"

namespace millrace::cluster {

template <>
struct StandIn<mapping::MappingPointer> {
  static mapping::Mapping of(const mapping::MappingPointer& pointer) { return *pointer; }
  static mapping::MappingPointer restore(mapping::Mapping plain) { return mapping::MappingPointer(std::move(plain)); }
};

namespace {

constexpr std::chrono::seconds announcement_patience{1};

struct CommitChanges {
  static constexpr std::string_view method = "commit";
  using Reply = Committed;

  std::string index;
  std::vector<metastore::Change> changes;
};

struct Revised {
  static constexpr std::string_view method = "revised";
  using Reply = void;

  std::string index;
  metastore::MetadataPointer metadata;
};

}  // namespace

std::optional<std::string> StandIn<metastore::MetadataPointer>::of(const metastore::MetadataPointer& metadata) {
  return metadata ? std::optional(encode(*metadata)) : std::nullopt;
}

metastore::MetadataPointer StandIn<metastore::MetadataPointer>::restore(const std::optional<std::string>& bytes) {
  using metastore::IndexMetadata;
  return bytes ? std::make_shared<const IndexMetadata>(decode_or_throw<IndexMetadata>(*bytes)) : nullptr;
}

void serve_metadata(Calls& calls, LocalWrites& writes) {
  calls.serve<CommitChanges>([&writes](const Sender& /*sender*/, CommitChanges request, const auto& done) {
    writes.commit_for_peer(request.index, std::move(request.changes), done);
  });
  calls.serve<Revised>([&writes](const Sender& /*sender*/, Revised request, const auto& done) {
    writes.adopt(request.index, std::move(request.metadata), done);
  });
}

void commit_at(Calls& calls, const std::string& home, const std::string& index, std::vector<metastore::Change> changes,
               Callback<Committed> done) {
  calls.call(home, CommitChanges{index, std::move(changes)}, std::move(done));
}

void announce(Cluster& cluster, const std::string& index, metastore::MetadataPointer metadata,
              std::function<void()> done) {
  const std::vector<std::string> peers = cluster.view()->linked_peers();
  const Join<> all(peers.size(),
                   [&cluster, done = std::move(done)](const auto& /*heard*/) { cluster.when_known(done); });
  cluster.calls.call_each(peers, Revised{index, std::move(metadata)}, all, announcement_patience);
}

}  // namespace millrace::cluster
