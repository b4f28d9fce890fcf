#include "indexing/split_factory.hpp"

#include <algorithm>
#include <vector>

#include "base/overloaded.hpp"
#include "metastore/index_json.hpp"
#include "splitindex/writer/split_writer.hpp"
#include "storage/scratch_file.hpp"

namespace millrace::indexing {
namespace {

using metastore::Provenance;
using metastore::SplitAnnotation;
using metastore::SplitMetadata;
using splitindex::ByteSink;
using splitindex::Split;

/// How many deltas a merged split keeps in its footer.
constexpr std::size_t inherited_deltas = 64;

/// Writes a split's bytes to a sink.
using Recipe = std::function<Result<splitindex::SplitSummary>(const splitindex::WriteOptions&, const ByteSink&)>;

/// Lets a merge read a stored split, on a thread that may wait.
class WaitingFile final : public splitindex::SplitFile {
 public:
  explicit WaitingFile(std::shared_ptr<const storage::Object> object) : object_(std::move(object)) {}

  Result<bool> try_read(ByteRange range, char* into) const override {
    TRY(object_->read(range, into));
    return true;
  }

 private:
  std::shared_ptr<const storage::Object> object_;
};

void widen_arrival(Provenance& provenance, Time first, Time last) {
  provenance.first_arrival = std::min(provenance.first_arrival, first);
  provenance.last_arrival = std::max(provenance.last_arrival, last);
}

/// The inputs of a merge, and where their documents came from.
struct Inputs {
  explicit Inputs(const SplitFactory& factory) : annotation{{factory.source_id, factory.node_id}} {}

  void add(const Provenance& part, std::span<const metastore::CheckpointDelta> deltas) {
    widen_arrival(annotation.provenance, part.first_arrival, part.last_arrival);
    append_deltas(annotation.deltas, deltas);
  }

  [[nodiscard]] Recipe recipe() const { return std::bind_front(splitindex::merge_splits, std::span(splits)); }

