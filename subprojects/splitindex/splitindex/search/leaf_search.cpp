#include "splitindex/search/leaf_search.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/overloaded.hpp"
#include "splitindex/collect/collector.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/match/compile.hpp"
#include "splitindex/rank/hit_ranker.hpp"
#include "splitindex/search/shortcut.hpp"

namespace millrace::splitindex {
namespace {

using Blocks = std::vector<std::uint32_t>;
using PromisingBlock = std::pair<std::pair<Rank, DocumentId>, std::uint32_t>;

/// Whether matching may have to read text, and so may take long to find even a few hits.
bool may_read_text(const Query& query) {
  const auto any = [](const std::vector<Query>& queries) { return std::ranges::any_of(queries, may_read_text); };
  return std::visit(Overloaded{
                        [&](const Boolean& node) {
                          return any(node.must) || any(node.filter) || any(node.must_not) || any(node.should);
                        },
                        [](const TextPattern& /*node*/) { return true; },
                        [](const TextRange& /*node*/) { return true; },
                        [](const TextTest& /*node*/) { return true; },
                        [](const Fuzzy& /*node*/) { return true; },
                        [](const Phrase& node) { return node.words.size() > 1; },
                        [](const auto& /*node*/) { return false; },
                    },
                    query.node);
}

std::size_t blocks_worth_a_thread(const SearchSpec& spec) {
  const bool reads_text = may_read_text(spec.query) || (!spec.sort.empty() && spec.sort.front().field == score_field);
  if (reads_text) {
    return 4;
  }
  return spec.count || !spec.aggregations.empty() ? 16 : std::numeric_limits<std::uint32_t>::max();
}

Blocks blocks_that_may_match(const Matcher& matcher, const RowLayout& layout) {
  Blocks blocks;
  for (std::uint32_t block = 0; block < layout.block_count(); ++block) {
    if (matcher.judge(block) != Verdict::none) {
      blocks.push_back(block);
    }
  }
  return blocks;
}

/// Each slice compiles the query for itself, which gains nothing if that was most of the work.
bool is_worth_sharing(const SearchSpec& spec, const Blocks& blocks, const PageLoader& after_compiling) {
  constexpr std::size_t pages_like_a_block = 4;
  return blocks.size() >= 2 * blocks_worth_a_thread(spec) &&
         after_compiling.pages_at_hand() <= blocks.size() * pages_like_a_block;
}

Blocks share_of(const Blocks& blocks, const Slice& slice) {
  return {blocks.begin() + (blocks.size() * slice.index / slice.count),
          blocks.begin() + (blocks.size() * (slice.index + 1) / slice.count)};
}

class Attempt {
 public:
  Attempt(const SearchSpec& spec, Matcher& matcher, SplitReader& split)
      : spec_(spec), matcher_(matcher), split_(split), loader_(split.loader()), layout_(split.layout()) {}

  /// Drops the blocks that turn out to have no match.
  void count_and_aggregate(Blocks& blocks, LeafResult& result) {
    const std::vector<CollectorPointer> collectors = make_collectors(spec_.aggregations, spec_.query, split_, true);
    Columns columns;
    add_columns_read(spec_.aggregations, split_, columns);
    const bool can_collect = !loader_.has_missed();
    std::erase_if(blocks, [&](std::uint32_t block) {
      RowSet rows = RowSet::first(layout_.rows_in(block));
      const bool is_matched = match(block, rows);
      const std::uint32_t count = rows.count();
      result.match_count += count;
      if (count > 0 && !spec_.aggregations.empty() &&
          !(can_collect && is_matched && collect(collectors, block, rows))) {
        wish(columns, block);
      }
      return count == 0;
    });
    if (loader_.has_missed()) {
      for (ColumnReader* column : columns) {
        column->wish_shared();
      }
      return;
    }
    for (const CollectorPointer& collector : collectors) {
      result.partials.push_back(collector->finish());
    }
  }

