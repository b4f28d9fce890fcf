#include "metastore/change.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "mapping/checks.hpp"
#include "metastore/deletion.hpp"
#include "metastore/layout.hpp"

namespace millrace::metastore {
namespace {

/// Each operation checks everything before it changes anything.
class Editor {
 public:
  Editor(IndexMetadata& index, Time now) : index_(index), now_(now) {}

  Result<> operator()(const Read& /*read*/) const { return {}; }

  Result<> operator()(const CreateIndex& create) {
    if (index_.exists()) {
      switch (create.if_exists) {
        case CreateIndex::IfExists::fail:
          return fail(ErrorKind::conflict, "the index exists already");
        case CreateIndex::IfExists::keep:
          return {};
        case CreateIndex::IfExists::update:
          return (*this)(UpdateIndex{create.settings});
        case CreateIndex::IfExists::replace:
          TRY((*this)(DeleteIndex{}));
      }
    }
    index_.incarnation = create.incarnation;
    index_.created_at = now_;
    index_.settings = create.settings;
    index_.aliases = create.aliases;
    index_.sources[std::string(push_source_id)].type = SourceType::push;
    align_shard_table(index_);
    return {};
  }

  Result<> operator()(const UpdateIndex& update) {
    TRY(check_exists());
    index_.settings = update.settings;
    return {};
  }

  Result<> operator()(const ExtendMapping& extend) {
    TRY(check_exists());
    index_.settings.mapping = TRY(mapping::extended(*index_.settings.mapping, *extend.more));
    return {};
  }

  Result<> operator()(const ChangeAliases& change) {
    TRY(check_exists());
    for (const std::string& name : change.removed) {
      index_.aliases.erase(name);
    }
    for (const auto& [name, alias] : change.added) {
      index_.aliases.insert_or_assign(name, alias);
    }
    return {};
  }

  Result<> operator()(const ClearIndex& clear) {
    TRY(retire_for(clear.incarnation));
    for (auto& [source_id, source] : index_.sources) {
      source.checkpoint.clear();
    }
    align_shard_table(index_);
    return {};
  }

  Result<> operator()(const DeleteIndex& /*deletion*/) {
    TRY(retire_for({}));
    index_.created_at = {};
    index_.settings = {};
    index_.aliases.clear();
    index_.sources.clear();
    return {};
  }

  Result<> operator()(const AddSource& add) {
    TRY(check_exists());
    TRY(check_source_id(add.source_id));
    if (add.type == SourceType::push) {
      return fail(ErrorKind::invalid_argument, "an index has only one push source");
    }
    const auto [source, is_new] = index_.sources.try_emplace(add.source_id);
    if (is_new) {
      source->second.type = add.type;
      align_shard_table(index_);
    } else if (!add.may_exist) {
      return fail(ErrorKind::conflict, "source [{}] exists already", add.source_id);
    }
    return (*this)(UpdateSource{add.source_id, add.type, add.config, add.enabled});
  }

  Result<> operator()(const UpdateSource& update) {
    Source& source = *TRY(pull_source(update.source_id));
    if (source.type != update.type) {
      return fail(ErrorKind::invalid_argument, "the type of source [{}] cannot change", update.source_id);
    }
    source.config = update.config;
    source.enabled = update.enabled;
    start_epoch(source);
    return {};
  }

  Result<> operator()(const ToggleSource& toggle) {
    Source& source = *TRY(pull_source(toggle.source_id));
    if (std::exchange(source.enabled, toggle.enabled) != toggle.enabled) {
      start_epoch(source);
    }
    return {};
  }

  Result<> operator()(const ResetSource& reset) {
    Source& source = *TRY(pull_source(reset.source_id));
    source.checkpoint.clear();
    start_epoch(source);
    index_.shard_table.erase(reset.source_id);
    align_shard_table(index_);
    return {};
  }

  Result<> operator()(const DeleteSource& deletion) {
    TRY(pull_source(deletion.source_id));
    index_.sources.erase(deletion.source_id);
    align_shard_table(index_);
    return {};
  }

  Result<> operator()(const OpenShards& open) {
    Shards& shards = *TRY(shards_of(open.source_id));
    for (const PartitionId& id : open.shards) {
      shards.try_emplace(id, Shard{open.holder, {}, now_});
    }
    return {};
  }

  Result<> operator()(const AcquireShards& acquire) {
    Shards& shards = *TRY(shards_of(acquire.source_id));
    for (const auto& [id, token] : acquire.tokens) {
      if (const auto found = shards.find(id); found != shards.end() && found->second.holder.token == token) {
        found->second.holder = acquire.holder;
        found->second.updated_at = now_;
      }
    }
    return {};
  }

  Result<> operator()(const CloseShard& close) {
    TRY(check_holder(close.source_id, close.shard, close.token));
    TRY(check_position(close.shard, index_.position_of(close.source_id, close.shard), close.end));
    TRY(shards_of(close.source_id))->erase(close.shard);
    return {};
  }

