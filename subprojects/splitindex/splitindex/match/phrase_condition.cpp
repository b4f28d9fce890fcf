#include "splitindex/codec/variable_filter.hpp"
#include "splitindex/document/date_text.hpp"
#include "splitindex/match/coded_phrase.hpp"
#include "splitindex/match/dictionary_search.hpp"
#include "splitindex/match/prose_search.hpp"
#include "splitindex/match/text_condition.hpp"
#include "splitindex/text/phrase.hpp"

namespace millrace::splitindex {
namespace {

class HasPhrase final : public TextCondition {
 public:
  explicit HasPhrase(const Phrase& phrase)
      : words_(phrase.words),
        last_is_prefix_(phrase.last_is_prefix),
        is_sloppy_(phrase.slop > 0),
        test_(phrase.words, phrase.slop, phrase.last_is_prefix) {}

  bool matches(std::string_view text) override { return test_.matches(text); }

  EntrySelection select(ColumnReader& strings) override {
    if (words_.size() > 1) {
      strings.wish_shared();
    }
    EntrySelection selection(strings);
    OrdinalSet with_all_words = entries_with_all_words(strings, selection);
    selection.certain = words_.size() == 1 ? std::move(with_all_words) : those_in_order(strings, with_all_words);
    selection.possible.remove(selection.certain);
    return selection;
  }

  EntrySelection select_prose(ColumnReader& prose) override {
    if (words_.size() == 1) {
      return select(prose);
    }
    EntrySelection selection(prose);
    const bool is_fixed = std::ranges::none_of(words_, [&](auto& word) { return may_vary(word, prose.head()); });
    const auto whole_words = words_.first(words_.size() - (last_is_prefix_ ? 1 : 0));
    selection.unread =
        is_fixed ? entries_with_rarest_words(prose, whole_words) : entries_with_all_words(prose, selection);
    if (!is_sloppy_) {
      selection.coded_test = std::bind_front(&CodedPhrase::is_in, CodedPhrase(prose, words_, last_is_prefix_));
    }
    return selection;
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    return std::ranges::all_of(words_, may_be_in_date) ? std::optional(KeyRange{}) : std::nullopt;
  }

 private:
  [[nodiscard]] bool is_prefix(const std::string& word) const { return last_is_prefix_ && &word == &words_.back(); }

  [[nodiscard]] bool may_vary(const std::string& word, const ColumnHead& head) const {
    return !head.filter.empty() && may_be_variable(is_prefix(word) ? word + '0' : word);
  }

  /// Notes in `selection` the entries whose variables could complete the phrase, and what those must hold.
  OrdinalSet entries_with_all_words(ColumnReader& strings, EntrySelection& selection) const {
    const ColumnHead& head = strings.head();
    OrdinalSet with_all_words = OrdinalSet::all(head.dictionary.size());
    OrdinalSet with_fixed_words = with_all_words;
    bool may_use_variables = false;
    for (const std::string& word : words_) {
      const bool varies = may_vary(word, head);
      if (varies && !is_prefix(word)) {
        strings.loader().wish(head.filter[filter_part_of(variable_hash(word))]);
      }
      OrdinalSet entries(head.dictionary.size());
      strings.loader().carry_on(
          [&] { entries = (is_prefix(word) ? entries_with_word_start : entries_with_word)(strings, word); });
      with_all_words.keep(entries);
      if (!varies) {
        with_fixed_words.keep(entries);
      } else if (!is_prefix(word) && (words_.size() == 1 || entries.empty())) {
        require_variable(word, selection);
      } else if (is_prefix(word) && !may_use_variables && is_stored_as_spelled(word)) {
        selection.needles = {word};
      }
      may_use_variables = may_use_variables || varies;
    }
    if (may_use_variables) {
      selection.possible = std::move(with_fixed_words);
    }
    return with_all_words;
  }

  static void require_variable(const std::string& word, EntrySelection& selection) {
    selection.variable_hashes.resize(1);
    selection.variable_hashes.front().push_back(variable_hash(word));
    std::vector<std::string> forms = stored_forms(word);
    if (selection.needles.empty() || forms.front().size() > selection.needles.front().size()) {
      selection.needles = std::move(forms);
    }
  }

  OrdinalSet those_in_order(ColumnReader& strings, const OrdinalSet& entries) const {
    DictionaryReader& dictionary = strings.dictionary();
    OrdinalSet in_order(dictionary.size());
    const bool had_pages = strings.loader().carry_on([&] {
      entries.for_each([&](std::uint32_t ordinal) {
        if (test_.matches(dictionary.at(ordinal))) {
          in_order.add(ordinal);
        }
      });
    });
    if (!had_pages) {
      entries.for_each([&](std::uint32_t ordinal) { dictionary.wish(ordinal); });
    }
    return in_order;
  }

  std::span<const std::string> words_;
  bool last_is_prefix_;
  bool is_sloppy_;
  PhraseTest test_;
};

}  // namespace

ConditionPointer has_phrase(const Phrase& phrase) {
  return std::make_shared<HasPhrase>(phrase);
}

}  // namespace millrace::splitindex
