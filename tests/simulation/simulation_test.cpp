// Nodes share a store that misbehaves, while clients write, delete and search. The seed decides everything: the
// settings, the faults, and which actor or job runs next.

#include <doctest/doctest.h>

#include <array>
#include <cstdlib>
#include <set>

#include "actors/search/search_actors.hpp"
#include "ingest/segment.hpp"
#include "metastore/spare.hpp"
#include "repair/repair.hpp"
#include "repair/verify.hpp"
#include "simulation/oracle.hpp"
#include "simulation/unreliable_storage.hpp"
#include "support/test_node.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using metastore::MetadataPointer;

constexpr int turns = 400;
constexpr Duration time_to_drain = 5min;
constexpr Duration time_to_collect = 150min;
constexpr std::array source_ids{"kafka", "file"};
constexpr std::array actor_paths{"logs/_push/source",
                                 "logs/_push/indexer",
                                 "logs/_push/uploader",
                                 "logs/_push/publisher",
                                 "logs/_push/merge_planner",
                                 "logs/kafka/source",
                                 "logs/file/packager",
                                 "logs/_compacted/merge_executor",
                                 "logs/janitor",
                                 "logs/purger",
                                 "logs/metastore",
                                 "logs/supervisor",
                                 "_node/presence"};

constexpr auto ignore_outcome = [](const auto& /*outcome*/) {};

Answer answer_of(const search::SearchResult& result) {
  const metastore::IndexSnapshot& snapshot = *result.targets.at(0).snapshot;
  Answer answer{{}, snapshot.revision, !snapshot.runs.empty()};
  for (const search::FoundHit& found : result.hits) {
    answer.numbers.push_back(static_cast<std::uint64_t>(std::get<splitindex::Number>(*found.hit.sort_values.at(0))));
  }
  REQUIRE(result.match_count == answer.numbers.size());
  return answer;
}

struct Node : TestNode {
  using TestNode::TestNode;
  ~Node() {
    writes.reset();
    actors.kill_everything();
  }

  Pending<search::SearchResult> find_all() {
    splitindex::SearchSpec spec;
    spec.hit_count = 10'000;
    spec.sort = {{"n"}};
    const Pending<search::SearchResult> pending;
    searches->search({{{"logs"}}, std::make_shared<splitindex::SearchSpec>(spec)}, pending.callback());
    return pending;
  }

  std::array<ManualExecutor*, 4> pools{&actors.io_pool, &actors.heavy_pool, &actors.merge_pool, &actors.search_pool};
  std::unique_ptr<search::SearchService> searches = actors::make_search_service(
      actors.system(), {catalog, storage, splitindex::make_page_cache(config::mebibyte), actors.search_pool});
  bool is_frozen = false;
  bool is_running = false;  ///< It is somewhere up the stack.
};