  SplitAnnotation annotation;
  std::vector<std::shared_ptr<const Split>> splits;
};

/// Opens the runs anew, so that merging them does not fill the page cache.
Result<Inputs> open_runs(const SplitFactory& factory, std::span<const Run> runs) {
  Inputs inputs(factory);
  for (const Run& run : runs) {
    inputs.add(run.metadata.provenance, run.deltas);
    if (run.split) {
      inputs.splits.push_back(TRY(Split::open(run.split->name(), run.bytes, nullptr)));
    }
  }
  return inputs;
}

Result<std::shared_ptr<const Split>> open_stored(storage::Storage& storage, const std::string& key, ByteRange footer) {
  const std::shared_ptr<const storage::Object> object = storage.open(key);
  Result<std::string> bytes = object->read_bytes(footer);
  if (!bytes) {
    return bytes.error().kind == ErrorKind::not_found ? fail(ErrorKind::damaged, "{} is missing", key)
                                                      : fail(bytes.error());
  }
  return Split::open(key, std::move(*bytes), std::make_shared<WaitingFile>(object), nullptr);
}

Result<SplitMetadata> write(const SplitFactory& factory, const SplitAnnotation& annotation, const Recipe& recipe,
                            const ByteSink& sink) {
  splitindex::SplitSummary summary =
      TRY(recipe({to_json(annotation), factory.settings.time_fields(), factory.stop}, sink));
  SplitMetadata metadata;
  metadata.id = factory.randomness.unique_id();
  metadata.provenance = annotation.provenance;
  metadata.document_count = summary.document_count;
  metadata.footer = summary.footer;
  metadata.time_bounds = std::move(summary.time_bounds);
  metadata.last_undated_arrival = annotation.provenance.last_arrival;
  return metadata;
}

Result<Run> write_in_memory(const SplitFactory& factory, const SplitAnnotation& annotation, const Recipe& recipe) {
  const auto bytes = std::make_shared<std::string>();
  SplitMetadata metadata = TRY(write(factory, annotation, recipe, [&](std::string_view piece) {
    bytes->append(piece);
    return Result<>();
  }));
  bytes->shrink_to_fit();
  auto split =
      TRY(Split::open(fmt::format("{} run {}", factory.location.index, metadata.id), bytes, factory.page_cache));
  return Run{std::move(metadata), annotation.deltas, bytes, std::move(split)};
}

Result<PackagedSplit> write_to_scratch(const SplitFactory& factory, const Inputs& inputs) {
  const auto file = TRY(storage::ScratchFile::create(factory.scratch_folder + '/' + factory.randomness.unique_id()));
  const ByteSink sink = [&](std::string_view piece) { return file->append(piece); };
  SplitMetadata metadata = TRY(write(factory, inputs.annotation, inputs.recipe(), sink));
  return PackagedSplit{std::move(metadata), file};
}

}  // namespace

metastore::FreshRun Run::for_catalog() const {
  return {split, metadata.time_bounds, metadata.size(), deltas};
}

Result<Run> SplitFactory::seal(std::span<const ingest::SourceBatch> batches) const {
  SplitAnnotation annotation{{source_id, node_id}};
  std::vector<splitindex::NumberedBatch> numbered;
  for (const ingest::SourceBatch& batch : batches) {
    append_deltas(annotation.deltas, batch.deltas);
    splitindex::DocumentId id = batch.first_id.value();
    for (const splitindex::DocumentBatch& documents : batch.documents) {
      if (documents.document_count() > 0) {
        widen_arrival(annotation.provenance, batch.arrival.value(), batch.arrival.value());
        numbered.push_back({documents, id});
        id.sequence += documents.document_count();
      }
    }
  }
  if (numbered.empty()) {
    return Run{{}, annotation.deltas};
  }
  return write_in_memory(*this, annotation, std::bind_front(splitindex::write_split, std::span(numbered)));
}

Result<Run> SplitFactory::join(std::span<const Run> runs) const {
  const Inputs inputs = TRY(open_runs(*this, runs));
  if (inputs.splits.empty()) {
    return Run{{}, inputs.annotation.deltas};
  }
  return write_in_memory(*this, inputs.annotation, inputs.recipe());
}

Result<Package> SplitFactory::package(std::span<const Run> runs) const {
  const Inputs inputs = TRY(open_runs(*this, runs));
  Package package{{}, inputs.annotation.deltas};
  if (inputs.splits.empty()) {
    return package;
  }
  package.files.push_back(runs.size() == 1 ? PackagedSplit{runs.front().metadata, runs.front().bytes}
                                           : TRY(write_to_scratch(*this, inputs)));
  return package;
}

Result<Package> SplitFactory::merge(std::span<const SplitMetadata> parents) const {
  Inputs inputs(*this);
  SplitAnnotation& annotation = inputs.annotation;
  for (const SplitMetadata& parent : parents) {
    const auto split = TRY(open_stored(storage, location.split_key(parent.id), parent.footer));
    const bool same_source = parent.provenance.source_id == source_id;
    inputs.add(parent.provenance, same_source ? TRY(metastore::parse_annotation(split->annotation())).deltas
                                              : std::vector<metastore::CheckpointDelta>());
    inputs.splits.push_back(split);
    annotation.parents.push_back(parent.id);
    annotation.provenance.partition = parent.provenance.partition;
    annotation.provenance.merge_count = std::max(annotation.provenance.merge_count, parent.provenance.merge_count + 1);
  }
  std::vector<metastore::CheckpointDelta>& deltas = annotation.deltas;
  deltas.erase(deltas.begin(), deltas.end() - std::min(deltas.size(), inherited_deltas));
  PackagedSplit file = TRY(write_to_scratch(*this, inputs));
  return Package{{std::move(file)}, {}, annotation.parents};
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
