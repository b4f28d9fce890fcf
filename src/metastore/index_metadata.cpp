#include "metastore/index_metadata.hpp"

#include <stdexcept>

namespace millrace::metastore {
namespace {

template <class Map, class Key>
const typename Map::mapped_type* find_in(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

bool uses_shards(SourceType type) {
  switch (type) {
    case SourceType::push:
    case SourceType::file_notifications:
      return true;
    case SourceType::file:
    case SourceType::kafka:
      return false;
  }
  throw std::logic_error("not a source type");
}

PublishedTotals IndexMetadata::published_totals() const {
  PublishedTotals totals;
  for (const SplitMetadata& split : splits) {
    if (split.is_published()) {
      ++totals.splits;
      totals.documents += split.document_count;
      totals.bytes += split.size();
    }
  }
  return totals;
}

const Source* IndexMetadata::find_source(std::string_view source_id) const {
  return find_in(sources, source_id);
}

const Shard* IndexMetadata::find_shard(std::string_view source_id, const PartitionId& id) const {
  return find_in(shards_of(source_id), id);
}

const Shards& IndexMetadata::shards_of(std::string_view source_id) const {
  static const Shards none;
  const Shards* shards = find_in(shard_table, source_id);
  return shards != nullptr ? *shards : none;
}

Position IndexMetadata::position_of(std::string_view source_id, const PartitionId& id) const {
  if (const Shard* shard = find_shard(source_id, id)) {
    return shard->checkpoint;
  }
  const Source* source = find_source(source_id);
  const Position* position = source != nullptr ? find_in(source->checkpoint, id) : nullptr;
  return position != nullptr ? *position : Position{};
}

void align_shard_table(IndexMetadata& index) {
  std::erase_if(index.shard_table, [&](const auto& entry) { return !index.sources.contains(entry.first); });
  for (const auto& [source_id, source] : index.sources) {
    if (uses_shards(source.type)) {
      index.shard_table.try_emplace(source_id);
    }
  }
}

}  // namespace millrace::metastore
