#include "splitindex/collect/patterns.hpp"

#include <algorithm>
#include <limits>

#include "splitindex/collect/bucket_collector.hpp"
#include "splitindex/text/line_pattern.hpp"
#include "splitindex/text/line_template.hpp"

namespace millrace::splitindex {
namespace {

Columns string_columns(const CollectorSetup& setup) {
  Columns columns = setup.split.columns_of(setup.aggregation.field);
  std::erase_if(columns, [](const ColumnReader* column) { return column->type() != ColumnType::string; });
  return columns;
}

class PatternCollector final : public FieldBucketCollector {
 public:
  explicit PatternCollector(const CollectorSetup& setup) : FieldBucketCollector(setup, string_columns(setup)) {
    for (ColumnReader* column : columns_) {
      keys_of_entries_.emplace_back(column->dictionary().size(), unknown);
      if (!column->head().is_prose()) {
        column->dictionary().wish(column->dictionary().all());
      }
    }
  }

 private:
  static constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

  Labels keys_of(const Picked& values) override {
    std::vector<std::uint32_t>& known =
        keys_of_entries_[std::ranges::find(columns_, &values.column) - columns_.begin()];
    std::uint32_t* out = keys_.with_room(values.size());
    std::ranges::transform(picker_.codes(values), out, [&](std::uint32_t ordinal) {
      std::uint32_t& key = known.at(ordinal);
      if (key == unknown) {
        const std::string_view text = values.column.entry_text(ordinal);
        key = values.column.has_whole_strings() ? key_of_line(text) : key_of_template(text);
      }
      return key;
    });
    return {out};
  }

  std::optional<std::uint32_t> key_of(const Value& value) override {
    const auto* line = std::get_if<std::string>(&value);
    return line != nullptr ? std::optional(key_of_line(*line)) : std::nullopt;
  }

  std::uint32_t key_of_line(std::string_view line) {
    splitter_.split(line);
    return key_of_template(splitter_.line_template());
  }

  std::uint32_t key_of_template(std::string_view line_template) {
    const std::string pattern = pattern_of(line_template);
    return keys().number_of(std::string_view(pattern));
  }

  std::vector<std::vector<std::uint32_t>> keys_of_entries_;  ///< For each column.
  LineSplitter splitter_;
  Scratch<std::uint32_t> keys_;
};

}  // namespace

CollectorPointer make_pattern_collector(const CollectorSetup& setup) {
  return std::make_unique<PatternCollector>(setup);
}

}  // namespace millrace::splitindex
