#include "cluster/cluster_ingest.hpp"

#include <algorithm>

#include "base/join.hpp"

namespace millrace::cluster {
namespace {

using metastore::PartitionId;
using splitindex::DocumentBatch;

struct AppendBatch {
  static constexpr std::string_view method = "append";
  using Reply = splitindex::DocumentId;

  std::string index;
  std::string batch;
};

struct SyncIndex {
  static constexpr std::string_view method = "sync";
  using Reply = void;

  std::string index;
  bool publishes = false;
};

void sync_here(LocalWrites& local, const SyncIndex& sync, Callback<> done) {
  sync.publishes ? local.flush(sync.index, std::move(done)) : local.refresh(sync.index, std::move(done));
}

void append_here(LocalWrites& local, Executor& pool, AppendBatch request,
                 const Callback<splitindex::DocumentId>& done) {
  const auto held = std::make_shared<AppendBatch>(std::move(request));
  local.reserve(held->batch.size(), [&local, &pool, held, done](const Result<ingest::Reservation>& reserved) {
    pool.post([&local, held, reserved, done] {
      const auto batch =
          reserved.and_then([&](auto& /*room*/) { return DocumentBatch::decode(std::move(held->batch)); });
      batch ? local.append(held->index, *batch, done) : done(fail(batch.error()));
    });
  });
}

}  // namespace

ClusterIngest::ClusterIngest(Cluster& cluster, LocalWrites& local, const metastore::Catalog& catalog,
                             const Clock& clock, Executor& pool, Duration lease)
    : cluster_(cluster), local_(local), catalog_(catalog), clock_(clock), lease_(lease) {
  cluster.calls.serve<AppendBatch>([&local, &pool](const Sender& /*sender*/, AppendBatch request, const auto& done) {
    append_here(local, pool, std::move(request), done);
  });
  cluster.calls.serve<SyncIndex>(
      [&local](const Sender& /*sender*/, const SyncIndex& sync, const auto& done) { sync_here(local, sync, done); });
}

void ClusterIngest::reserve(std::size_t bytes, Callback<ingest::Reservation> done) {
  local_.reserve(bytes, std::move(done));
}

void ClusterIngest::append(const std::string& index, DocumentBatch batch, Callback<splitindex::DocumentId> done) {
  const ViewPointer view = cluster_.view();
  if (view->own().indexes) {
    local_.append(index, std::move(batch), std::move(done));
  } else if (const std::optional<std::string> indexer = view->indexer_of(std::to_string(forwarded_++))) {
    cluster_.calls.call(*indexer, AppendBatch{index, std::string(batch.encoded())}, std::move(done));
  } else {
    done(fail(ErrorKind::unavailable, "this node only searches, and no indexer of the cluster is ready"));
  }
}

void ClusterIngest::refresh(const std::string& index, Callback<> done) {
  sync(index, false, std::move(done));
}

void ClusterIngest::flush(const std::string& index, Callback<> done) {
  sync(index, true, std::move(done));
}

void ClusterIngest::sync(const std::string& index, bool publishes, Callback<> done) {
  const ViewPointer view = cluster_.view();
  std::map<std::string, std::vector<PartitionId>> held;
  if (const Result<metastore::MetadataPointer> metadata = catalog_.metadata(index)) {
    for (const auto& [id, shard] : (*metadata)->shards_of(metastore::push_source_id)) {
      if (shard.holder.node_id != view->self && !view->strangers.contains(shard.holder.node_id)) {
        held[shard.holder.node_id].push_back(id);
      }
    }
  }
  const Join<> all(held.size() + 1, [done = std::move(done)](const auto& outcomes) { done(all_values(outcomes)); });
  const SyncIndex request{index, publishes};
  sync_here(local_, request, all.place(0));
  for (std::size_t place = 1; const auto& [node_id, shards] : held) {
    const Completion<> synced(all.place(place++), {ErrorKind::unavailable, "the node is shutting down"});
    cluster_.calls.call(node_id, request, [this, request, node_id, shards, synced](const Result<>& outcome) {
      const ViewPointer later = cluster_.view();
      if (outcome || (later->is_linked(node_id) && later->find(node_id)->state == NodeState::ready)) {
        synced(outcome);
      } else if (request.publishes) {
        await_publication(request.index, shards, clock_.now() + 2 * lease_, synced);
      } else {
        synced({});  // Searches read the log of a node that has gone.
      }
    });
  }
}

void ClusterIngest::await_publication(const std::string& index, const std::vector<PartitionId>& shards, Time deadline,
                                      const Completion<>& done) {
  const Result<metastore::MetadataPointer> metadata = catalog_.metadata(index);
  const auto is_open = [&, view = cluster_.view()](const PartitionId& id) {
    const metastore::Shard* shard = (*metadata)->find_shard(metastore::push_source_id, id);
    return shard != nullptr && !view->strangers.contains(shard->holder.node_id);
  };
  if (!metadata || std::ranges::none_of(shards, is_open)) {
    done({});
  } else if (clock_.now() >= deadline) {
    done(fail(ErrorKind::unavailable, "the fresh documents of [{}] on a lost node are still being taken over", index));
  } else {
    cluster_.after_tick([=, this] { await_publication(index, shards, deadline, done); });
  }
}

bool ClusterIngest::ready() const {
  return local_.ready() && cluster_.view()->own().state == NodeState::ready;
}

}  // namespace millrace::cluster