  std::vector<Hit> find_hits(const Blocks& blocks) {
    HitRanker ranker(spec_.sort, spec_.hit_count, spec_.after ? &*spec_.after : nullptr, spec_.query, split_);
    std::vector<PromisingBlock> by_promise;
    for (const std::uint32_t block : blocks) {
      if (!ranker.is_passed(block)) {
        by_promise.emplace_back(ranker.promise_of(block), block);
      }
    }
    std::ranges::sort(by_promise);

    std::size_t guesses = blocks_to_guess(by_promise);
    Shortlist list;
    for (const auto& [promise, block] : by_promise) {
      if (!ranker.can_improve(list, promise) || guesses == 0) {
        break;
      }
      RowSet rows = RowSet::first(layout_.rows_in(block));
      const bool is_done = loader_.carry_on([&] {
        loader_.carry_on([&] { ranker.drop_hopeless(list, block, rows); });
        if (match(block, rows) && !rows.empty()) {
          ranker.offer(select(block, rows), list);
        }
      });
      if (!is_done) {
        ranker.wish(block);
        --guesses;
      }
    }
    return ranker.finish(std::move(list));
  }

 private:
  /// With pages missing, the shortlist cannot tell when to stop. The first guess is that the hits are in the best
  /// blocks. A search that has waited already risks that only if they lie together, as the latest do: scattered ones
  /// take as many requests as all would.
  [[nodiscard]] std::size_t blocks_to_guess(std::span<const PromisingBlock> by_promise) const {
    const std::size_t few = std::max<std::size_t>(spec_.hit_count, 16);
    if (loader_.round() == 0 || by_promise.size() <= few) {
      return few;
    }
    const auto [first, last] = std::ranges::minmax(by_promise.first(few), {}, &PromisingBlock::second);
    return loader_.round() == 1 && last.second - first.second < 2 * few ? few : by_promise.size();
  }

  bool match(std::uint32_t block, RowSet& rows) {
    stop_if_asked(split_.stop());
    return rows.empty() || loader_.carry_on([&] { matcher_.filter(block, rows); });
  }

  Selection select(std::uint32_t block, const RowSet& rows) {
    return selector_.of(block, layout_.rows_in(block), rows);
  }

  bool collect(std::span<const CollectorPointer> collectors, std::uint32_t block, const RowSet& rows) {
    const Selection selection = select(block, rows);
    return loader_.carry_on([&] {
      for (const CollectorPointer& collector : collectors) {
        collector->collect(selection);
      }
    });
  }

  static void wish(const Columns& columns, std::uint32_t block) {
    for (ColumnReader* column : columns) {
      if (const BlockEntry* entry = column->head().find(block)) {
        column->wish(*entry);
      }
    }
  }

  const SearchSpec& spec_;
  Matcher& matcher_;
  SplitReader& split_;
  PageLoader& loader_;
  const RowLayout& layout_;
  Selector selector_;
};

}  // namespace

std::uint32_t slice_count(const Split& split, const SearchSpec& spec, std::uint32_t threads) {
  const std::uint64_t blocks = split.document_count() / max_block_rows;
  return std::clamp<std::uint64_t>(blocks / blocks_worth_a_thread(spec), 1, std::max(threads, 1U));
}

LeafSearch::LeafSearch(std::shared_ptr<const Split> split, std::shared_ptr<const SearchSpec> spec, Slice slice)
    : SplitTask(std::move(split)), spec_(std::move(spec)), slice_(std::move(slice)) {}

void LeafSearch::attempt(PageLoader& pages, const std::stop_token& stop) {
  result_ = {};
  SplitReader split(pages, stop);
  const MatcherPointer matcher = compile(spec_->query, split);
  if (!matcher || pages.has_missed()) {
    return;
  }
  Blocks blocks = blocks_that_may_match(*matcher, split.layout());
  const bool counts = spec_->count || !spec_->aggregations.empty();
  const bool is_short = counts && has_shortcut(*spec_, *matcher, split);
  if (slice_.call_for_others && (!is_short || spec_->hit_count > 0) && is_worth_sharing(*spec_, blocks, pages)) {
    std::exchange(slice_.call_for_others, nullptr)();
  }
  if (!slice_.call_for_others) {
    blocks = share_of(blocks, slice_);
  }
  Attempt attempt(*spec_, *matcher, split);
  if (is_short && slice_.index == 0) {
    take_shortcut(*spec_, *matcher, split, result_);
  } else if (counts && !is_short && !blocks.empty()) {
    attempt.count_and_aggregate(blocks, result_);
  }
  if (!blocks.empty() && spec_->hit_count > 0) {
    result_.hits = attempt.find_hits(blocks);
  }
}

}  // namespace millrace::splitindex
