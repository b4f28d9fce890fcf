#pragma once

#include <atomic>
#include <memory>

#include "actors/node/root_supervisor.hpp"
#include "cluster/local_writes.hpp"

namespace millrace::actors {

/// Starts the root supervisor, and offers the APIs what its actors do.
class WritePath final : public cluster::LocalWrites {
 public:
  /// `loaded` runs once the catalog knows of each index in storage. Take no request before that.
  WritePath(caf::actor_system& system, const Services& services, SpawnSource spawn_source, Callback<> loaded);
  WritePath(const WritePath&) = delete;
  WritePath& operator=(const WritePath&) = delete;
  ~WritePath() override { stop(); }

  void reserve(std::size_t bytes, Callback<ingest::Reservation> done) override;
  void append(const std::string& index, splitindex::DocumentBatch batch,
              Callback<splitindex::DocumentId> done) override;
  void refresh(const std::string& index, Callback<> done) override;
  void flush(const std::string& index, Callback<> done) override;
  [[nodiscard]] bool ready() const override { return !draining_; }

  void commit(const std::string& index, metastore::Operation operation,
              Callback<metastore::MetadataPointer> done) override;

  void commit_for_peer(const std::string& index, std::vector<metastore::Change> changes,
                       Callback<cluster::Committed> done) override;
  void adopt(const std::string& index, metastore::MetadataPointer metadata, Callback<> done) override;

  /// Takes no more writes, publishes what every source has read, and closes the node's shards. After a failure, what
  /// was acknowledged is still in the log.
  void drain(Callback<> done);

  /// Nothing supervises the root, so whoever runs the node must end it if the root fails. `report` runs on any thread.
  void on_failure(std::function<void(const Error&)> report) const;

  /// Stops every actor, and does not wait for them.
  void stop();

 private:
  const Services& services_;
  std::shared_ptr<ingest::ByteBudget> budget_;
  RootSupervisor root_;
  std::atomic<bool> draining_ = false;
};

}  // namespace millrace::actors
