#include "splitindex/search/document_fetch.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "splitindex/document/shape.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/file/split_reader.hpp"

namespace millrace::splitindex {
namespace {

/// A recipe, with the place of each step's value.
struct Plan {
  struct Source {
    ColumnReader* column = nullptr;
    std::uint32_t repeat = 0;  ///< How many values of the row come before it in the column.
  };

  Recipe recipe;
  std::vector<Source> sources;
};

class Rebuilder {
 public:
  explicit Rebuilder(SplitReader& split)
      : split_(split), layout_(split.layout()), shapes_(split.column(shape_column)), ids_(split.column(own_id_column)) {
    expect_intact(shapes_ != nullptr, "it has no shapes");
  }

  void rebuild(std::uint32_t split_row, Document& document) {
    const std::uint32_t block = layout_.block_of(split_row);
    const auto row = static_cast<Row>(split_row - layout_.block_starts[block]);
    const Plan* plan = nullptr;
    if (!split_.loader().carry_on([&] { plan = &plan_of(block, row); })) {
      wish_all(block, row);
      return;
    }
    source_.clear();
    for (std::size_t step = 0; step < plan->sources.size(); ++step) {
      source_.append(plan->recipe.steps[step].before);
      append_value(plan->sources[step], block, row);
    }
    document.source = source_.append(plan->recipe.after);
    split_.loader().carry_on([&] { document.id = id_of(block, row); });
  }

 private:
  /// Up to this many columns, reading them all costs less than waiting to learn which ones a document has.
  static constexpr std::size_t most_columns_guessed = 128;

  const Plan& plan_of(std::uint32_t block, Row row) {
    const BlockEntry* entry = shapes_->head().find(block);
    expect_intact(entry != nullptr && entry->is_dense(), "a document has no shape");
    const std::uint32_t shape = shapes_->block(*entry).codes[row];
    if (const auto known = plans_.find(shape); known != plans_.end()) {
      return known->second;
    }
    Plan plan{recipe_of(shapes_->dictionary().at(shape)), {}};
    absl::flat_hash_map<ColumnReader*, std::uint32_t> repeats;
    for (const Recipe::Step& step : plan.recipe.steps) {
      ColumnReader* column = split_.column({step.path, step.type});
      expect_intact(column != nullptr, "a shape names a column that it lacks");
      plan.sources.push_back({column, repeats[column]++});
    }
    return plans_[shape] = std::move(plan);
  }

  void append_value(Plan::Source source, std::uint32_t block, Row row) {
    ColumnReader& column = *source.column;
    const BlockEntry* entry = column.head().find(block);
    expect_intact(entry != nullptr, "a document lacks a value");
    const bool had_pages = split_.loader().carry_on([&] {
      const auto [first, end] = column.block(*entry).values_of(row);
      expect_intact(source.repeat < end - first, "a document lacks a value");
      const std::string_view text = column.text(*entry, first + source.repeat);
      if (column.type() == ColumnType::string || column.type() == ColumnType::date) {
        append_json_string(text, source_);
      } else {
        source_.append(text);
      }
    });
    if (!had_pages) {
      wish(column, block, row);
    }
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
    if (const auto& columns = split_.loader().contents().footer().columns; columns.size() <= most_columns_guessed) {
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
  absl::flat_hash_set<const ColumnReader*> wished_dictionaries_;
  std::string source_;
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
  std::vector<std::size_t> order(rows_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t place) { return rows_[place]; });
  Rebuilder rebuilder(split);
  for (const std::size_t place : order) {
    stop_if_asked(stop);
    rebuilder.rebuild(rows_[place], documents_[place]);
  }
}

}  // namespace millrace::splitindex
