#pragma once

// Storage holds more splits than are published: those that a merge has replaced, and those that were put by a merge or
// a pipeline that then lost its race. Three rules leave each document once:
//
//   1. A split that another names as a parent is dropped.
//   2. Of new splits that read the same stretch of a source, one is kept: the one that the source went on from.
//   3. A document's id is kept in the first split that has it. Merges keep ids, and so does a replay of the log.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "metastore/index_metadata.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::repair {

struct FoundSplit {
  metastore::SplitMetadata metadata;  ///< It is published only if the spare says so.
  metastore::SplitAnnotation annotation;
  std::vector<splitindex::IdRange> ids = {};
};

struct ChosenSplit {
  const FoundSplit* split = nullptr;
  std::vector<splitindex::IdRange> repeated;  ///< Some of its documents, which are kept elsewhere.
};

struct Choice {
  std::vector<ChosenSplit> splits;
  /// By source, how far the splits that are later than the spare have read.
  std::map<std::string, metastore::Checkpoint> progress;
};

/// `in_log` are the documents that a replay will bring.
Choice choose_splits(std::span<const FoundSplit> found, const metastore::IndexMetadata& spare,
                     std::span<const splitindex::IdRange> in_log);

}  // namespace millrace::repair
