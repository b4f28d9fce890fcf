#include "repair/remains.hpp"

#include <algorithm>
#include <filesystem>

#include "indexing/garbage.hpp"
#include "indexing/stored_split.hpp"
#include "ingest/shard_log.hpp"
#include "metastore/index_json.hpp"
#include "splitindex/file/inspection.hpp"

namespace millrace::repair {
namespace {

Result<FoundSplit> read_split(storage::Storage& storage, const storage::ListedObject& file, const std::string& id) {
  FoundSplit found;
  found.metadata.id = id;
  found.metadata.footer = TRY(indexing::find_footer(storage, file));
  const auto split = TRY(indexing::open_stored(storage, file.key, found.metadata.footer));
  found.annotation = TRY(metastore::parse_annotation(split->annotation()));
  found.metadata.provenance = found.annotation.provenance;
  found.metadata.document_count = split->document_count();
  found.ids = splitindex::id_ranges(*split);
  return found;
}

Result<> add_split(storage::Storage& storage, const storage::ListedObject& file, Remains& remains) {
  const std::string id = std::filesystem::path(file.key).stem();
  if (Result<FoundSplit> split = read_split(storage, file, id)) {
    remains.last_arrival = std::max(remains.last_arrival, split->metadata.provenance.last_arrival);
    remains.splits.push_back(std::move(*split));
  } else if (split.error().kind == ErrorKind::damaged) {
    remains.unreadable_splits[id] = split.error().message;
  } else {
    return fail(split.error());
  }
  return {};
}

Result<> add_segment(storage::Storage& storage, const std::string& key, const ingest::SegmentName& name,
                     Remains& remains) {
  FoundShard& shard = remains.shards[name.shard];
  const Result<ingest::Segment> segment = ingest::decode_segment(TRY(storage.get(key)).bytes);
  if (!segment && segment.error().kind != ErrorKind::damaged) {
    return fail(segment.error().kind, "cannot read {}: {}", key, segment.error().message);
  }
  if (!segment) {
    shard.segments[name.number] = std::nullopt;
  } else if (segment->batches.empty()) {
    shard.seal = name.number;
  } else {
    shard.segments[name.number] = {{segment->origin, segment->position.record},
                                   {segment->origin, segment->end().record}};
    remains.last_arrival = std::max(remains.last_arrival, segment->arrival);
  }
  return {};
}

}  // namespace

bool Remains::holds_documents() const {
  return !splits.empty() || !unreadable_splits.empty() ||
         std::ranges::any_of(shards, [](const auto& shard) { return !shard.second.segments.empty(); });
}

Result<std::map<std::string, Remains>> find_remains(storage::Storage& storage, const std::string& index) {
  std::map<std::string, Remains> found;
  for (const storage::ListedObject& file : TRY(indexing::list_index_files(storage, index))) {
    const std::optional<std::string> incarnation = indexing::incarnation_of(index, file.key);
    if (!incarnation) {
      continue;
    }
    const std::optional<ingest::SegmentName> name = ingest::parse_segment_key(file.key);
    TRY(name ? add_segment(storage, file.key, *name, found[*incarnation])
             : add_split(storage, file, found[*incarnation]));
  }
  return found;
}

}  // namespace millrace::repair