class Simulation {
 public:
  explicit Simulation(Dice& dice) : dice_(dice), nodes_(dice.between(1, 3)) {
    auto store = std::make_unique<UnreliableStorage>(*real_.storage, dice);
    store_ = store.get();
    world_.storage = std::move(store);
    world_.next_seed = dice.bits();
    world_.config.grace = dice.one_of<Duration>({2s, 30s, 10min});
    world_.config.publish_interval = dice.one_of<Duration>({500ms, 3s, 10s});
    world_.config.maturation_period = dice.one_of<Duration>({20s, 1h});
    world_.config.split_documents = dice.one_of({40, 10'000});
    start_nodes();
    metastore::IndexSettings settings{.retention = {.period = 24h}};
    settings.partition_fields.assign(dice.below(2), "tenant");
    REQUIRE(nodes_[0]->commit("logs", metastore::CreateIndex{"first", settings}));
    for (const char* id : source_ids) {
      REQUIRE(nodes_[0]->commit("logs", metastore::AddSource{id, metastore::SourceType::kafka}));
    }
  }

  ~Simulation() { stop_nodes(); }

  /// Gives the log of every node.
  std::vector<std::string> run() {
    suffer_faults();
    if (dice_.one_in(3)) {
      lose_index_json();
    }
    drain();
    collect();
    stop_nodes();
    return story_;
  }

 private:
  struct RunningSearch {
    Pending<search::SearchResult> outcome;
    std::vector<std::uint64_t> due;
  };

  void start_nodes() {
    const std::size_t odds = std::exchange(store_->fault_odds, 0);
    for (std::size_t place = 0; place < nodes_.size(); ++place) {
      if (!nodes_[place]) {
        world_.elapsed = elapsed_;
        const bool is_replaced = nodes_.size() > 1 && dice_.one_in(3);
        nodes_[place] =
            std::make_unique<Node>(world_, fmt::format("node-{}-{}", place, is_replaced ? dice_.bits() : 0));
      }
    }
    store_->fault_odds = odds;
  }

  void stop(std::unique_ptr<Node>& node) {
    if (node) {
      for (const std::string& line : node->lines) {
        story_.push_back(fmt::format("{} {}", &node - nodes_.data(), line));
        if (std::getenv("MILLRACE_SEED") != nullptr) {
          fmt::print("{}", story_.back());
        }
      }
    }
    node.reset();
  }

  void stop_nodes() {
    for (std::unique_ptr<Node>& node : nodes_) {
      stop(node);
    }
  }

  void suffer_faults() {
    store_->fault_odds = dice_.one_of({0, 6, 20, 100});
    store_->meanwhile = [this] {
      if (dice_.one_in(12)) {
        work(dice_.pick(nodes_).get());
      }
    };
    for (int turn = 0; turn < turns; ++turn) {
      std::unique_ptr<Node>& node = nodes_[dice_.below(nodes_.size())];
      dice_.one_in(6) ? harm(node) : request(*node);
      work(node.get());
      if (dice_.one_in(3)) {
        pass(dice_.one_in(20) ? 25s : 1ms * dice_.between(0, 1'500));
      }
      check_searches();
    }
    store_->meanwhile = [] {};
    store_->fault_odds = 0;
    store_->is_full = false;
  }

  void request(Node& node) {
    switch (dice_.below(12)) {
      case 0:
        return node.writes->flush("logs", ignore_outcome);
      case 1:
        return refresh(node);
      case 2:
        return delete_one(node);
      case 3:
        return dice_.one_in(3) ? node.writes->commit("other", metastore::DeleteIndex{}, ignore_outcome)
                               : node.writes->append("other", numbered_batch(0, 1), ignore_outcome);
      case 4:
      case 5:
        return feed();
      case 6:
      case 7:
        return search(node);
      default:
        return write(node);
    }
  }

  void harm(std::unique_ptr<Node>& node) {
    switch (dice_.below(7)) {
      case 0:
        stop(node);
        return start_nodes();
      case 1:
        node->actors.kill(dice_.pick(actor_paths));
        return;
      case 2:
        node->is_frozen = dice_.one_in(3);
        return;
      case 3:
        store_->is_full = dice_.one_in(5);
        return;
      case 4:
        for (ManualExecutor* pool : node->pools) {
          pool->held = dice_.one_in(4);
        }
        return;
      case 5:
        return node->writes->commit("logs", metastore::ToggleSource{dice_.pick(source_ids), !dice_.one_in(3)},
                                    ignore_outcome);
      default:
        return run_any(store_->late_writes);
    }
  }

  void write(Node& node) {
    const Numbers sent = oracle_.issue(dice_.between(1, 4));
    const bool are_expired = dice_.one_in(10);
    if (are_expired) {
      oracle_.excuse(sent);
    }
    node.writes->append("logs", sent.batch(are_expired),
                        [this, sent](const auto& verdict) { oracle_.record_verdict(sent, kind_of(verdict)); });
  }

  void feed() {
    const Numbers added = oracle_.issue(1);
    oracle_.record_verdict(added, std::nullopt);
    world_.feeds[dice_.pick(source_ids)].push_back(added.first);
    fed_.insert(added.first);
  }

  void refresh(Node& node) {
    std::vector<std::uint64_t> pushed = oracle_.acknowledged();
    std::erase_if(pushed, [this](std::uint64_t number) { return fed_.contains(number); });
    node.writes->refresh("logs", [this, pushed](const Result<>& outcome) {
      if (outcome && pushed.size() > refreshed_.size()) {
        refreshed_ = pushed;
      }
    });
  }

  void delete_one(Node& node) {
    const std::vector<std::uint64_t> published = oracle_.published();
    if (published.empty()) {
      return;
    }
    const std::uint64_t number = dice_.pick(published);
    oracle_.excuse({number, 1});
    const metastore::AddDeleteTask task{{.request = fmt::format(R"({{"term":{{"n":{}}}}})", number)}};
    node.writes->commit("logs", task, [this, number](const Result<MetadataPointer>& committed) {
      if (committed) {
        oracle_.record_deletion(number, (*committed)->revision);
      }
    });
  }

  /// Nodes that share only a store may be behind one another, but a lone one never shows less than it has.
  void search(Node& node) {
    std::vector<std::uint64_t> due;
    if (nodes_.size() == 1) {
      std::ranges::set_union(oracle_.seen(), refreshed_, std::back_inserter(due));
    }
    searches_.push_back({node.find_all(), std::move(due)});
  }

  void check_searches() {
    std::erase_if(searches_, [this](const RunningSearch& search) {
      if (search.outcome.is_done() && search.outcome.get()) {
        oracle_.check(answer_of(*search.outcome.get()), search.due);
      }
      return search.outcome.is_done();
    });
  }

  void run_any(ManualExecutor& pool) {
    if (pool.pending() > 0) {
      pool.run_one(dice_.below(pool.pending()));
    }
  }

  /// Runs a few of a node's messages and jobs, those out of order, unless it cannot run now.
  void work(Node* node) {
    if (node == nullptr || node->is_frozen || std::exchange(node->is_running, true)) {
      return;
    }
    for (std::size_t steps = dice_.below(60); steps > 0; --steps) {
      dice_.one_in(4) ? run_any(*dice_.pick(node->pools)) : void(node->actors.step());
    }
    node->is_running = false;
  }

  /// A frozen node's clock stands still, and catches up when it thaws.
  void pass(Duration time) {
    for (const Duration end = elapsed_ + time; elapsed_ < end;) {
      elapsed_ = std::min<Duration>(end, elapsed_ + 2s);
      for (const std::unique_ptr<Node>& node : nodes_) {
        if (node && !node->is_frozen) {
          node->is_running = true;
          node->actors.advance(ManualClock().now() + elapsed_ - node->actors.clock.now());
          node->is_running = false;
        }
      }
    }
  }

  /// As it may if the store refused it just as files were collected.
  [[nodiscard]] bool spare_names_a_collected_split() const {
    const metastore::IndexMetadata spare =
        metastore::read_spare(*real_.storage, "logs").value().value_or(metastore::IndexMetadata());
    return std::ranges::any_of(spare.splits, [&](const metastore::SplitMetadata& split) {
      return split.is_published() &&
             !real_.storage->get(metastore::IndexLocation{"logs", spare.incarnation}.split_key(split.id));
    });
  }

  void lose_index_json() {
    stop_nodes();
    check_searches();
    store_->late_writes.run_all();  // No request is as slow as an operator.
    const bool is_spare_outdated = spare_names_a_collected_split();
    REQUIRE(real_.storage->remove("logs/index.json"));
    oracle_.forget_deletions();
    ManualClock clock;
    clock.advance(elapsed_);
    SeededRandomness randomness(dice_.bits());
    const TemporaryFolder scratch;
    repair::Job job{*real_.storage, "logs", clock, randomness, scratch.path, false, ignore_outcome};
    Result<> repaired = repair::repair(job);
    if (!repaired && is_spare_outdated) {
      job.may_drop_damaged = true;  // The audit shows that this gives up no document.
      repaired = repair::repair(job);
    }
    REQUIRE_MESSAGE(repaired, repaired.error().message);
    start_nodes();
  }

  /// With no faults and no traffic, every node comes to show everything, from published splits.
  void drain() {
    store_->late_writes.run_all();
    for (const std::unique_ptr<Node>& node : nodes_) {
      node->is_frozen = false;
      std::ranges::for_each(node->pools, [](ManualExecutor* pool) { pool->held = false; });
    }
    pass(1min);
    for (const char* id : source_ids) {
      REQUIRE(nodes_[0]->commit("logs", metastore::ToggleSource{id, true}));
    }
    pass(time_to_drain - 1min);
    check_searches();
    CHECK(searches_.empty());
    for (const std::unique_ptr<Node>& node : nodes_) {
      audit(*node);
      CHECK(node->catalog.fresh_bytes() == 0);
      const MetadataPointer index = node->metadata("logs");
      CHECK(std::ranges::none_of(index->splits, [&](const auto& split) { return index->awaits_purge(split); }));
    }
  }

  void audit(Node& node) {
    const Pending<search::SearchResult> found = node.find_all();
    node.actors.run();
    REQUIRE_MESSAGE(found.get(), found.get().error().message);
    oracle_.audit(answer_of(*found.get()));
  }

  /// One node is left, and in the end storage holds nothing that it does not need.
  void collect() {
    std::for_each(nodes_.begin() + 1, nodes_.end(), [this](std::unique_ptr<Node>& node) { stop(node); });
    Node& last = *nodes_[0];
    for (const char* id : source_ids) {
      REQUIRE(last.commit("logs", metastore::DeleteSource{id}));
    }
    std::ignore = last.commit("other", metastore::DeleteIndex{});
    last.actors.advance(time_to_collect);
    audit(last);
    const MetadataPointer index = last.metadata("logs");
    std::set<std::string> needed;
    for (const metastore::SplitMetadata& split : index->splits) {
      CHECK(split.is_published());
      needed.insert(metastore::IndexLocation{"logs", index->incarnation}.split_key(split.id));
    }
    const std::vector<storage::ListedObject> files = real_.storage->list("").value();
    for (const storage::ListedObject& file : files) {
      const bool is_needed = file.key.ends_with(".json") || file.size == ingest::seal_size || needed.contains(file.key);
      CHECK_MESSAGE(is_needed, file.key);
    }
    CHECK(repair::verify(*real_.storage, "logs").value().faults().empty());
  }

  Dice& dice_;
  TestStorage real_;
  World world_;
  UnreliableStorage* store_ = nullptr;
  Duration elapsed_{};
  Oracle oracle_;
  std::set<std::uint64_t> fed_;           ///< The documents of the pull sources.
  std::vector<std::uint64_t> refreshed_;  ///< Those that a refresh has promised.
  std::vector<RunningSearch> searches_;
  std::vector<std::string> story_;
  std::vector<std::unique_ptr<Node>> nodes_;
};

TEST_CASE("under any faults nothing is lost, doubled or wrongly answered, and afterwards everything drains") {
  for_each_seed(60, [](Dice& dice) { Simulation(dice).run(); });
}

TEST_CASE("a seed replays") {
  for_each_seed(2, [](Dice& dice) {
    Dice same = dice;
    const std::vector<std::string> story = Simulation(dice).run();
    CHECK(story == Simulation(same).run());
    CHECK(dice.bits() == same.bits());
  });
}

}  // namespace
}  // namespace millrace::testing