  Result<> operator()(const DeleteShards& deletion) {
    TRY(pull_source(deletion.source_id));
    Shards& shards = *TRY(shards_of(deletion.source_id));
    for (const PartitionId& id : deletion.shards) {
      if (!deletion.force && shards.contains(id) && !shards.at(id).checkpoint.at_end) {
        return fail(ErrorKind::conflict, "shard {} is not published to its end", id);
      }
    }
    for (const PartitionId& id : deletion.shards) {
      shards.erase(id);
    }
    return {};
  }

  Result<> operator()(const PruneShards& prune) {
    Shards& shards = *TRY(shards_of(prune.source_id));
    std::set<std::pair<Time, PartitionId>> finished;
    for (const auto& [id, shard] : shards) {
      if (shard.checkpoint.at_end) {
        finished.emplace(shard.updated_at, id);
      }
    }
    std::uint64_t left = finished.size();
    for (const auto& [updated_at, id] : finished) {
      if (now_ - updated_at >= prune.max_age.value_or(Duration::max()) || left > prune.max_count.value_or(left)) {
        left -= shards.erase(id);
      }
    }
    return {};
  }

  Result<> operator()(const StageSplits& stage) {
    TRY(check_exists());
    for (const SplitMetadata& split : stage.splits) {
      if (find_split(split.id) != index_.splits.end()) {
        return fail(ErrorKind::conflict, "split {} exists already", split.id);
      }
    }
    for (const SplitMetadata& split : stage.splits) {
      set_state(index_.splits.emplace_back(split), SplitState::staged);
    }
    return {};
  }

  Result<> operator()(const PublishSplits& publish) {
    Source& source = *TRY(source_named(publish.source_id));
    if (source.epoch != publish.epoch) {
      return fail(ErrorKind::conflict, "source [{}] has been changed", publish.source_id);
    }
    const std::set<SplitIterator> splits = TRY(splits_in_state(publish.split_ids, SplitState::staged));
    for (const auto& [id, position] : TRY(positions_after(publish, uses_shards(source.type)))) {
      if (uses_shards(source.type)) {
        Shard& shard = index_.shard_table.at(publish.source_id).at(id);
        shard.checkpoint = position;
        shard.updated_at = now_;
      } else {
        source.checkpoint[id] = position;
      }
    }
    for (const auto split : splits) {
      set_state(*split, SplitState::published);
      split->purged_up_to = index_.last_delete_task();
    }
    return {};
  }

  Result<> operator()(const PublishMerge& publish) {
    const auto merged = *TRY(splits_in_state({publish.split_id}, SplitState::staged)).begin();
    const std::set<SplitIterator> parents = TRY(splits_in_state(publish.parents, SplitState::published));
    const std::string& source_id = merged->provenance.source_id;
    std::uint64_t document_count = 0;
    std::uint64_t purged_up_to = index_.last_delete_task();
    for (const auto parent : parents) {
      if (source_id != compacted_source_id && parent->provenance.source_id != source_id) {
        return fail(ErrorKind::invalid_argument, "split {} does not belong to source [{}]", parent->id, source_id);
      }
      document_count += parent->document_count;
      purged_up_to = std::min(purged_up_to, parent->purged_up_to);
    }
    const bool is_purge = merged->purged_up_to > purged_up_to && merged->document_count < document_count;
    if (parents.empty() || (merged->document_count != document_count && !is_purge)) {
      return fail(ErrorKind::internal, "split {} has {} documents in place of {}", merged->id, merged->document_count,
                  document_count);
    }
    for (const auto parent : parents) {
      set_state(*parent, SplitState::marked_for_deletion);
    }
    set_state(*merged, SplitState::published);
    merged->purged_up_to = std::max(merged->purged_up_to, purged_up_to);
    std::iter_swap(merged, *parents.begin());
    return {};
  }

  Result<> operator()(const MarkSplits& mark) {
    TRY(check_exists());
    if (mark.if_settings && mark.if_settings != index_.settings) {
      return fail(ErrorKind::conflict, "the settings of the index have changed");
    }
    const std::set<std::string_view> ids(mark.split_ids.begin(), mark.split_ids.end());
    for (SplitMetadata& split : index_.splits) {
      if (split.state != SplitState::marked_for_deletion && ids.contains(split.id)) {
        set_state(split, SplitState::marked_for_deletion);
      }
    }
    return {};
  }

  Result<> operator()(const AbandonSplits& abandon) {
    for (SplitMetadata& split : index_.splits) {
      if (split.state == SplitState::staged && split.state_since <= abandon.staged_by) {
        set_state(split, SplitState::marked_for_deletion);
      }
    }
    return {};
  }

  Result<> operator()(const ForgetGarbage& forget) {
    const std::set<std::string_view> ids(forget.split_ids.begin(), forget.split_ids.end());
    std::erase_if(index_.splits, [&](const SplitMetadata& split) {
      return split.state == SplitState::marked_for_deletion && ids.contains(split.id);
    });
    for (const std::string& incarnation : forget.incarnations) {
      index_.retired_incarnations.erase(incarnation);
    }
    return {};
  }

