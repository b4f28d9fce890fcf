#include "metastore/index_file.hpp"

#include <algorithm>
#include <utility>

#include "metastore/layout.hpp"
#include "metastore/spare.hpp"

namespace millrace::metastore {
namespace {

constexpr std::size_t remembered_operations = 32;
/// A lost race means that another writer got on, and a slower one may lose many in a row. A write of unknown outcome
/// means that the store is in trouble.
constexpr int max_attempts = 256;
constexpr int max_unknown_outcomes = 16;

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

std::string_view index_of(std::string_view key) {
  return key.substr(0, key.find('/'));
}

std::unexpected<Error> damage(std::string_view key, std::string_view fault) {
  return fail(ErrorKind::damaged, "cannot read {}: {}; run `millrace repair {}`", key, fault, index_of(key));
}

/// Whether there are files that only an index with an `index.json` writes.
Result<bool> has_left_traces(storage::Storage& storage, std::string_view index) {
  return std::ranges::any_of(TRY(storage.list(fmt::format("{}/", index))), [&](const storage::ListedObject& file) {
    return file.key == spare_key(index) || file.key.ends_with(split_suffix) || file.key.ends_with(".segment");
  });
}

/// Deleting an index leaves a tombstone, so the file is absent only if the name was never used.
Result<std::optional<storage::VersionedBytes>> fetch(storage::Storage& storage, const std::string& key,
                                                     bool must_exist) {
  Result<storage::VersionedBytes> stored = storage.get(key);
  if (stored || stored.error().kind != ErrorKind::not_found) {
    return TRY(std::move(stored));
  }
  if (must_exist) {
    return damage(key, "it has gone");
  }
  // Another node may have created the index since, so traces call for a second look.
  return TRY(has_left_traces(storage, index_of(key))) ? fetch(storage, key, true) : std::nullopt;
}

}  // namespace

IndexFile::IndexFile(std::string_view index, storage::Storage& storage, const Clock& clock, Randomness& randomness)
    : key_(index_file_key(index)), storage_(storage), clock_(clock), randomness_(randomness) {}

Result<> IndexFile::load() {
  std::optional<storage::VersionedBytes> stored = TRY(fetch(storage_, key_, version_.has_value()));
  if (!stored || stored->version == version_) {
    return {};
  }
  Result<IndexMetadata> parsed = parse_index_json(stored->bytes);
  if (!parsed && parsed.error().kind == ErrorKind::damaged) {
    return damage(key_, parsed.error().message);
  }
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
  if (!version_) {
    TRY(load());  // The file must not be started anew over what a lost one has left.
  }
  const MetadataPointer before = metadata_;
  std::vector<Doubt> doubts;
  Result<Verdicts> verdicts = commit(changes, doubts);
  if (!same_definition(*before, *metadata_)) {
    std::ignore = renew_spare(storage_, index_of(key_), *metadata_);  // The next collection tries again.
  }
  if (!verdicts && !doubts.empty()) {
    return fail(ErrorKind::unknown_outcome, "{} may have been written: {}", key_, doubts.back().cause.message);
  }
  return verdicts;
}

Result<IndexFile::Verdicts> IndexFile::commit(std::span<const Change> changes, std::vector<Doubt>& doubts) {
  int attempt = 0;
  for (int unknown_outcomes = 0; attempt < max_attempts && unknown_outcomes < max_unknown_outcomes; ++attempt) {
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
        ++unknown_outcomes;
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
  return fail(ErrorKind::unavailable, "gave up on {} after {} attempts", key_, attempt);
}

/// Gives the verdicts of the write that took effect, if one did. All in doubt expect the same version, so at most one
/// can, and none once the file has moved on.
Result<std::optional<IndexFile::Verdicts>> IndexFile::resolve(std::vector<Doubt>& doubts) const {
  const std::vector<std::string>& recent = metadata_->recent_operations;
  for (const Doubt& doubt : doubts) {
    if (std::ranges::contains(recent, doubt.operation_id)) {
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
