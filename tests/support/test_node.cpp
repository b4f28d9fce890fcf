#include "support/test_node.hpp"

#include <doctest/doctest.h>

#include "actors/runtime/spawn.hpp"
#include "cluster/cluster.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using namespace actors;

struct FeedConfig {
  SourceConfig source;
  const std::vector<std::uint64_t>& feed;
};

/// A pull source with one partition, which holds a document at each offset.
class FeedState {
 public:
  FeedState(Self self, const FeedConfig& config)
      : self_(self),
        indexer_(config.source.indexer),
        feed_(config.feed),
        position_(config.source.context.metadata->position_of(config.source.context.source_id, "feed")) {
    read();
  }

  void handle(const MetadataChanged& /*changed*/) {}

  void handle(const Drain& drain) {
    self_.ask(indexer_, Flush{}, [done = drain.done](const Result<>& flushed) { done(flushed); });
  }

 private:
  void read() {
    if (position_.offset < feed_.size()) {
      const metastore::Position from = std::exchange(position_, {position_.offset + 1});
      ingest::SourceBatch batch{{numbered_batch(feed_[from.offset], 1)}, {{"feed", from, position_}}};
      self_.ask(indexer_, IndexBatch{std::move(batch)}, self_.or_quit([] {}));
    }
    self_.after(100ms, [this] { read(); });
  }

  Self self_;
  Indexer indexer_;
  const std::vector<std::uint64_t>& feed_;
  metastore::Position position_;
};

}  // namespace

template <class T>
Result<T> TestNode::await(const Pending<T>& pending) {
  actors.run();
  for (int step = 0; step < 600 && !pending.is_done(); ++step) {
    actors.advance(100ms);
  }
  return pending.get();
}

TestNode::TestNode(World& world, std::string node_id)
    : storage(*world.storage),
      world_(world),
      randomness_(world.next_seed++),
      log_(LogFormat::text, actors.clock, [this](std::string_view line) { lines.emplace_back(line); }),
      cluster_(world.is_clustered ? std::make_unique<cluster::Cluster>(node_id, config::ClusterConfig{}, actors.clock,
                                                                       log_, metrics, actors.search_pool)
                                  : nullptr),
      services_{.node_id = std::move(node_id),
                .config = world.config,
                .storage = storage,
                .catalog = catalog,
                .pools = actors.executors(),
                .clock = actors.clock,
                .randomness = randomness_,
                .log = log_,
                .metrics = metrics,
                .page_cache = splitindex::make_page_cache(config::mebibyte),
                .scratch_folder = scratch_.path,
                .cluster = cluster_.get()} {
  actors.clock.advance(world.elapsed);
  const auto spawn_feed = [&world](caf::actor_system& system, std::string path, const SourceConfig& config) {
    return spawn<Source, FeedState>(system, std::move(path), FeedConfig{config, world.feeds[config.context.source_id]});
  };
  const Pending<> loaded;
  writes.emplace(actors.system(), services_, spawn_feed, loaded.callback());
  while (!loaded.is_done() && actors.step()) {
  }
  REQUIRE(loaded.get());
  if (cluster_) {
    cluster_->set_state(cluster::NodeState::ready);
  }
}

TestNode::~TestNode() {
  world_.elapsed = std::max(world_.elapsed, actors.clock.now() - ManualClock().now() + 1s);
  writes.reset();
  actors.kill_everything();
}

Pending<splitindex::DocumentId> TestNode::send(const std::string& index, std::uint64_t first, std::uint64_t count) {
  Pending<splitindex::DocumentId> pending;
  writes->append(index, numbered_batch(first, count), pending.callback());
  return pending;
}

Result<splitindex::DocumentId> TestNode::write(const std::string& index, std::uint64_t first, std::uint64_t count) {
  return await(send(index, first, count));
}

Result<splitindex::DocumentId> TestNode::write(const std::string& index, splitindex::DocumentBatch batch) {
  const Pending<splitindex::DocumentId> pending;
  writes->append(index, std::move(batch), pending.callback());
  return await(pending);
}

Result<> TestNode::refresh(const std::string& index) {
  const Pending<> pending;
  writes->refresh(index, pending.callback());
  return await(pending);
}

Result<> TestNode::flush(const std::string& index) {
  const Pending<> pending;
  writes->flush(index, pending.callback());
  return await(pending);
}

Result<> TestNode::drain() {
  const Pending<> pending;
  writes->drain(pending.callback());
  return await(pending);
}

Result<metastore::MetadataPointer> TestNode::commit(const std::string& index, metastore::Operation operation) {
  const Pending<metastore::MetadataPointer> pending;
  writes->commit(index, std::move(operation), pending.callback());
  return await(pending);
}

Result<std::vector<std::uint64_t>> TestNode::search(const std::string& index) const {
  const metastore::SnapshotPointer snapshot = TRY(catalog.snapshot(index));
  std::vector<std::uint64_t> numbers;
  const auto add = [&](const auto& split) { std::ranges::copy(numbers_in(split), std::back_inserter(numbers)); };
  for (const metastore::PublishedSplit& split : *snapshot->splits) {
    const auto bytes = std::make_shared<const std::string>(TRY(world_.storage->get(split.key)).bytes);
    add(TRY(splitindex::Split::open(split.key, bytes, services_.page_cache)));
  }
  for (const metastore::FreshRun& run : snapshot->runs) {
    add(run.split);
  }
  std::ranges::sort(numbers);
  return numbers;
}

metastore::MetadataPointer TestNode::metadata(const std::string& index) const {
  return catalog.metadata(index).value();
}

std::size_t TestNode::logged(std::string_view text) const {
  return std::ranges::count_if(lines, [&](const std::string& line) { return line.contains(text); });
}

}  // namespace millrace::testing
