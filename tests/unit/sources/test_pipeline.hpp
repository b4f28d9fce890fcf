#pragma once

#include <doctest/doctest.h>

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "metastore/change.hpp"
#include "sources/file/file_store.hpp"
#include "sources/ledger.hpp"
#include "sources/reader.hpp"
#include "support/manual_clock.hpp"

namespace millrace::testing {

using Lines = std::vector<std::string>;

/// An index with one source, which keeps the records that were published.
struct TestIndex {
  explicit TestIndex(metastore::SourceType type) {
    REQUIRE(commit(metastore::CreateIndex{"first"}));
    REQUIRE(commit(metastore::AddSource{"source", type}));
  }

  Result<> commit(metastore::Operation operation) {
    auto next = std::make_shared<metastore::IndexMetadata>(*metadata);
    TRY(apply_change(*next, {std::move(operation)}, clock.now()));
    ++next->revision;
    metadata = next;
    return {};
  }

  ManualClock clock;
  metastore::MetadataPointer metadata = std::make_shared<metastore::IndexMetadata>();
  Lines records;
  std::vector<sources::DeadLetter> dead_letters;
  int generations = 0;
};

/// One generation of the source's pipeline, which publishes when it is flushed. Dropping it is a crash.
class TestPipeline final : public sources::Outlet {
 public:
  explicit TestPipeline(TestIndex& index)
      : index_(index),
        epoch_(index.metadata->find_source("source")->epoch),
        token_(std::to_string(++index.generations)),
        ledger_("source", {"node", token_}, index.metadata) {}

  Result<std::map<std::string, sources::Progress>> checkpoints() override { return ledger_.checkpoints(); }

  Result<std::vector<Claim>> claim(std::vector<std::string> partitions) override {
    TRY(commit(ledger_.opening(partitions)));
    TRY(commit(ledger_.takeover(partitions).value_or(metastore::Read{})));
    std::vector<Claim> claims;
    claims.reserve(partitions.size());
    for (const std::string& partition : partitions) {
      claims.push_back(ledger_.grant(partition));
    }
    return claims;
  }

  void push(sources::Chunk chunk) override {
    ledger_.record(chunk);
    if (const auto delta = sources::delta_of(chunk)) {
      deltas_.push_back(*delta);
    }
    for (const sources::Chunk::Record& record : chunk.records) {
      records_.emplace_back(chunk.text(record));
    }
    index_.dead_letters.insert(index_.dead_letters.end(), chunk.dead_letters.begin(), chunk.dead_letters.end());
  }

  Result<> flush() override {
    TRY(commit(metastore::PublishSplits{"source", epoch_, token_, {}, std::exchange(deltas_, {})}));
    index_.records.insert(index_.records.end(), records_.begin(), records_.end());
    records_.clear();
    return {};
  }

  Result<> reject(sources::DeadLetter letter) override {
    index_.dead_letters.push_back(std::move(letter));
    return {};
  }

  Result<> prune(Duration age, std::uint64_t count) override {
    return commit(metastore::PruneShards{"source", age, count});
  }

  void release(const std::string& partition) override { ledger_.release(partition); }
  bool wait_for_room(Duration /*patience*/) override { return has_room; }
  [[nodiscard]] sources::Mark pushed() const override { return ledger_.pushed(); }
  [[nodiscard]] sources::Mark published() const override { return ledger_.published(); }
  void report_lag(const std::string& partition, std::uint64_t lag) override { lags[partition] = lag; }
  void warn(std::string_view event, std::string_view /*reason*/) override { warnings.emplace_back(event); }

  bool has_room = true;
  std::map<std::string, std::uint64_t> lags;
  Lines warnings;

 private:
  Result<> commit(metastore::Operation operation) {
    TRY(index_.commit(std::move(operation)));
    ledger_.learn(index_.metadata);
    return {};
  }

  TestIndex& index_;
  std::uint64_t epoch_;
  std::string token_;
  sources::Ledger ledger_;
  std::vector<metastore::CheckpointDelta> deltas_;
  Lines records_;
};

/// Files in memory, by path or key.
struct TestFiles final : sources::FileStore {
  Result<sources::FileVersion> look_up(const sources::FileAddress& address) override {
    const auto found = contents.find(address.path);
    if (found == contents.end()) {
      return fail(ErrorKind::not_found, "there is no {}", address.uri());
    }
    return sources::FileVersion{address, found->second.size(), std::to_string(std::hash<std::string>()(found->second))};
  }

  Result<sources::ReadRange> open(const sources::FileVersion& version) override {
    return [this, version](ByteRange range, char* into) -> Result<> {
      if (failing) {
        return fail(ErrorKind::io, "access denied");
      }
      if (TRY(look_up(version.address)) != version) {
        return sources::file_has_changed(version.address);
      }
      REQUIRE(contents[version.address.path].copy(into, range.size, range.offset) == range.size);
      return {};
    };
  }

  std::map<std::string, std::string> contents;
  bool failing = false;
};

inline bool mentions(std::string_view text, std::string_view part) {
  return text.contains(part);
}

/// Lines of a kilobyte, each different, enough for this many chunks.
inline Lines long_lines(std::size_t chunks) {
  Lines lines;
  while (lines.size() * 1000 < chunks * sources::chunk_bytes) {
    lines.push_back(fmt::format("{:999}\n", lines.size()));
  }
  return lines;
}

inline std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += line;
  }
  return text;
}

}  // namespace millrace::testing
