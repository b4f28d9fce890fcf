#include "splitindex/search/document_fetch.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "splitindex/document/shape.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/file/split_reader.hpp"
#include "splitindex/simd/find.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::splitindex {
namespace {

/// The values that some documents of one block need of a column.
struct Errand {
  struct Wanted {
    Row row = 0;
    std::uint32_t repeat = 0;  ///< How many values of the row come before it in the column.
  };

  ColumnReader* column = nullptr;
  std::vector<Wanted> wanted = {};
  std::uint32_t repeats = 0;   ///< In the plan that is being made.
  std::size_t next = 0;        ///< Which of all the spelled values is the next of this column.
  bool needs_escapes = false;  ///< Whether any of its spelled values does.
};

/// A recipe, with the source of each value. Its text has the quotes around strings too.
struct Plan {
  struct Gap {
    std::uint32_t place = 0;
    std::uint32_t repeat = 0;
    Errand* errand = nullptr;
  };

  std::string text;
  std::vector<Gap> gaps;
};

/// Takes neighbouring documents together, and spells their values a column at a time: going from column to column for
/// each value would mostly wait for memory.
class Rebuilder {
 public:
  struct Order {
    Row row = 0;
    Document* document = nullptr;
    const Plan* plan = nullptr;
  };

  explicit Rebuilder(SplitReader& split)
      : split_(split), layout_(split.layout()), shapes_(split.column(shape_column)), ids_(split.column(own_id_column)) {
    expect_intact(shapes_ != nullptr, "it has no shapes");
  }

  void rebuild(std::uint32_t block, std::span<Order> orders) {
    for (Order& order : orders) {
      if (split_.loader().carry_on([&] { order.plan = &plan_of(block, order.row); })) {
        ask_for_values(order);
        split_.loader().carry_on([&] { order.document->id = id_of(block, order.row); });
      } else {
        wish_all(block, order.row);
      }
    }
    spelled_.clear();
    edges_.assign(1, 0);
    for (Errand* errand : due_) {
      stop_if_asked(split_.stop());
      spell_values(block, *errand);
    }
    due_.clear();
    if (!split_.loader().has_missed()) {
      std::ranges::for_each(orders, [this](const Order& order) { order.document->source = assemble(*order.plan); });
    }
  }

 private:
  /// Up to this many columns, reading them all from afar costs less than waiting to learn which ones a document has.
  static constexpr std::size_t most_columns_guessed = 128;

  const Plan& plan_of(std::uint32_t block, Row row) {
    const BlockEntry* entry = shapes_->head().find(block);
    expect_intact(entry != nullptr && entry->is_dense(), "a document has no shape");
    const std::uint32_t shape = shapes_->block(*entry).codes[row];
    if (const auto known = plans_.find(shape); known != plans_.end()) {
      return known->second;
    }
    return plans_[shape] = make_plan(recipe_of(shapes_->dictionary().at(shape)));
  }

  Plan make_plan(Recipe recipe) {
    Plan plan;
    plan.text.reserve(recipe.text.size() + (2 * recipe.gaps.size()));
    plan.gaps.reserve(recipe.gaps.size());
    std::size_t done = 0;
    for (Recipe::Gap& gap : recipe.gaps) {
      const auto [found, is_new] = errands_.try_emplace({std::move(gap.path), gap.type});
      Errand& errand = found->second;
      if (is_new) {
        errand.column = split_.column({found->first.first, gap.type});
        expect_intact(errand.column != nullptr, "a shape names a column that it lacks");
      }
      const std::size_t quotes = gap.type == ColumnType::string || gap.type == ColumnType::date ? 1 : 0;
      plan.text.append(recipe.text, done, gap.place - done).append(2 * quotes, '"');
      plan.gaps.push_back({static_cast<std::uint32_t>(plan.text.size() - quotes), errand.repeats++, &errand});
      done = gap.place;
    }
    plan.text.append(recipe.text, done);
    std::ranges::for_each(plan.gaps, [](const Plan::Gap& gap) { gap.errand->repeats = 0; });
    return plan;
  }

  void ask_for_values(const Order& order) {
    for (const Plan::Gap& gap : order.plan->gaps) {
      if (gap.errand->wanted.empty()) {
        due_.push_back(gap.errand);
      }
      gap.errand->wanted.push_back({order.row, gap.repeat});
    }
  }

