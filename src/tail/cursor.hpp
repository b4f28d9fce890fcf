#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "search/search_service.hpp"
#include "tail/watermarks.hpp"

namespace millrace::tail {

/// A tail's place in one index. It moves from one snapshot to the next: `look`, `read` any number of times, `finish`.
/// A `look` that follows a failure loses nothing and repeats nothing.
///
/// It searches only the fresh runs and the splits that the last snapshot lacked. The splits that were there when it
/// began are not even opened, until a merge is about to bring their documents round again.
///
/// Make one call at a time, and keep it alive until that has called back.
class Cursor {
 public:
  /// Before the index's first document.
  Cursor(search::SearchService& search, std::stop_token abandoned)
      : search_(search), abandoned_(std::move(abandoned)) {}

  /// Passes the published splits of a snapshot. Call it first, or not at all.
  void skip_published(const metastore::IndexSnapshot& snapshot);

  /// Whether it has finished with this very snapshot.
  [[nodiscard]] bool has_finished(const metastore::SnapshotPointer& snapshot) const;

  /// Tells whether the snapshot has documents that are not yet read.
  void look(metastore::SnapshotPointer snapshot, Callback<bool> done);

  /// Reads the first of the unread matches, in the order of their ids. The count, if wanted, is of all that were
  /// unread.
  void read(const splitindex::Query& query, std::size_t most, bool count, Callback<search::SearchResult> done);

  /// Passes all of the snapshot, and lets go of it.
  void finish();

 private:
  using Splits = std::vector<metastore::PublishedSplit>;

  void survey(const Splits& splits, Callback<> done);
  void find_frontier(Callback<bool> done);
  void search_unread(splitindex::SearchSpec spec, Callback<search::SearchResult> done);

  search::SearchService& search_;
  std::stop_token abandoned_;

  Watermarks read_;
  std::weak_ptr<const metastore::IndexSnapshot> finished_;
  std::shared_ptr<const Splits> finished_splits_ = std::make_shared<const Splits>();
  std::set<std::string> unsurveyed_;  ///< The keys of the finished splits that `read_` may not cover.

  metastore::SnapshotPointer snapshot_;
  metastore::SnapshotPointer unread_;  ///< The snapshot, less the finished splits.
  Watermarks frontier_;                ///< Where the snapshot ends.
};

}  // namespace millrace::tail
