// The pages of a column of prose lie in this order: variables, vocabulary, dictionary, word index, blocks, filter. The
// codes are known only once all tokens are counted, so new entries wait with the numbers that their tokens came in.

#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "base/checksum.hpp"
#include "splitindex/codec/block.hpp"
#include "splitindex/text/tokens.hpp"
#include "splitindex/text/words.hpp"
#include "splitindex/writer/column_writer.hpp"
#include "splitindex/writer/variable_writer.hpp"
#include "splitindex/writer/vocabulary_merger.hpp"
#include "splitindex/writer/word_index_merger.hpp"

namespace millrace::splitindex {
namespace {

class ProseWriter final : public ColumnWriter {
 public:
  ProseWriter(ColumnHead head, PageSink& sink) : sink_(sink), head_(std::move(head)), variables_(sink) {}

  void add(const BlockValues& values) override {
    Pending& pending = pending_.emplace_back();
    BlockEntry& entry = start_block(head_, values, pending.page);
    variables_.add(values.texts, entry,
                   [&](std::string_view line_template, bool /*repeats*/) { add_entry(line_template, pending); });
    const std::vector<std::uint32_t> lengths = index_block();
    put_packed(pending.page, lengths);
    entry.word_count = std::ranges::fold_left(lengths, std::uint64_t{0}, std::plus());
    place(entry);
  }

  [[nodiscard]] bool can_copy(const ColumnReader& source) const override { return source.head().is_prose(); }

  void copy(std::uint32_t block, ColumnReader& source, const BlockEntry& stored) override {
    if (sources_.empty() || sources_.back() != &source) {
      sources_.push_back(&source);
      ordinals_.emplace_back(source.dictionary().size(), no_ordinal);
      head_.vocabulary.distinct_templates.merge(source.head().vocabulary.distinct_templates);
    }
    pending_.push_back({std::string(source.loader().read(stored.page)), {}, {}, &stored, sources_.size() - 1});
    std::ranges::iota(std::span(ordinals_.back()).subspan(stored.least, stored.value_count), entry_count_);
    place(head_.blocks.emplace_back(variables_.copy(block, source, stored)));
  }

  ColumnHead finish() override {
    if (head_.blocks.empty()) {
      return std::move(head_);
    }
    const std::vector<Renumbering> codes = merge_vocabularies(loose_, sources_, head_.vocabulary, sink_);
    write_dictionary(codes);
    write_word_index(codes);
    for (std::size_t index = 0; index < pending_.size(); ++index) {
      BlockEntry& entry = head_.blocks[index];
      const std::uint64_t last_bit = std::uint64_t{1} << (entry.greatest >> head_.mask_shift());
      entry.ordinal_mask = last_bit | (last_bit - (std::uint64_t{1} << (entry.least >> head_.mask_shift())));
      entry.page = sink_.add(pending_[index].page);
    }
    head_.filter = variables_.finish();
    return std::move(head_);
  }

 private:
  /// A block that waits for the vocabulary.
  struct Pending {
    std::string page;
    ByteBuffer entries;                  ///< End to end, with numbers of `loose_` for codes.
    std::vector<std::uint32_t> sizes;    ///< Of each of them.
    const BlockEntry* stored = nullptr;  ///< For a copied block, in place of those two,
    std::size_t source = 0;              ///< with its place in `sources_`.
  };

  // What `words_of_tokens_` has for a token whose word is not in the index.
  static constexpr std::uint32_t no_word = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint32_t slot_word = no_word - 1;
  // What `block_tokens_` has after the tokens of each entry.
  static constexpr std::uint32_t end_of_entry = std::numeric_limits<std::uint32_t>::max();

  void add_entry(std::string_view line_template, Pending& pending) {
    head_.vocabulary.distinct_templates.add(checksum(line_template));
    loose_.tokens.intern(cutter_.cut(line_template), numbers_);
    const std::size_t start = pending.entries.size();
    append_codes(numbers_, pending.entries);
    pending.sizes.push_back(static_cast<std::uint32_t>(pending.entries.size() - start));
    block_tokens_.insert(block_tokens_.end(), numbers_.begin(), numbers_.end());
    block_tokens_.push_back(end_of_entry);
  }

