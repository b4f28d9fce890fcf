#pragma once

// How a search hands some of an index's splits to another node.

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/completion.hpp"
#include "search/search_service.hpp"
#include "splitindex/search/leaf_excerpt.hpp"

namespace millrace::search {

struct PartOrder {
  std::string index;
  SpecPointer spec;
  std::vector<splitindex::TermsDemand> demands;
  std::vector<metastore::PublishedSplit> splits = {};
  metastore::Deletions deletions = {};
  std::uint64_t pin = 0;                 ///< As in `RemoteRun`,
  std::vector<std::uint32_t> runs = {};  ///< with the numbers of those to search.
};

struct PartReport {
  splitindex::LeafExcerpt excerpt;
  ReadTally reads;
};

struct PartDocuments {
  std::vector<splitindex::Document> documents;
  ReadTally reads;
};

/// One node's share of the search of one index. It keeps what it has found for the questions that follow, which may
/// come side by side. Callbacks run on any thread.
class Part {
 public:
  virtual ~Part() = default;

  /// Call it once, and first.
  virtual void search(PartOrder order, std::stop_token stop, Callback<PartReport> done) = 0;
  virtual void refine(splitindex::TermsDemand demand, Callback<splitindex::Excerpt> done) = 0;

  /// Takes the `row` of hits that it has given. Nothing may be asked after it.
  virtual void fetch(std::vector<std::uint32_t> rows, Callback<PartDocuments> done) = 0;
};

/// Where one search runs. Thread-safe.
class Spread {
 public:
  virtual ~Spread() = default;

  /// Nothing for this node.
  [[nodiscard]] virtual std::optional<std::string> searcher_of(const metastore::PublishedSplit& split) const = 0;

  /// Splits with fewer documents than this in all cost more to send away than to search here.
  [[nodiscard]] virtual std::uint64_t least_part_documents() const = 0;

  virtual std::shared_ptr<Part> open_part(const std::string& node_id) = 0;
};

}  // namespace millrace::search
