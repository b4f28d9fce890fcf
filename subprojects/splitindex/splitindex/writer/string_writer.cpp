// The pages of a string column lie in this order: variables, dictionary, word index, blocks of ordinals, counts,
// filter. The ordinals are known only once the dictionary is, and this way they lie together for a scan.

#include <algorithm>
#include <string>
#include <utility>

#include "splitindex/codec/block.hpp"
#include "splitindex/codec/variable_filter.hpp"
#include "splitindex/simd/arrays.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/writer/column_writer.hpp"
#include "splitindex/writer/dictionary_merger.hpp"
#include "splitindex/writer/dictionary_writer.hpp"

namespace millrace::splitindex {
namespace {

/// Whole values answer faster, so they are kept while their dictionary takes at most eight bytes for each value.
bool suits_templates(const TextStatistics& statistics) {
  const auto values = static_cast<double>(statistics.value_count);
  const double entry_bytes = (static_cast<double>(statistics.text_bytes) / values) + 2;
  return statistics.distinct.estimate() * entry_bytes > (8 * values) + 4096;
}

/// Counts are kept where they are quicker to add up than the blocks are to scan, and are counts of rows.
bool suits_counts(const ColumnHead& head) {
  std::uint64_t values = 0;
  for (const BlockEntry& entry : head.blocks) {
    values += entry.value_count;
  }
  return head.blocks.size() > 1 && head.name != shape_column && head.dictionary.size() <= values / 8 &&
         std::ranges::none_of(head.blocks, &BlockEntry::has_several_per_row);
}

class StringWriter final : public ColumnWriter {
 public:
  StringWriter(ColumnName name, const TextStatistics& statistics, PageSink& sink) : sink_(sink), variables_(sink) {
    head_.name = name;
    head_.is_templated = name != shape_column && suits_templates(statistics);
    head_.text_bytes = statistics.text_bytes;
    head_.distinct = statistics.distinct;
  }

  void add(const BlockValues& values) override {
    BlockEntry& entry = head_.blocks.emplace_back();
    entry.block = values.block;
    Pending& pending = pending_.emplace_back();
    put_rows(pending.page, values.rows, values.rows_in_block, entry);
    pending.numbers.resize(values.texts.size());
    if (head_.is_templated) {
      add_lines(values.texts, entry, pending);
    } else {
      std::ranges::transform(values.texts, pending.numbers.begin(), [&](auto text) { return loose_.intern(text); });
    }
  }

  [[nodiscard]] bool can_copy(const ColumnReader& source) const override {
    return source.head().is_templated == head_.is_templated;
  }

  void copy(std::uint32_t block, ColumnReader& source, const BlockEntry& entry) override {
    if (sources_.empty() || sources_.back() != &source) {
      sources_.push_back(&source);
    }
    Pending& pending = pending_.emplace_back();
    pending.stored = &entry;
    pending.source = sources_.size() - 1;
    BlockEntry& copied = head_.blocks.emplace_back(entry);
    copied.block = block;
    for (StringsEntry& page : copied.variables) {
      page.page = sink_.add(source.loader().read(page.page));
    }
  }

  ColumnHead finish() override {
    const MergedDictionary dictionary = merge_dictionaries(loose_, sources_, head_, sink_);
    counts_.resize(suits_counts(head_) ? head_.dictionary.size() : 0);
    for (std::size_t index = 0; index < pending_.size(); ++index) {
      Pending& pending = pending_[index];
      if (pending.stored != nullptr) {
        read_stored(pending);
      }
      write_ordinals(pending, dictionary, head_.blocks[index]);
    }
    if (!counts_.empty()) {
      std::string page;
      put_packed(page, counts_);
      head_.counts = sink_.add(page);
    }
    if (std::ranges::any_of(head_.blocks, [](const BlockEntry& entry) { return !entry.variables.empty(); })) {
      for (std::size_t part = 0; part < filter_part_count; ++part) {
        write_filter_page(part);
      }
    }
    return std::move(head_);
  }

