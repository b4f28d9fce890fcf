#include "splitindex/search/shortcut.hpp"

#include <algorithm>

#include "splitindex/collect/collector.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

/// The counts of a column's entries, less the rows that it is told to leave out.
class Remainder {
 public:
  explicit Remainder(ColumnReader& column) : column_(column), left_out_(column.dictionary().size()) {}

  void leave_out(const Selection& rows) {
    picker_.for_each({&column_}, rows,
                     [this](const Picked& values) { simd::tally(picker_.codes(values), left_out_.data()); });
  }

  /// Call it once.
  std::span<const std::uint32_t> finish() {
    std::ranges::transform(column_.counts(), left_out_, left_out_.begin(), std::minus());
    return left_out_;
  }

 private:
  ColumnReader& column_;
  ValuePicker picker_;
  std::vector<std::uint32_t> left_out_;
};

void aggregate(const SearchSpec& spec, Matcher& matcher, SplitReader& split, LeafResult& result) {
  PageLoader& loader = split.loader();
  const std::vector<CollectorPointer> collectors = make_collectors(spec.aggregations, spec.query, split, true);
  std::vector<Remainder> remainders;
  for (const Aggregation& aggregation : spec.aggregations) {
    ColumnReader& column = *counted_column(aggregation, split);
    loader.wish(column.head().counts);
    remainders.emplace_back(column);
  }
  Selector selector;
  result.match_count = split.layout().row_count();
  for (std::uint32_t block = 0; block < split.layout().block_count(); ++block) {
    if (matcher.judge(block) == Verdict::all) {
      continue;
    }
    stop_if_asked(split.stop());
    const std::uint32_t size = split.layout().rows_in(block);
    RowSet left_out = RowSet::first(size);
    RowSet matches = left_out;
    if (loader.carry_on([&] { matcher.filter(block, matches); })) {
      left_out.remove(matches);
    }
    const Selection selection = selector.of(block, size, left_out);
    result.match_count -= selection.size;
    for (Remainder& remainder : remainders) {
      loader.carry_on([&] { remainder.leave_out(selection); });
    }
  }
  for (std::size_t place = 0; place < collectors.size() && !loader.has_missed(); ++place) {
    collectors[place]->collect_counts(remainders[place].finish());
    result.partials.push_back(collectors[place]->finish());
  }
}

}  // namespace

bool has_shortcut(const SearchSpec& spec, const Matcher& matcher, SplitReader& split) {
  if (spec.aggregations.empty()) {
    return matcher.is_countable();
  }
  if (!std::ranges::all_of(spec.aggregations, [&](const auto& one) { return counted_column(one, split) != nullptr; })) {
    return false;
  }
  std::uint32_t to_subtract = 0;
  std::uint32_t to_scan = 0;
  for (std::uint32_t block = 0; block < split.layout().block_count(); ++block) {
    const Verdict verdict = matcher.judge(block);
    to_subtract += verdict != Verdict::all ? 1 : 0;
    to_scan += verdict != Verdict::none ? 1 : 0;
  }
  return 2 * to_subtract <= to_scan;
}

void take_shortcut(const SearchSpec& spec, Matcher& matcher, SplitReader& split, LeafResult& result) {
  if (spec.aggregations.empty()) {
    result.match_count = matcher.count();
  } else {
    aggregate(spec, matcher, split, result);
  }
}

}  // namespace millrace::splitindex
