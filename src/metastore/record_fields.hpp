#pragma once

// The names under which the members of the metastore's records are stored.

#include <array>
#include <concepts>
#include <span>
#include <string_view>
#include <type_traits>

#include "metastore/index_json.hpp"

namespace millrace::metastore {

inline std::span<const std::string_view> names_of(DeleteTask::Language /*language*/) {
  static constexpr std::array<std::string_view, 2> names{"elastic", "quickwit"};
  return names;
}

inline std::span<const std::string_view> names_of(SourceType /*type*/) {
  static constexpr std::array<std::string_view, 4> names{"push", "file", "file_notifications", "kafka"};
  return names;
}

inline std::span<const std::string_view> names_of(SplitState /*state*/) {
  static constexpr std::array<std::string_view, 3> names{"staged", "published", "marked_for_deletion"};
  return names;
}

/// Calls `field(name, member)` for each member of a record. Writing and reading share it, so they cannot disagree.
template <class Record, class Field>
void for_each_field(Record& record, Field field) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::same_as<Type, IndexMetadata>) {
    field("revision", record.revision);
    field("recent_operations", record.recent_operations);
    field("incarnation", record.incarnation);
    field("created_at", record.created_at);
    field("settings", record.settings);
    field("aliases", record.aliases);
    field("sources", record.sources);
    field("shard_table", record.shard_table);
    field("splits", record.splits);
    field("delete_tasks", record.delete_tasks);
    field("retired_incarnations", record.retired_incarnations);
  } else if constexpr (std::same_as<Type, IndexSettings>) {
    field("mapping", record.mapping);
    field("timestamp_field", record.timestamp_field);
    field("tag_fields", record.tag_fields);
    field("partition_fields", record.partition_fields);
    field("max_partitions", record.max_partitions);
    field("publish_interval", record.publish_interval);
    field("split_documents", record.split_documents);
    field("maturation_period", record.maturation_period);
    field("merge", record.merge);
    field("retention", record.retention);
  } else if constexpr (std::same_as<Type, Alias>) {
    field("takes_writes", record.takes_writes);
  } else if constexpr (std::same_as<Type, DeleteTask>) {
    field("number", record.number);
    field("language", record.language);
    field("request", record.request);
    field("created_at", record.created_at);
    field("finished_at", record.finished_at);
    field("mapping", record.mapping);
    field("time_fields", record.time_fields);
  } else if constexpr (std::same_as<Type, Retention>) {
    field("period", record.period);
    field("max_bytes", record.max_bytes);
  } else if constexpr (std::same_as<Type, Source>) {
    field("type", record.type);
    field("config", record.config);
    field("enabled", record.enabled);
    field("epoch", record.epoch);
    field("checkpoint", record.checkpoint);
  } else if constexpr (std::same_as<Type, SplitMetadata>) {
    field("id", record.id);
    field("state", record.state);
    field("state_since", record.state_since);
    field("document_count", record.document_count);
    field("footer", record.footer);
    field("time_bounds", record.time_bounds);
    field("newest_time", record.newest_time);
    field("tags", record.tags);
    field("purged_up_to", record.purged_up_to);
    field("provenance", record.provenance);
  } else if constexpr (std::same_as<Type, Provenance>) {
    field("source_id", record.source_id);
    field("node_id", record.node_id);
    field("partition", record.partition);
    field("merge_count", record.merge_count);
    field("first_arrival", record.first_arrival);
    field("last_arrival", record.last_arrival);
  } else if constexpr (std::same_as<Type, SplitAnnotation>) {
    field("provenance", record.provenance);
    field("deltas", record.deltas);
    field("parents", record.parents);
  } else if constexpr (std::same_as<Type, RetiredIncarnation>) {
    field("since", record.since);
    field("push_shards", record.push_shards);
  } else if constexpr (std::same_as<Type, Shard>) {
    field("holder", record.holder);
    field("checkpoint", record.checkpoint);
    field("updated_at", record.updated_at);
  } else if constexpr (std::same_as<Type, Holder>) {
    field("node_id", record.node_id);
    field("token", record.token);
  } else if constexpr (std::same_as<Type, CheckpointDelta>) {
    field("partition", record.partition);
    field("from", record.from);
    field("to", record.to);
  } else if constexpr (std::same_as<Type, Position>) {
    field("offset", record.offset);
    field("record", record.record);
    field("at_end", record.at_end);
  } else if constexpr (std::same_as<Type, Lease>) {
    field("node_id", record.node_id);
    field("expires_at", record.expires_at);
    field("cluster", record.cluster);
    field("holds", record.holds);
  } else if constexpr (std::same_as<Type, ClusterContact>) {
    field("cluster_id", record.cluster_id);
    field("protocol", record.protocol);
    field("host", record.host);
    field("port", record.port);
  } else if constexpr (std::same_as<Type, ByteRange>) {
    field("offset", record.offset);
    field("size", record.size);
  } else {
    static_assert(std::same_as<Type, splitindex::TimeBounds>);
    field("field", record.field);
    field("min", record.min.nanoseconds);
    field("max", record.max.nanoseconds);
  }
}

}  // namespace millrace::metastore
