#include <doctest/doctest.h>

#include <set>

#include "metastore/index_file.hpp"
#include "support/manual_clock.hpp"
#include "support/seeded_randomness.hpp"
#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using namespace metastore;

/// What the metastore should hold, kept in the plainest way.
struct Model {
  struct Partition {
    Position position;
    std::string token;
    Time touched;

    bool operator==(const Partition&) const = default;
  };

  struct Source {
    SourceType type = SourceType::push;
    std::map<std::string, Partition> partitions = {};

    [[nodiscard]] bool has_shards() const { return type == SourceType::push || type == SourceType::file_notifications; }
    bool operator==(const Source&) const = default;
  };

  static Model of(const IndexMetadata& index) {
    Model model;
    for (const auto& [id, stored] : index.sources) {
      Source& source = model.sources[id] = {stored.type};
      REQUIRE(index.shard_table.contains(id) == source.has_shards());
      for (const auto& [partition, position] : stored.checkpoint) {
        source.partitions[partition].position = position;
      }
    }
    for (const auto& [id, shards] : index.shard_table) {
      for (const auto& [partition, shard] : shards) {
        model.sources.at(id).partitions[partition] = {shard.checkpoint, shard.holder.token, shard.updated_at};
      }
    }
    for (const SplitMetadata& split : index.splits) {
      model.splits[split.id] = split.state;
    }
    return model;
  }

  std::map<std::string, Source> sources;  ///< None if the index does not exist.
  std::map<std::string, SplitState> splits;

  bool operator==(const Model&) const = default;
};

/// Makes a random change to the model, and gives the operation that should do the same and whether it should succeed.
class Mover {
 public:
  using Move = std::pair<Operation, bool>;

  Mover(Model& model, const IndexMetadata& index, SeededRandomness& dice, Time now)
      : model_(model), index_(index), dice_(dice), now_(now) {
    if (const auto found = model.sources.find(id_); found != model.sources.end()) {
      source_ = &found->second;
    }
  }

  Move any() {
    constexpr std::array moves{&Mover::index,   &Mover::add_source, &Mover::add_source, &Mover::drop_source,
                               &Mover::open,    &Mover::open,       &Mover::acquire,    &Mover::delete_shard,
                               &Mover::prune,   &Mover::stage,      &Mover::stage,      &Mover::publish,
                               &Mover::publish, &Mover::publish,    &Mover::publish,    &Mover::mark};
    return (this->*moves.at(model_.sources.empty() && dice_.below(2) == 0 ? 0 : dice_.below(moves.size())))();
  }

 private:
  [[nodiscard]] bool is_pull() const { return source_ != nullptr && source_->type != SourceType::push; }
  [[nodiscard]] bool has_shards() const { return source_ != nullptr && source_->has_shards(); }
  [[nodiscard]] bool has_partition() const { return source_ != nullptr && source_->partitions.contains(partition_); }

  Move index() {
    if (model_.sources.empty()) {
      model_.sources[std::string(push_source_id)] = {};
      return {CreateIndex{dice_.unique_id(), {.tag_fields = {"tag"}, .retention = {Duration(5), 6}}}, true};
    }
    const std::uint64_t choice = dice_.below(8);
    if (choice == 0) {
      model_ = {};
      return {DeleteIndex{}, true};
    }
    if (choice == 1) {
      model_.splits.clear();
      std::ranges::for_each(model_.sources, [](auto& entry) { entry.second.partitions.clear(); });
      return {ClearIndex{dice_.unique_id()}, true};
    }
    return {CreateIndex{dice_.unique_id()}, false};
  }

  Move add_source() {
    const auto type = static_cast<SourceType>(dice_.below(4));
    const bool works = !model_.sources.empty() && source_ == nullptr && type != SourceType::push;
    if (works) {
      model_.sources[id_] = {type};
    }
    return {AddSource{id_, type, R"({"a":"\n"})"}, works};
  }

  Move drop_source() {
    const bool works = is_pull();
    const bool reset = dice_.below(2) == 0;
    if (works && reset) {
      source_->partitions.clear();
    } else if (works) {
      model_.sources.erase(id_);
    }
    return {reset ? Operation(ResetSource{id_}) : DeleteSource{id_}, works};
  }

  Move open() {
    if (has_shards() && !has_partition()) {
      source_->partitions[partition_] = {{}, token_, now_};
    }
    return {OpenShards{id_, {partition_}, {"node", token_}}, has_shards()};
  }

  Move acquire() {
    const std::string from = pick({"t", "u"});
    if (has_shards() && has_partition() && source_->partitions[partition_].token == from) {
      source_->partitions[partition_] = {source_->partitions[partition_].position, token_, now_};
    }
    return {AcquireShards{id_, {{partition_, from}}, {"node", token_}}, has_shards()};
  }

  Move delete_shard() {
    const bool force = dice_.below(4) == 0;
    const bool works =
        is_pull() && has_shards() && (force || !has_partition() || source_->partitions[partition_].position.at_end);
    if (works) {
      source_->partitions.erase(partition_);
    }
    return {DeleteShards{id_, {partition_}, force}, works};
  }

  Move prune() {
    const Duration age = std::chrono::seconds(dice_.below(60));
    if (has_shards()) {
      const std::map<std::string, Model::Partition> before = source_->partitions;
      std::erase_if(source_->partitions, [&](const auto& entry) {
        const auto is_newer = [&](const auto& other) {
          return other.second.position.at_end && other.second.touched > entry.second.touched;
        };
        return entry.second.position.at_end &&
               (entry.second.touched + age <= now_ || std::ranges::any_of(before, is_newer));
      });
    }
    return {PruneShards{id_, age, 1}, has_shards()};
  }

