#include "metastore/index_file.hpp"

#include <algorithm>
#include <utility>

#include "metastore/layout.hpp"

namespace millrace::metastore {
namespace {

constexpr std::size_t remembered_operations = 32;
constexpr int max_attempts = 16;

bool is_plain_read(const Change& change) {
  return std::holds_alternative<Read>(change.operation) && change.incarnation.empty();
}

void stamp(IndexMetadata& index, const std::string& operation_id) {
  ++index.revision;
  index.recent_operations.push_back(operation_id);
  if (index.recent_operations.size() > remembered_operations) {
    index.recent_operations.erase(index.recent_operations.begin());
  }
}

}  // namespace

IndexFile::IndexFile(std::string_view index, storage::Storage& storage, const Clock& clock, Randomness& randomness)
    : key_(index_file_key(index)), storage_(storage), clock_(clock), randomness_(randomness) {}

Result<> IndexFile::load() {
  Result<storage::VersionedBytes> stored = storage_.get(key_);
  if (!stored && stored.error().kind == ErrorKind::not_found) {
    // Deleting an index leaves a tombstone, so a file that was there has been lost.
    return version_ ? fail(ErrorKind::damaged, "{} has gone", key_) : Result<>();
  }
  if (!stored) {
    return fail(stored.error());
  }
  if (stored->version == version_) {
    return {};
  }
  Result<IndexMetadata> parsed = parse_index_json(stored->bytes);
  if (!parsed) {
    return fail(parsed.error().kind, "cannot read {}: {}", key_, parsed.error().message);
  }
  metadata_ = std::make_shared<const IndexMetadata>(std::move(*parsed));
  version_ = std::move(stored->version);
  return {};
}

Result<> IndexFile::write(IndexMetadata next) {
  auto written = std::make_shared<const IndexMetadata>(std::move(next));
  version_ = TRY(storage_.put_if(key_, writer_.write(written), version_));
  metadata_ = std::move(written);
  return {};
}

Result<> IndexFile::commit(const Change& change) {
  return TRY(commit(std::span(&change, 1))).front();
}

Result<IndexFile::Verdicts> IndexFile::commit(std::span<const Change> changes) {
  if (std::ranges::all_of(changes, is_plain_read)) {
    TRY(load());
    return Verdicts(changes.size());
  }
  std::vector<Doubt> doubts;
  Result<Verdicts> verdicts = commit(changes, doubts);
  if (!verdicts && !doubts.empty()) {
    return fail(ErrorKind::unknown_outcome, "{} may have been written: {}", key_, doubts.back().cause.message);
  }
  return verdicts;
}

Result<IndexFile::Verdicts> IndexFile::commit(std::span<const Change> changes, std::vector<Doubt>& doubts) {
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    IndexMetadata next = *metadata_;
    Verdicts verdicts;
    for (const Change& change : changes) {
      verdicts.push_back(apply_change(next, change, clock_.now()));
    }
    if (next != *metadata_) {
      const std::string operation_id = randomness_.unique_id();
      stamp(next, operation_id);
      const Result<> written = write(std::move(next));
      if (written) {
        return verdicts;
      }
      if (written.error().kind == ErrorKind::unknown_outcome) {
        doubts.push_back({operation_id, metadata_->revision + 1, std::move(verdicts), written.error()});
      } else if (written.error().kind != ErrorKind::conflict) {
        return fail(written.error());
      }
    } else if (attempt > 0) {
      return verdicts;  // With nothing to write, verdicts count only if they come from a state that was just loaded.
    }
    TRY(load());
    if (std::optional<Verdicts> landed = TRY(resolve(doubts))) {
      return std::move(*landed);
    }
  }
  return fail(ErrorKind::unavailable, "gave up on {} after {} attempts", key_, max_attempts);
}

/// Gives the verdicts of the write that took effect, if one did. All in doubt expect the same version, so at most one
/// can, and none once the file has moved on.
Result<std::optional<IndexFile::Verdicts>> IndexFile::resolve(std::vector<Doubt>& doubts) const {
  const std::vector<std::string>& recent = metadata_->recent_operations;
  for (const Doubt& doubt : doubts) {
    if (std::ranges::find(recent, doubt.operation_id) != recent.end()) {
      return doubt.verdicts;
    }
    if (doubt.revision + recent.size() <= metadata_->revision) {
      return fail(doubt.cause);
    }
  }
  std::erase_if(doubts, [&](const Doubt& doubt) { return doubt.revision <= metadata_->revision; });
  return std::nullopt;
}

}  // namespace millrace::metastore
