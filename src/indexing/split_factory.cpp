#include "indexing/split_factory.hpp"

#include <algorithm>
#include <map>

#include "base/overloaded.hpp"
#include "indexing/split_survey.hpp"
#include "indexing/stored_split.hpp"
#include "ingest/partitioning.hpp"
#include "metastore/index_json.hpp"
#include "splitindex/writer/split_writer.hpp"
#include "storage/scratch_file.hpp"

namespace millrace::indexing {
namespace {

using metastore::CheckpointDelta;
using metastore::Provenance;
using metastore::SplitMetadata;
using splitindex::ByteSink;
using splitindex::Split;

/// How many deltas a merged split keeps in its footer.
constexpr std::size_t inherited_deltas = 64;

/// A split to be written: from batches, or else from other splits.
class Draft {
 public:
  Draft(const SplitFactory& factory, std::uint64_t partition) : factory_(factory) {
    metadata_.provenance = {factory.source_id, factory.node_id, partition};
  }

  void add(splitindex::NumberedBatch batch, Time arrival) {
    widen_arrival(arrival, arrival);
    batches_.push_back(std::move(batch));
  }

  void add(const SplitMetadata& part, std::shared_ptr<const Split> split) {
    Provenance& provenance = metadata_.provenance;
    widen_arrival(part.provenance.first_arrival, part.provenance.last_arrival);
    provenance.merge_count =
        std::max(provenance.merge_count, part.provenance.merge_count + (part.is_published() ? 1 : 0));
    metadata_.newest_time = splits_.empty() ? part.newest_time : std::max(metadata_.newest_time, part.newest_time);
    metadata_.tags = splits_.empty() ? part.tags : metastore::join_tags(metadata_.tags, part.tags);
    splits_.push_back(std::move(split));
  }

  Result<RunPart> write_in_memory(const std::vector<CheckpointDelta>& deltas) {
    const auto bytes = std::make_shared<std::string>();
    TRY(write({metadata_.provenance, deltas}, [&](std::string_view piece) {
      bytes->append(piece);
      return Result<>();
    }));
    bytes->shrink_to_fit();
    const std::string name = fmt::format("{} run {}", factory_.location.index, metadata_.id);
    auto split = TRY(Split::open(name, bytes, factory_.page_cache));
    if (splits_.empty()) {
      TRY(survey(split, factory_.settings, metadata_));
    }
    return RunPart{metadata_, bytes, std::move(split)};
  }

  Result<PackagedSplit> write_to_scratch(const std::vector<CheckpointDelta>& deltas,
                                         const std::vector<std::string>& parents) {
    auto file = TRY(storage::ScratchFile::create(factory_.scratch_folder + '/' + factory_.randomness.unique_id()));
    TRY(write({metadata_.provenance, deltas, parents}, [&](std::string_view piece) { return file->append(piece); }));
    return PackagedSplit{metadata_, std::move(file)};
  }

 private:
  void widen_arrival(Time first, Time last) {
    Provenance& provenance = metadata_.provenance;
    provenance.first_arrival = std::min(provenance.first_arrival, first);
    provenance.last_arrival = std::max(provenance.last_arrival, last);
  }

  Result<> write(const metastore::SplitAnnotation& annotation, const ByteSink& sink) {
    const splitindex::WriteOptions options{to_json(annotation), factory_.settings.time_fields(), factory_.stop,
                                           factory_.left_out};
    splitindex::SplitSummary summary = TRY(splits_.empty() ? splitindex::write_split(batches_, options, sink)
                                                           : splitindex::merge_splits(splits_, options, sink));
    metadata_.id = factory_.randomness.unique_id();
    metadata_.document_count = summary.document_count;
    metadata_.footer = summary.footer;
    metadata_.time_bounds = std::move(summary.time_bounds);
    return {};
  }

  const SplitFactory& factory_;
  SplitMetadata metadata_;
  std::vector<splitindex::NumberedBatch> batches_;
  std::vector<std::shared_ptr<const Split>> splits_;
};

/// The parts of several runs, by partition.
struct Gathered {
  explicit Gathered(std::span<const Run> runs) {
    for (const Run& run : runs) {
      append_deltas(deltas, run.deltas);
      for (const RunPart& part : run.parts) {
        parts[part.metadata.provenance.partition].push_back(&part);
      }
    }
  }