  /// Finds the words of the tokens that came with the last block.
  void note_new_tokens() {
    TextArena folded;
    std::vector<std::string_view> words;
    const std::size_t first_new = words_of_tokens_.size();
    for (const std::string_view token : loose_.tokens.texts().subspan(first_new)) {
      WordCursor cursor(token);
      const std::string_view word = cursor.next();
      words_of_tokens_.push_back(word.empty() ? no_word : word == WordCursor::slot ? slot_word : words.size());
      if (words_of_tokens_.back() < slot_word) {
        words.push_back(folded.keep(word));
      }
    }
    index_.words().intern(words, numbers_);
    for (std::uint32_t& word : std::span(words_of_tokens_).subspan(first_new)) {
      word = word < slot_word ? numbers_[word] : word;
    }
    loose_.counts.resize(words_of_tokens_.size());
  }

  /// Gives the length of each entry, in words.
  std::vector<std::uint32_t> index_block() {
    note_new_tokens();
    std::vector<std::uint32_t> lengths;
    std::uint32_t length = 0;
    for (const std::uint32_t token : block_tokens_) {
      if (token == end_of_entry) {
        lengths.push_back(std::exchange(length, 0));
        index_.end_entry();
        continue;
      }
      ++loose_.counts[token];
      const std::uint32_t word = words_of_tokens_[token];
      length += word != no_word ? 1 : 0;
      if (word < slot_word) {
        index_.add(word, entry_count_ + static_cast<std::uint32_t>(lengths.size()));
      }
    }
    block_tokens_.clear();
    return lengths;
  }

  /// Gives the block the next ordinals.
  void place(BlockEntry& entry) {
    entry.least = std::exchange(entry_count_, entry_count_ + entry.value_count);
    entry.greatest = entry_count_ - 1;
  }

  void write_dictionary(std::span<const Renumbering> new_codes) {
    StringsWriter dictionary(sink_, coded_pages);
    CodeReader reader;
    ByteBuffer recoded;
    const auto add = [&](std::string_view entry, const Renumbering& renumbering) {
      const std::span<std::uint32_t> codes = reader.read(entry, renumbering.size());
      std::ranges::transform(codes, codes.begin(), [&](std::uint32_t code) { return renumbering[code]; });
      recoded.clear();
      append_codes(codes, recoded);
      dictionary.add(recoded.view());
    };
    for (Pending& pending : pending_) {
      const ByteBuffer entries = std::move(pending.entries);
      for (ByteReader rest(entries.view()); const std::uint32_t size : pending.sizes) {
        add(rest.bytes(size), new_codes.back());
      }
      for (std::uint32_t index = 0; pending.stored != nullptr && index < pending.stored->value_count; ++index) {
        add(sources_[pending.source]->dictionary().at(pending.stored->least + index), new_codes[pending.source]);
      }
    }
    head_.dictionary.pages = dictionary.finish();
  }

  void write_word_index(std::span<const Renumbering> new_codes) {
    for (std::size_t token = 0; token < words_of_tokens_.size(); ++token) {
      if (words_of_tokens_[token] < slot_word) {
        index_.add_code(words_of_tokens_[token], new_codes.back()[token]);
      }
    }
    std::vector<StoredWordIndex> stored;
    stored.reserve(sources_.size());
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      stored.push_back({&sources_[source]->word_index(), ordinals_[source], new_codes[source]});
    }
    head_.word_index = merge_word_indexes(stored, index_, {}, sink_);
  }

  PageSink& sink_;
  ColumnHead head_;
  VariableWriter variables_;
  std::vector<Pending> pending_;  ///< One for each of the head's blocks.
  std::uint32_t entry_count_ = 0;

  TokenCutter cutter_;
  TokenTally loose_;
  std::vector<std::uint32_t> words_of_tokens_;  ///< The number in `index_` of each loose token's word.
  WordIndexBuilder index_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> block_tokens_;

  std::vector<ColumnReader*> sources_;
  std::vector<Renumbering> ordinals_;  ///< For each source.
};

}  // namespace

std::unique_ptr<ColumnWriter> make_prose_writer(ColumnHead head, PageSink& sink) {
  return std::make_unique<ProseWriter>(std::move(head), sink);
}

}  // namespace millrace::splitindex
