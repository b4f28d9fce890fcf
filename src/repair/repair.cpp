#include "repair/repair.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "ingest/shard_log.hpp"
#include "metastore/index_file.hpp"
#include "metastore/spare.hpp"
#include "repair/rebuild.hpp"
#include "repair/verify.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::repair {
namespace {

using metastore::IndexLocation;

/// Gives the version that was copied, or nothing if the file is missing.
Result<std::optional<storage::Version>> keep_copy(const Job& job, const std::string& key) {
  const Result<storage::VersionedBytes> stored = job.storage.get(key);
  if (!stored && stored.error().kind == ErrorKind::not_found) {
    return std::nullopt;
  }
  TRY(job.storage.put(key + ".damaged", TRY(stored).bytes));
  job.report(fmt::format("kept a copy as {}.damaged", key));
  return stored->version;
}

std::unexpected<Error> refuse_to_drop(const std::vector<std::string>& faults) {
  return fail(ErrorKind::damaged, "{}. Restore what is damaged, or give up its documents with --drop-damaged",
              fmt::join(faults, "; "));
}

Result<> replace_index_file(const Job& job) {
  const std::string key = metastore::index_file_key(job.index);
  const std::optional<storage::Version> version = TRY(keep_copy(job, key));
  const Rebuilt rebuilt = TRY(rebuild(job));
  std::vector<std::string> faults;
  for (const auto& [split_key, fault] : rebuilt.left_out) {
    faults.push_back(fault);
    if (job.may_drop_damaged) {
      TRY(keep_copy(job, split_key));
      job.report(fmt::format("dropped {}", split_key));
    }
  }
  if (!faults.empty() && !job.may_drop_damaged) {
    return refuse_to_drop(faults);
  }
  const auto metadata = std::make_shared<const metastore::IndexMetadata>(rebuilt.metadata);
  TRY(job.storage.put_if(key, metastore::IndexJsonWriter().write(metadata), version));
  const metastore::PublishedTotals totals = metadata->published_totals();
  job.report(fmt::format("rebuilt {} with {} documents in {} splits", key, totals.documents, totals.splits));
  if (!rebuilt.had_spare) {
    job.report(
        "there was no sound spare.json, so the mapping, settings, aliases, sources and unfinished deletes are lost");
  }
  return {};
}

/// Puts a segment with no documents in the place of one that is damaged, so that a replay gets past it.
Result<> bridge(const Job& job, const IndexLocation& location, const DamagedSegment& damaged) {
  ingest::Segment stand_in{0, damaged.position, job.clock.now(), {splitindex::BatchBuilder().finish()}};
  std::from_chars(damaged.shard.data(), damaged.shard.data() + damaged.shard.size(), stand_in.origin, 16);
  const std::array compressed{TRY(ingest::compress_batch(stand_in.batches.front()))};
  if (damaged.key) {
    TRY(keep_copy(job, *damaged.key));
    TRY(job.storage.put(*damaged.key, ingest::encode_segment(stand_in, compressed)));
  } else {
    TRY(ingest::ShardLog(job.storage, location).append(stand_in, compressed));
  }
  job.report(fmt::format("dropped segment {} of shard {}", damaged.position.offset, damaged.shard));
  return {};
}

Result<> drop(const Job& job, const IndexLocation& location, const DamagedSplit& damaged) {
  TRY(keep_copy(job, location.split_key(damaged.id)));
  metastore::IndexFile file(job.index, job.storage, job.clock, job.randomness);
  TRY(file.commit({metastore::MarkSplits{{damaged.id}}, location.incarnation}));
  job.report(fmt::format("dropped {} and its {} documents", location.split_key(damaged.id), damaged.document_count));
  return {};
}

}  // namespace

Result<> repair(const Job& job) {
  Result<Findings> verified = verify(job.storage, job.index);
  if (!verified && verified.error().kind == ErrorKind::damaged) {
    TRY(replace_index_file(job));
    verified = verify(job.storage, job.index);
  }
  const Findings findings = TRY(std::move(verified));
  if (!findings.faults().empty() && !job.may_drop_damaged) {
    return refuse_to_drop(findings.faults());
  }
  const IndexLocation location{job.index, findings.metadata.incarnation};
  for (const DamagedSegment& segment : findings.segments) {
    TRY(bridge(job, location, segment));
  }
  for (const DamagedSplit& split : findings.splits) {
    TRY(drop(job, location, split));
  }
  return metastore::renew_spare(job.storage, job.index, findings.metadata);
}

}  // namespace millrace::repair
