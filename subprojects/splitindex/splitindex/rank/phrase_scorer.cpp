#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "splitindex/codec/word_index.hpp"
#include "splitindex/collect/selection.hpp"
#include "splitindex/match/coded_phrase.hpp"
#include "splitindex/match/dictionary_search.hpp"
#include "splitindex/rank/scorer.hpp"
#include "splitindex/text/phrase.hpp"

namespace millrace::splitindex {
namespace {

// BM25's usual constants.
constexpr float saturation = 1.2F;
constexpr float length_bias = 0.75F;

struct Counts {
  float frequency = 0;
  std::uint32_t length = 0;  ///< In words. Dates have none.
};

/// Long fields count by the first four bits of their length, as in Lucene, so that hits come in the order users know.
std::uint32_t rounded(std::uint32_t length) {
  constexpr std::uint32_t exact = 24;
  const int dropped = length > exact ? std::max(static_cast<int>(std::bit_width(length - exact)) - 4, 0) : 0;
  return length > exact ? exact + ((length - exact) >> dropped << dropped) : length;
}

/// Counts a phrase in the values of one column.
class Counter {
 public:
  Counter(ColumnReader& column, const Phrase& phrase, const PhraseTest& test) : column_(column), test_(test) {
    const ColumnHead& head = column.head();
    const bool may_vary = phrase.last_is_prefix || std::ranges::any_of(phrase.words, may_be_variable);
    if (column.type() != ColumnType::string || (may_vary && !head.filter.empty())) {
      return;
    }
    if (head.is_prose()) {
      prepare_prose(phrase);
      return;
    }
    by_entry_.resize(head.dictionary.size());
    is_complete_ = phrase.words.size() == 1 && !phrase.last_is_prefix && is_indexed(column, phrase.words.front());
    if (is_complete_) {
      std::ranges::transform(read_lengths(index_entry_of(column, ""), head.dictionary.size()), by_entry_.begin(),
                             [](std::uint32_t length) { return Counts{0, length}; });
      for_each_posting(index_entry_of(column, phrase.words.front()), head.dictionary.size(),
                       [&](std::uint32_t ordinal, std::uint32_t times) {
                         by_entry_[ordinal].frequency = static_cast<float>(times);
                       });
    } else if (head.dictionary.pages.size() <= most_pages_counted_ahead) {
      for (std::uint32_t ordinal = 0; ordinal < by_entry_.size(); ++ordinal) {
        by_entry_[ordinal] = count(column.entry_text(ordinal));
      }
      is_complete_ = true;
    }
  }

  [[nodiscard]] ColumnReader& column() const { return column_; }
  /// The counts of all entries, or of none.
  [[nodiscard]] std::span<const Counts> known() const {
    return std::span(by_entry_).first(is_complete_ ? by_entry_.size() : 0);
  }

  void add_to(const Picked& values, ValuePicker& picker, Counts* by_row) {
    const std::span<const std::uint32_t> ordinals = picker.codes(values);
    for (std::uint32_t item = 0; item < values.size(); ++item) {
      const Counts counts =
          by_entry_.empty() ? of_value(values.entry, values.index_at(item)) : of_entry(ordinals[item]);
      Counts& sum = by_row[values.items.row_at(item)];
      sum = {sum.frequency + counts.frequency, sum.length + counts.length};
    }
  }

 private:
  static constexpr std::size_t most_pages_counted_ahead = 8;

  struct Posting {
    std::uint32_t ordinal = 0;
    std::uint32_t times = 0;
  };

  [[nodiscard]] Counts count(std::string_view text) const {
    return {test_.frequency(text), column_.type() == ColumnType::string ? count_words(text) : 0};
  }

  void prepare_prose(const Phrase& phrase) {
    if (phrase.words.size() > 1 && phrase.slop == 0) {
      coded_phrase_.emplace(column_, phrase.words, phrase.last_is_prefix);
    } else if (phrase.words.size() == 1 && !phrase.last_is_prefix) {
      postings_.emplace();
      for_each_posting(index_entry_of(column_, phrase.words.front()), column_.dictionary().size(),
                       [&](std::uint32_t ordinal, std::uint32_t times) { postings_->push_back({ordinal, times}); });
    }
  }

