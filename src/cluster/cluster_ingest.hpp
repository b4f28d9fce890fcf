#pragma once

#include <memory>
#include <string>

#include "cluster/cluster.hpp"
#include "cluster/local_writes.hpp"
#include "metastore/catalog.hpp"

namespace millrace::cluster {

/// A node's writes as part of a cluster. One that does not index passes its batches on, and a refresh or a flush takes
/// in every node that holds a shard of the index.
class ClusterIngest final : public ingest::IngestService {
 public:
  ClusterIngest(Cluster& cluster, LocalWrites& local, const metastore::Catalog& catalog, const Clock& clock,
                Executor& pool, Duration lease);

  void reserve(std::size_t bytes, Callback<ingest::Reservation> done) override;
  void append(const std::string& index, splitindex::DocumentBatch batch,
              Callback<splitindex::DocumentId> done) override;
  void refresh(const std::string& index, Callback<> done) override;

  /// It waits for the shards of a lost node to be taken over, and fails as `unavailable` if they are not in two leases.
  void flush(const std::string& index, Callback<> done) override;

  [[nodiscard]] bool ready() const override;

 private:
  void sync(const std::string& index, bool publishes, Callback<> done);
  void await_publication(const std::string& index, const std::vector<metastore::PartitionId>& shards, Time deadline,
                         const Completion<>& done);

  Cluster& cluster_;
  LocalWrites& local_;
  const metastore::Catalog& catalog_;
  const Clock& clock_;
  Duration lease_;
  std::atomic<std::uint64_t> forwarded_ = 0;
};

}  // namespace millrace::cluster