  Result<> operator()(const AddDeleteTask& add) {
    TRY(check_exists());
    const auto is_pending = [](const DeleteTask& task) { return !task.finished_at; };
    if (std::cmp_greater_equal(std::ranges::count_if(index_.delete_tasks, is_pending), max_pending_delete_tasks)) {
      return fail(ErrorKind::unavailable, "the index has {} unfinished delete tasks", max_pending_delete_tasks);
    }
    DeleteTask task = add.task;
    task.number = index_.last_delete_task() + 1;
    task.mapping = index_.settings.mapping;
    task.time_fields = index_.settings.time_fields();
    TRY(query_of(task, {}));
    index_.delete_tasks.push_back(std::move(task));
    return {};
  }

  Result<> operator()(const RecordPurge& purge) {
    TRY((*this)(MarkSplits{purge.emptied}));
    const std::set<std::string_view> ids(purge.untouched.begin(), purge.untouched.end());
    for (SplitMetadata& split : index_.splits) {
      split.purged_up_to = std::max(split.purged_up_to, ids.contains(split.id) ? purge.task : 0);
    }
    return {};
  }

 private:
  using SplitIterator = std::vector<SplitMetadata>::iterator;

  [[nodiscard]] Result<> check_exists() const {
    return index_.exists() ? Result<>() : fail(ErrorKind::not_found, "the index does not exist");
  }

  Result<> retire_for(const std::string& incarnation) {
    TRY(check_exists());
    index_.retired_incarnations[std::exchange(index_.incarnation, incarnation)] = {now_,
                                                                                   index_.shards_of(push_source_id)};
    index_.shard_table.clear();
    index_.splits.clear();
    index_.delete_tasks.clear();
    return {};
  }

  /// No revision is stored twice, so no pipeline has had this epoch.
  void start_epoch(Source& source) const { source.epoch = index_.revision + 1; }

  Result<Source*> source_named(const std::string& source_id) {
    TRY(check_exists());
    const auto source = index_.sources.find(source_id);
    if (source == index_.sources.end()) {
      return fail(ErrorKind::not_found, "no such source [{}]", source_id);
    }
    return &source->second;
  }

  Result<Source*> pull_source(const std::string& source_id) {
    if (source_id == push_source_id) {
      return fail(ErrorKind::invalid_argument, "source [{}] is built in and cannot be changed", source_id);
    }
    return source_named(source_id);
  }

  Result<Shards*> shards_of(const std::string& source_id) {
    const auto entry = index_.shard_table.find(source_id);
    if (entry == index_.shard_table.end()) {
      return fail(ErrorKind::not_found, "source [{}] is not in the shard table", source_id);
    }
    return &entry->second;
  }

  [[nodiscard]] Result<> check_holder(const std::string& source_id, const PartitionId& id,
                                      const std::string& token) const {
    const Shard* shard = index_.find_shard(source_id, id);
    if (shard == nullptr || shard->holder.token != token) {
      return fail(ErrorKind::conflict, "shard {} has been taken over", id);
    }
    return {};
  }

  static Result<> check_position(const PartitionId& id, Position published, Position expected) {
    if (published != expected) {
      return fail(ErrorKind::conflict, "{} is published up to {}{}, not {}", id, published.offset,
                  published.at_end ? ", its end" : "", expected.offset);
    }
    return {};
  }

  [[nodiscard]] Result<Checkpoint> positions_after(const PublishSplits& publish, bool in_shards) const {
    Checkpoint moved;
    for (const auto& [id, from, to] : publish.deltas) {
      if (in_shards) {
        TRY(check_holder(publish.source_id, id, publish.token));
      }
      Position& position = moved.try_emplace(id, index_.position_of(publish.source_id, id)).first->second;
      TRY(check_position(id, position, from));
      if (to <= from || from.at_end) {
        return fail(ErrorKind::invalid_argument, "the checkpoint of {} must move forward", id);
      }
      position = to;
    }
    return moved;
  }

  SplitIterator find_split(const std::string& id) { return std::ranges::find(index_.splits, id, &SplitMetadata::id); }

  Result<std::set<SplitIterator>> splits_in_state(const std::vector<std::string>& ids, SplitState state) {
    std::set<SplitIterator> splits;
    for (const std::string& id : ids) {
      const auto split = find_split(id);
      if (split == index_.splits.end() || split->state != state) {
        return fail(ErrorKind::conflict, "split {} is not {}", id,
                    state == SplitState::staged ? "staged" : "published");
      }
      splits.insert(split);
    }
    return splits;
  }

  void set_state(SplitMetadata& split, SplitState state) const {
    split.state = state;
    split.state_since = now_;
  }

  IndexMetadata& index_;
  Time now_;
};

}  // namespace

Result<> apply_change(IndexMetadata& index, const Change& change, Time now) {
  if (!change.incarnation.empty() && change.incarnation != index.incarnation) {
    return fail(ErrorKind::not_found, "the index has been deleted or cleared");
  }
  TRY(std::visit(Editor(index, now), change.operation));
  finish_delete_tasks(index, now);
  return {};
}

}  // namespace millrace::metastore