  std::vector<CheckpointDelta> deltas;
  std::map<std::uint64_t, std::vector<const RunPart*>> parts;
};

/// Opens the parts anew, so that merging them does not fill the page cache.
Result<Draft> draft_of(const SplitFactory& factory, std::span<const RunPart* const> parts) {
  Draft draft(factory, parts.front()->metadata.provenance.partition);
  for (const RunPart* part : parts) {
    draft.add(part->metadata, TRY(Split::open(part->split->name(), part->bytes, nullptr)));
  }
  return draft;
}

}  // namespace

std::uint64_t Run::size() const {
  std::uint64_t bytes = 0;
  for (const RunPart& part : parts) {
    bytes += part.metadata.size();
  }
  return bytes;
}

Result<Run> SplitFactory::seal(std::span<const ingest::SourceBatch> batches) const {
  Run run;
  std::map<std::uint64_t, Draft> drafts;
  for (const ingest::SourceBatch& batch : batches) {
    append_deltas(run.deltas, batch.deltas);
    splitindex::DocumentId id = batch.first_id.value();
    for (splitindex::DocumentBatch documents : batch.documents) {
      if (source_id != metastore::push_source_id) {  // Only the push source has told anyone the ids.
        ingest::sort_by_partition(documents, settings);
      }
      for (const auto& [partition, part] : ingest::cut_by_partition(documents, settings)) {
        if (part.document_count() > 0) {
          drafts.try_emplace(partition, *this, partition).first->second.add({part, id}, batch.arrival.value());
          id.sequence += part.document_count();
        }
      }
    }
  }
  for (auto& [partition, draft] : drafts) {
    run.parts.push_back(TRY(draft.write_in_memory(run.deltas)));
  }
  return run;
}

Result<Run> SplitFactory::join(std::span<const Run> runs) const {
  const Gathered gathered(runs);
  Run run{gathered.deltas};
  for (const auto& [partition, parts] : gathered.parts) {
    run.parts.push_back(parts.size() == 1 ? *parts.front()
                                          : TRY(TRY(draft_of(*this, parts)).write_in_memory(run.deltas)));
  }
  return run;
}

Result<Package> SplitFactory::package(std::span<const Run> runs) const {
  const Gathered gathered(runs);
  Package package{{}, gathered.deltas};
  for (const auto& [partition, parts] : gathered.parts) {
    // A repair tells the splits of one package by their deltas.
    const bool is_ready = parts.size() == 1 &&
                          TRY(metastore::parse_annotation(parts.front()->split->annotation())).deltas == package.deltas;
    package.files.push_back(is_ready ? PackagedSplit{parts.front()->metadata, parts.front()->bytes}
                                     : TRY(TRY(draft_of(*this, parts)).write_to_scratch(package.deltas, {})));
  }
  return package;
}

Result<Package> SplitFactory::merge(std::span<const SplitMetadata> parents) const {
  Draft draft(*this, parents.front().provenance.partition);
  Package package;
  std::vector<CheckpointDelta> deltas;
  for (SplitMetadata parent : parents) {
    auto split = TRY(open_stored(storage, location.split_key(parent.id), parent.footer));
    if (!std::holds_alternative<splitindex::MatchNone>(left_out.node)) {
      parent.tags = TRY(find_tags(split, settings, left_out));
    }
    if (parent.provenance.source_id == source_id) {
      append_deltas(deltas, TRY(metastore::parse_annotation(split->annotation())).deltas);
    }
    draft.add(parent, std::move(split));
    package.parents.push_back(parent.id);
  }
  deltas.erase(deltas.begin(), deltas.end() - std::min(deltas.size(), inherited_deltas));
  package.files.push_back(TRY(draft.write_to_scratch(deltas, package.parents)));
  return package;
}

Result<std::uint64_t> SplitFactory::count(const SplitMetadata& split, splitindex::Query query) const {
  return count_matches(TRY(open_stored(storage, location.split_key(split.id), split.footer)), std::move(query));
}

Result<> SplitFactory::upload(const Package& package) const {
  for (const PackagedSplit& file : package.files) {
    const std::string key = location.split_key(file.metadata.id);
    const auto put_bytes = [&](const std::shared_ptr<const std::string>& bytes) { return storage.put(key, *bytes); };
    const auto put_file = [&](const std::shared_ptr<const storage::ScratchFile>& scratch) {
      return storage.put_file(key, *scratch);
    };
    TRY(std::visit(Overloaded{put_bytes, put_file}, file.contents));
  }
  return {};
}

}  // namespace millrace::indexing
