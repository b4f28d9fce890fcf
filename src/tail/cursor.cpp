#include "tail/cursor.hpp"

#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/join.hpp"
#include "splitindex/file/split_contents.hpp"

namespace millrace::tail {
namespace {

using metastore::PublishedSplit;
using search::SearchResult;
using SplitPointer = std::shared_ptr<const splitindex::Split>;

std::vector<PublishedSplit> difference(const std::vector<PublishedSplit>& splits,
                                       const std::vector<PublishedSplit>& left_out) {
  if (&splits == &left_out) {
    return {};
  }
  std::unordered_set<std::string_view> keys;
  for (const PublishedSplit& split : left_out) {
    keys.insert(split.key);
  }
  std::vector<PublishedSplit> rest;
  std::ranges::copy_if(splits, std::back_inserter(rest),
                       [&](const PublishedSplit& split) { return !keys.contains(split.key); });
  return rest;
}

void pass_all(const splitindex::RowLayout& layout, Watermarks& marks) {
  std::uint32_t end = layout.row_count();
  for (auto run = layout.id_runs.rbegin(); run != layout.id_runs.rend(); ++run) {
    marks.pass(layout.id_of(end - 1));
    end = run->first_row;
  }
}

splitindex::SearchSpec by_id(splitindex::Query query, std::size_t hit_count, bool descending) {
  return {.query = std::move(query),
          .count = false,
          .hit_count = hit_count,
          .sort = {{std::string(splitindex::id_field), descending}},
          .aggregations = {}};
}

}  // namespace

void Cursor::skip_published(const metastore::IndexSnapshot& snapshot) {
  finished_splits_ = snapshot.splits;
  for (const PublishedSplit& split : *snapshot.splits) {
    unsurveyed_.insert(split.key);
  }
}

bool Cursor::has_finished(const metastore::SnapshotPointer& snapshot) const {
  return finished_.lock() == snapshot;
}

void Cursor::look(metastore::SnapshotPointer snapshot, Callback<bool> done) {
  snapshot_ = std::move(snapshot);
  auto unread = std::make_shared<metastore::IndexSnapshot>(*snapshot_);
  unread->splits = std::make_shared<const Splits>(difference(*snapshot_->splits, *finished_splits_));
  unread_ = std::move(unread);

  // Only a split that has just gone can have given its documents to one that has just come.
  Splits parents = unread_->splits->empty() ? Splits() : difference(*finished_splits_, *snapshot_->splits);
  std::erase_if(parents, [this](const PublishedSplit& split) { return !unsurveyed_.contains(split.key); });
  survey(parents, [this, done = std::move(done)](Result<> surveyed) {
    frontier_ = read_;
    surveyed ? find_frontier(done) : done(fail(std::move(surveyed.error())));
  });
}

void Cursor::survey(const Splits& splits, Callback<> done) {
  const Join<SplitPointer> all(splits.size(), [this, done = std::move(done)](std::vector<Result<SplitPointer>> opened) {
    done(all_values(std::move(opened)).transform([this](const std::vector<SplitPointer>& open_splits) {
      for (const SplitPointer& split : open_splits) {
        pass_all(split->contents().layout(), read_);
      }
    }));
  });
  for (std::size_t place = 0; place < splits.size(); ++place) {
    search_.open(splits[place], all.place(place));
  }
}

/// Each search finds the end of one log that has grown.
void Cursor::find_frontier(Callback<bool> done) {
  search_unread(by_id(frontier_.unread(), 1, true), [this, done = std::move(done)](Result<SearchResult> last) {
    if (!last || last->hits.empty()) {
      done(last.transform([this](const SearchResult& /*nothing*/) { return frontier_ != read_; }));
      return;
    }
    frontier_.pass(last->hits.front().hit.id);
    find_frontier(done);
  });
}

void Cursor::read(const splitindex::Query& query, std::size_t most, bool count, Callback<SearchResult> done) {
  splitindex::SearchSpec spec = by_id(read_.unread(query), most, false);
  spec.count = count;
  search_unread(std::move(spec), [this, done = std::move(done)](Result<SearchResult> result) {
    if (result) {
      std::ranges::for_each(result->hits, [this](const search::FoundHit& found) { read_.pass(found.hit.id); });
    }
    done(std::move(result));
  });
}

void Cursor::finish() {
  read_ = std::move(frontier_);
  finished_ = snapshot_;
  finished_splits_ = snapshot_->splits;
  snapshot_.reset();
  unread_.reset();
}

void Cursor::search_unread(splitindex::SearchSpec spec, Callback<SearchResult> done) {
  search_.search({.targets = {{.name = unread_->name, .snapshot = unread_}},
                  .spec = std::make_shared<const splitindex::SearchSpec>(std::move(spec)),
                  .abandoned = abandoned_},
                 std::move(done));
}

}  // namespace millrace::tail
