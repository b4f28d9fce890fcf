// The pages of a string column lie in this order: variables, dictionary, word index, blocks of ordinals, counts,
// filter. The ordinals are known only once the dictionary is, and this way they lie together for a scan.

#include <algorithm>
#include <string>
#include <utility>

#include "splitindex/codec/block.hpp"
#include "splitindex/simd/arrays.hpp"
#include "splitindex/writer/column_writer.hpp"
#include "splitindex/writer/dictionary_merger.hpp"
#include "splitindex/writer/variable_writer.hpp"

namespace millrace::splitindex {
namespace {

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
  StringWriter(ColumnHead head, PageSink& sink) : sink_(sink), head_(std::move(head)), variables_(sink) {}

  void add(const BlockValues& values) override {
    Pending& pending = pending_.emplace_back();
    BlockEntry& entry = start_block(head_, values, pending.page);
    if (head_.is_templated()) {
      pending.numbers.reserve(values.texts.size());
      add_lines(values.texts, entry, pending);
    } else {
      loose_.intern(values.texts, pending.numbers);
    }
  }

  [[nodiscard]] bool can_copy(const ColumnReader& source) const override {
    return source.head().layout == head_.layout;
  }

  void copy(std::uint32_t block, ColumnReader& source, const BlockEntry& entry) override {
    if (sources_.empty() || sources_.back() != &source) {
      sources_.push_back(&source);
    }
    Pending& pending = pending_.emplace_back();
    pending.stored = &entry;
    pending.source = sources_.size() - 1;
    head_.blocks.push_back(variables_.copy(block, source, entry));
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
    head_.filter = variables_.finish();
    return std::move(head_);
  }

 private:
  /// A block that waits for the dictionary.
  struct Pending {
    std::string page;                    ///< So far, its rows.
    std::vector<std::uint32_t> numbers;  ///< Of its entries, in their source.
    const BlockEntry* stored = nullptr;  ///< For a copied block, in place of those two,
    std::size_t source = 0;              ///< with its place in `sources_`.
  };

  void add_lines(std::span<const std::string_view> lines, BlockEntry& entry, Pending& pending) {
    std::uint32_t number = 0;
    variables_.add(lines, entry, [&](std::string_view line_template, bool repeats) {
      if (pending.numbers.empty() || (!repeats && line_template != loose_.texts()[number])) {
        number = loose_.intern(line_template);
      }
      pending.numbers.push_back(number);
    });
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

  PageSink& sink_;
  ColumnHead head_;
  std::vector<Pending> pending_;  ///< One for each of the head's blocks.
  Interner loose_;
  std::vector<ColumnReader*> sources_;
  VariableWriter variables_;
  std::vector<std::uint32_t> counts_;  ///< By ordinal, if they are kept.
};

}  // namespace

std::unique_ptr<ColumnWriter> make_string_writer(ColumnHead head, PageSink& sink) {
  return std::make_unique<StringWriter>(std::move(head), sink);
}

}  // namespace millrace::splitindex