  Move stage() {
    SplitMetadata split;
    split.id = split_;
    split.time_bounds = {{"at", {-1}, {INT64_MAX}}};
    split.tags = {{"tag", {"x", "\"y\""}}};
    return {StageSplits{{split}}, !model_.sources.empty() && model_.splits.emplace(split_, SplitState::staged).second};
  }

  Move publish() {
    const Model::Partition held = has_partition() ? source_->partitions[partition_] : Model::Partition();
    const Position from = dice_.below(8) == 0 ? Position{held.position.offset + 1} : held.position;
    const Position to{from.offset + 1, from.record + 2, dice_.below(3) == 0};
    const bool stale = dice_.below(8) == 0;
    const bool with_split = dice_.below(2) == 0;
    const bool is_staged = model_.splits.contains(split_) && model_.splits[split_] == SplitState::staged;
    const bool works = source_ != nullptr && !stale && from == held.position && !from.at_end &&
                       (!has_shards() || held.token == token_) && (!with_split || is_staged);
    if (works) {
      source_->partitions[partition_] = {to, held.token, has_shards() ? now_ : Time()};
    }
    if (works && with_split) {
      model_.splits[split_] = SplitState::published;
    }
    const std::uint64_t epoch = source_ == nullptr ? 0 : index_.find_source(id_)->epoch - (stale ? 1 : 0);
    return {PublishSplits{id_, epoch, token_, std::vector(with_split ? 1 : 0, split_), {{partition_, from, to}}},
            works};
  }

  Move mark() {
    if (dice_.below(2) == 0) {
      std::erase_if(model_.splits, [&](const auto& entry) {
        return entry.first == split_ && entry.second == SplitState::marked_for_deletion;
      });
      return {ForgetGarbage{{split_}, {}}, true};
    }
    if (model_.splits.contains(split_)) {
      model_.splits[split_] = SplitState::marked_for_deletion;
    }
    return {MarkSplits{{split_}}, !model_.sources.empty()};
  }

  std::string pick(const std::vector<std::string>& choices) { return choices[dice_.below(choices.size())]; }

  Model& model_;
  const IndexMetadata& index_;
  SeededRandomness& dice_;
  Time now_;
  std::string id_ = pick({std::string(push_source_id), "a", "b"});
  std::string partition_ = pick({"0", "s3://bucket/a \"b\"", "é"});
  std::string token_ = pick({"t", "u"});
  std::string split_ = pick({"s1", "s2", "s3", "s4"});
  Model::Source* source_ = nullptr;
};

TEST_CASE("random operations by two writers, on every type of source, survive a reload and agree with a model") {
  std::set<SourceType> published_to;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    TestStorage world;
    ManualClock clock;
    SeededRandomness dice(seed);
    std::array writers{IndexFile("logs", *world.storage, clock, dice), IndexFile("logs", *world.storage, clock, dice)};
    Model model;
    MetadataPointer latest = writers[0].metadata();
    for (int step = 0; step < 300; ++step) {
      CAPTURE(step);
      clock.advance(std::chrono::seconds(1));
      const auto [operation, should_work] = Mover(model, *latest, dice, clock.now()).any();
      IndexFile& writer = writers.at(dice.below(2));
      REQUIRE(writer.commit({operation}).has_value() == should_work);

      IndexFile reloaded("logs", *world.storage, clock, dice);
      REQUIRE(reloaded.load());
      latest = reloaded.metadata();
      REQUIRE(*latest == *writer.metadata());
      REQUIRE(Model::of(*latest) == model);
      if (const auto* publish = std::get_if<PublishSplits>(&operation); publish != nullptr && should_work) {
        published_to.insert(model.sources.at(publish->source_id).type);
      }
    }
  }
  CHECK(published_to.size() == 4);
}

TEST_CASE("a merge replaces its parents only if all are published, its own source's, and add up") {
  IndexMetadata index;
  const auto apply = [&](Operation operation) { return apply_change(index, {std::move(operation)}, {}); };
  const auto stage = [&](const std::string& id, const std::string& source_id, std::uint64_t documents) {
    SplitMetadata split;
    split.id = id;
    split.provenance.source_id = source_id;
    split.document_count = documents;
    REQUIRE(apply(StageSplits{{split}}));
  };
  REQUIRE(apply(CreateIndex{"first"}));
  stage("a1", "a", 1);
  stage("a2", "a", 1);
  stage("b1", "b", 1);
  REQUIRE(apply(PublishSplits{std::string(push_source_id), 0, {}, {"a1", "a2", "b1"}, {}}));
  stage("first", "a", 2);
  stage("second", "a", 2);
  stage("across", std::string(compacted_source_id), 3);
  CHECK(kind_of(apply(PublishMerge{"first", {"a1", "b1"}})) == ErrorKind::invalid_argument);
  CHECK(kind_of(apply(PublishMerge{"first", {"a1", "a1"}})) == ErrorKind::internal);
  CHECK(apply(PublishMerge{"first", {"a1", "a2"}}));
  CHECK(kind_of(apply(PublishMerge{"second", {"a1", "a2"}})) == ErrorKind::conflict);
  CHECK(apply(PublishMerge{"across", {"first", "b1"}}));
  CHECK(index.published_totals().documents == 3);
}

TEST_CASE("a change that was meant for an earlier incarnation is refused") {
  IndexMetadata index;
  REQUIRE(apply_change(index, {CreateIndex{"first"}}, {}));
  REQUIRE(apply_change(index, {ClearIndex{"second"}}, {}));
  const StageSplits stage{{SplitMetadata{}}};
  CHECK(kind_of(apply_change(index, {stage, "first"}, {})) == ErrorKind::not_found);
  CHECK(index.splits.empty());
  CHECK(apply_change(index, {stage, "second"}, {}));
}

}  // namespace
}  // namespace millrace::testing
