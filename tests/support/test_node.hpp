#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/node/write_path.hpp"
#include "support/actor_fixture.hpp"
#include "support/faulty_storage.hpp"
#include "support/numbered_documents.hpp"
#include "support/seeded_randomness.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {

/// The outcome of a call, once it has one.
template <class T = void>
struct Pending {
  std::shared_ptr<std::optional<Result<T>>> outcome = std::make_shared<std::optional<Result<T>>>();

  [[nodiscard]] Callback<T> callback() const {
    return [outcome = outcome](Result<T> given) { *outcome = std::move(given); };
  }
  [[nodiscard]] bool is_done() const { return outcome->has_value(); }
  [[nodiscard]] Result<T> get() const { return outcome->value(); }
};

/// What outlasts a node: the storage, and the partitions that pull sources read.
struct World : TestStorage {
  /// For each source, the numbers of its documents. A source reads one every 100 ms.
  std::map<std::string, std::vector<std::uint64_t>> feeds;
  config::IndexingConfig config;
  bool is_clustered = false;  ///< If so, each node is a cluster of one.
  Duration elapsed{};         ///< Where the clock of the next node starts.
  std::uint64_t next_seed = 1;
};

/// The write path of one node on virtual time. It is frozen while the test does not run it, and destroying it is a
/// crash.
class TestNode {
 public:
  explicit TestNode(World& world, std::string node_id = "one");
  TestNode(const TestNode&) = delete;
  TestNode& operator=(const TestNode&) = delete;
  ~TestNode();

  /// Sends numbered documents, and runs nothing.
  Pending<splitindex::DocumentId> send(const std::string& index, std::uint64_t first, std::uint64_t count);

  // These run the node until they have their outcome, for a minute at most.
  Result<splitindex::DocumentId> write(const std::string& index, std::uint64_t first, std::uint64_t count);
  Result<splitindex::DocumentId> write(const std::string& index, splitindex::DocumentBatch batch);
  Result<> refresh(const std::string& index);
  Result<> flush(const std::string& index);
  Result<> drain();
  Result<metastore::MetadataPointer> commit(const std::string& index, metastore::Operation operation);

  /// The numbers of the documents that a search would find now, in ascending order.
  [[nodiscard]] Result<std::vector<std::uint64_t>> search(const std::string& index) const;

  [[nodiscard]] metastore::MetadataPointer metadata(const std::string& index) const;

  /// How many lines of the log hold this text.
  [[nodiscard]] std::size_t logged(std::string_view text) const;

  ActorFixture actors;
  FaultyStorage storage;
  metastore::Catalog catalog;
  Metrics metrics;
  std::vector<std::string> lines;
  std::optional<actors::WritePath> writes;

 private:
  template <class T>
  Result<T> await(const Pending<T>& pending);

  World& world_;
  SeededRandomness randomness_;
  Log log_;
  TemporaryFolder scratch_;
  std::unique_ptr<cluster::Cluster> cluster_;
  actors::Services services_;
};

}  // namespace millrace::testing