  void spell_values(std::uint32_t block, Errand& errand) {
    ColumnReader& column = *errand.column;
    const BlockEntry* entry = column.head().find(block);
    expect_intact(entry != nullptr, "a document lacks a value");
    errand.next = edges_.size() - 1;
    for (const Errand::Wanted& wanted : errand.wanted) {
      const bool had_pages = split_.loader().carry_on([&] {
        const auto [first, end] = column.block(*entry).values_of(wanted.row);
        expect_intact(wanted.repeat < end - first, "a document lacks a value");
        spelled_.append(column.text(*entry, first + wanted.repeat));
      });
      if (!had_pages) {
        wish(column, block, wanted.row);
      }
      edges_.push_back(spelled_.size());
    }
    const std::string_view values = spelled_.view().substr(edges_[errand.next]);
    errand.needs_escapes = simd::plain_json_bytes(values) < values.size();
    errand.wanted.clear();
  }

  std::string_view assemble(const Plan& plan) {
    const std::string_view text = plan.text;
    source_.clear();
    std::size_t done = 0;
    for (const Plan::Gap& gap : plan.gaps) {
      const std::size_t number = gap.errand->next++;
      const std::string_view value(spelled_.view().data() + edges_[number], edges_[number + 1] - edges_[number]);
      source_.append({text.data() + done, gap.place - done});
      source_.append(gap.errand->needs_escapes ? escaped(value) : value);
      done = gap.place;
    }
    source_.append(text.substr(done));
    return source_.view();
  }

  /// Valid until the next call.
  std::string_view escaped(std::string_view value) {
    quoted_.clear();
    append_json_string(quoted_, value);
    return std::string_view(quoted_).substr(1, quoted_.size() - 2);
  }

  std::string id_of(std::uint32_t block, Row row) {
    if (const BlockEntry* entry = ids_ == nullptr ? nullptr : ids_->head().find(block)) {
      if (const auto [first, end] = ids_->block(*entry).values_of(row); first < end) {
        return std::string(ids_->text(*entry, first));
      }
    }
    return to_string(layout_.id_of(layout_.block_starts[block] + row));
  }

  void wish(ColumnReader& column, std::uint32_t block, Row row) {
    const BlockEntry* entry = column.head().find(block);
    if (entry == nullptr) {
      return;
    }
    if (entry->is_dense()) {
      column.wish(*entry, row);
    } else {
      column.wish(*entry);
    }
    if (wished_dictionaries_.emplace(&column).second) {
      column.wish_shared();
    }
  }

  void wish_all(std::uint32_t block, Row row) {
    wish(*shapes_, block, row);
    const SplitContents& contents = split_.loader().contents();
    const std::vector<FooterColumn>& columns = contents.footer().columns;
    if (columns.size() <= most_columns_guessed && !contents.file().is_near()) {
      for (const FooterColumn& column : columns) {
        wish(*split_.column(column.name), block, row);
      }
    }
  }

  SplitReader& split_;
  const RowLayout& layout_;
  ColumnReader* shapes_;
  ColumnReader* ids_;
  absl::node_hash_map<std::uint32_t, Plan> plans_;
  absl::node_hash_map<std::pair<std::string, ColumnType>, Errand> errands_;
  absl::flat_hash_set<const ColumnReader*> wished_dictionaries_;
  std::vector<Errand*> due_;        ///< Those that the documents at hand need.
  ByteBuffer spelled_;              ///< Their values, end to end,
  std::vector<std::size_t> edges_;  ///< and where each starts.
  std::string quoted_;
  ByteBuffer source_;
};

}  // namespace

DocumentFetch::DocumentFetch(std::shared_ptr<const Split> split, std::vector<std::uint32_t> rows)
    : SplitTask(std::move(split)), rows_(std::move(rows)) {}

void DocumentFetch::attempt(PageLoader& pages, const std::stop_token& stop) {
  documents_.assign(rows_.size(), {});
  if (rows_.empty()) {
    return;
  }
  SplitReader split(pages, stop);
  if (std::ranges::max(rows_) >= split.layout().row_count()) {
    throw Failure({ErrorKind::internal, "a row past the end of a split was asked for"});
  }
  std::vector<std::size_t> places(rows_.size());
  std::ranges::iota(places, 0);
  std::ranges::sort(places, {}, [&](std::size_t place) { return rows_[place]; });
  const RowLayout& layout = split.layout();
  Rebuilder rebuilder(split);
  std::vector<Rebuilder::Order> orders;
  for (auto next = places.begin(); next != places.end();) {
    constexpr std::size_t most_together = 256;
    const std::uint32_t block = layout.block_of(rows_[*next]);
    orders.clear();
    for (; next != places.end() && orders.size() < most_together && rows_[*next] < layout.block_starts[block + 1];
         ++next) {
      orders.push_back({static_cast<Row>(rows_[*next] - layout.block_starts[block]), &documents_[*next]});
    }
    stop_if_asked(stop);
    rebuilder.rebuild(block, orders);
  }
}

}  // namespace millrace::splitindex
