#include "metastore/index_metadata.hpp"

#include <algorithm>
#include <stdexcept>

namespace millrace::metastore {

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

const Shard* IndexMetadata::find_shard(std::string_view source_id, ShardId id) const {
  const auto entry = shard_table.find(source_id);
  if (entry == shard_table.end()) {
    return nullptr;
  }
  const auto shard = entry->second.find(id);
  return shard == entry->second.end() ? nullptr : &shard->second;
}

bool IndexMetadata::has_shards() const {
  return std::ranges::any_of(shard_table, [](const auto& entry) { return !entry.second.empty(); });
}

void align_shard_table(IndexMetadata& index) {
  std::erase_if(index.shard_table, [&](const auto& entry) { return !index.sources.contains(entry.first); });
  for (const auto& [source_id, type] : index.sources) {
    if (uses_shards(type)) {
      index.shard_table.try_emplace(source_id);
    }
  }
}

}  // namespace millrace::metastore