 private:
  /// A block that waits for the dictionary.
  struct Pending {
    std::string page;                    ///< So far, its rows.
    std::vector<std::uint32_t> numbers;  ///< Of its entries, in their source.
    std::string filter;
    const BlockEntry* stored = nullptr;  ///< For a copied block, in place of all the above,
    std::size_t source = 0;              ///< with its place in `sources_`.
  };

  void add_lines(std::span<const std::string_view> lines, BlockEntry& entry, Pending& pending) {
    hashes_.clear();
    std::uint32_t number = 0;
    for (std::size_t index = 0; index < lines.size(); ++index) {
      if (index == 0 || lines[index] != lines[index - 1]) {
        splitter_.split(lines[index]);
        if (index == 0 || splitter_.line_template() != loose_.texts()[number]) {
          number = loose_.intern(splitter_.line_template());
        }
        for (const std::string_view word : splitter_.words()) {
          hashes_.push_back(variable_hash(word));
        }
      }
      pending.numbers[index] = number;
      if (!hashes_.empty()) {
        while (variables_.count() < index) {  // The lines before the block's first variable.
          variables_.add({});
        }
        variables_.add(splitter_.variables());
      }
    }
    entry.variables = variables_.finish();
    pending.filter = build_filter(hashes_);
    entry.filter_part_bytes = static_cast<std::uint32_t>(pending.filter.size() / filter_part_count);
  }

  void read_stored(Pending& pending) const {
    const Block& block = sources_[pending.source]->block(*pending.stored);
    if (!pending.stored->is_dense()) {
      put_row_gaps(pending.page, block.rows);
    }
    block.codes.unpack(pending.numbers);
    pending.numbers.resize(block.size());
  }

  void write_ordinals(Pending& pending, const MergedDictionary& dictionary, BlockEntry& entry) {
    const Renumbering& renumbering =
        dictionary.renumberings[pending.stored != nullptr ? pending.source : sources_.size()];
    std::vector<std::uint32_t> ordinals = std::move(pending.numbers);
    std::string page = std::move(pending.page);
    const unsigned shift = head_.mask_shift();
    std::uint64_t mask = 0;
    std::uint64_t word_count = 0;
    for (std::uint32_t& ordinal : ordinals) {
      ordinal = renumbering[ordinal];
      mask |= std::uint64_t{1} << (ordinal >> shift);
      word_count += dictionary.lengths[ordinal];
    }
    if (!counts_.empty()) {
      simd::tally(ordinals, counts_.data());
    }
    const simd::Extremes extremes = simd::extremes(ordinals);
    put_packed(page, ordinals);
    entry.ordinal_mask = mask;
    entry.word_count = word_count;
    entry.least = extremes.least;
    entry.greatest = extremes.greatest;
    entry.page = sink_.add(page);
  }

  void write_filter_page(std::size_t part) {
    std::string page;
    std::shared_ptr<const FilterPage> source_page;
    const ColumnReader* source_of_page = nullptr;
    for (const Pending& pending : pending_) {
      if (pending.stored == nullptr) {
        const std::size_t part_bytes = pending.filter.size() / filter_part_count;
        page.append(pending.filter, part * part_bytes, part_bytes);
      } else if (pending.stored->filter_part_bytes > 0) {
        if (const ColumnReader* source = sources_[pending.source]; std::exchange(source_of_page, source) != source) {
          source_page = source->loader().load<FilterPage>(source->head().filter[part]);
        }
        page.append(source_page->part_of(*pending.stored));
      }
    }
    head_.filter.push_back(sink_.add(page));
  }

  PageSink& sink_;
  ColumnHead head_;
  std::vector<Pending> pending_;  ///< One for each of the head's blocks.
  Interner loose_;
  std::vector<ColumnReader*> sources_;
  LineSplitter splitter_;
  StringsWriter variables_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> counts_;  ///< By ordinal, if they are kept.
};

}  // namespace

std::unique_ptr<ColumnWriter> make_string_writer(ColumnName name, const TextStatistics& statistics, PageSink& sink) {
  return std::make_unique<StringWriter>(name, statistics, sink);
}

}  // namespace millrace::splitindex