  Counts of_value(const BlockEntry& entry, std::uint32_t index) {
    if (!coded_phrase_ && !postings_) {
      return count(column_.text(entry, index));
    }
    const std::uint32_t ordinal = ordinals_of(entry).first + index;
    const std::uint32_t times =
        postings_ ? times_in(ordinal) : coded_phrase_->count_in(column_.dictionary().at(ordinal));
    return {static_cast<float>(times), column_.block(entry).lengths[index]};
  }

  /// Most entries that are asked about are the one after the last.
  std::uint32_t times_in(std::uint32_t ordinal) {
    const std::span<const Posting> postings = *postings_;
    if (next_posting_ >= postings.size() || postings[next_posting_].ordinal != ordinal) {
      next_posting_ = std::ranges::lower_bound(postings, ordinal, {}, &Posting::ordinal) - postings.begin();
    }
    const bool has_word = next_posting_ < postings.size() && postings[next_posting_].ordinal == ordinal;
    return has_word ? postings[next_posting_++].times : 0;
  }

  Counts of_entry(std::uint32_t ordinal) {
    if (!is_complete_ && by_entry_[ordinal].length == 0) {
      by_entry_[ordinal] = count(column_.entry_text(ordinal));
    }
    return by_entry_[ordinal];
  }

  ColumnReader& column_;
  const PhraseTest& test_;
  std::vector<Counts> by_entry_;  ///< Empty if the counts depend on more than the entry.
  bool is_complete_ = false;

  // In prose, one of these spares spelling the values:
  std::optional<CodedPhrase> coded_phrase_;
  std::optional<std::vector<Posting>> postings_;
  std::size_t next_posting_ = 0;
};

class PhraseScorer final : public Scorer {
 public:
  PhraseScorer(const Phrase& phrase, float weight, SplitReader& split)
      : test_(phrase.words, phrase.slop, phrase.last_is_prefix),
        weight_(weight * (1 + saturation)),
        average_length_(phrase.average_length),
        layout_(split.layout()) {
    const ConditionPointer condition = has_phrase(phrase);
    for (ColumnReader* column : split.columns_of(phrase.field)) {
      const bool gives_length = average_length_ > 0 && column->type() == ColumnType::string;
      if (gives_length || match_text(*column, condition)) {
        counters_.emplace_back(*column, phrase, test_);
      }
    }
    if (counters_.size() == 1 && !counters_.front().known().empty()) {
      best_of_one_value_ = 0;
      for (const Counts counts : counters_.front().known()) {
        best_of_one_value_ = counts.frequency > 0 ? std::max(best_of_one_value_, score_of(counts)) : best_of_one_value_;
      }
    }
  }

  void score(std::uint32_t block, const RowSet& rows, float* by_row) override {
    Counts* counts = counts_.with_room(max_block_rows);
    rows.for_each([&](std::uint32_t row) { counts[row] = {}; });
    const Selection selection = selector_.of(block, layout_.rows_in(block), rows);
    for (Counter& counter : counters_) {
      if (const BlockEntry* entry = counter.column().head().find(block); entry != nullptr && selection.size > 0) {
        counter.add_to(picker_.pick(counter.column(), *entry, selection), picker_, counts);
      }
    }
    rows.for_each([&](std::uint32_t row) { by_row[row] = score_of(counts[row]); });
  }

  [[nodiscard]] float ceiling(std::uint32_t block) const override {
    const BlockEntry* entry = counters_.size() == 1 ? counters_.front().column().head().find(block) : nullptr;
    return entry != nullptr && !entry->has_several_per_row() ? best_of_one_value_ : weight_;
  }

 private:
  [[nodiscard]] float score_of(Counts counts) const {
    const float relative_length =
        average_length_ > 0 ? static_cast<float>(rounded(counts.length)) / average_length_ : 1;
    return weight_ *
           (counts.frequency / (counts.frequency + (saturation * (1 - length_bias + (length_bias * relative_length)))));
  }

  PhraseTest test_;
  float weight_;
  float average_length_;
  float best_of_one_value_ = weight_;
  const RowLayout& layout_;
  std::vector<Counter> counters_;
  Selector selector_;
  ValuePicker picker_;
  Scratch<Counts> counts_;
};

}  // namespace

std::unique_ptr<Scorer> make_phrase_scorer(const Phrase& phrase, float weight, SplitReader& split) {
  return std::make_unique<PhraseScorer>(phrase, weight, split);
}

}  // namespace millrace::splitindex
