// Conditions on a string as a whole.

#include <absl/container/flat_hash_set.h>

#include "splitindex/codec/variable_filter.hpp"
#include "splitindex/match/dictionary_search.hpp"
#include "splitindex/match/prose_search.hpp"
#include "splitindex/match/text_condition.hpp"

namespace millrace::splitindex {
namespace {

class EqualsAny final : public TextCondition {
 public:
  explicit EqualsAny(std::span<const std::string> texts) : texts_(texts), set_(texts.begin(), texts.end()) {}

  bool matches(std::string_view text) override { return set_.contains(text); }

  EntrySelection select(ColumnReader& strings) override {
    EntrySelection selection(strings);
    for (const std::string& text : texts_) {
      strings.loader().carry_on([&] {
        if (strings.head().is_templated()) {
          select_line(strings, text, selection);
        } else if (const std::optional<std::uint32_t> ordinal = strings.dictionary().find(text)) {
          selection.certain.add(*ordinal);
        }
      });
    }
    if (selection.needles.size() > most_needles) {
      selection.needles.clear();
    }
    return selection;
  }

  EntrySelection select_prose(ColumnReader& prose) override {
    EntrySelection selection(prose);
    for (const std::string& text : texts_) {
      if (std::ranges::none_of(text, is_slot_marker)) {
        splitter_.split(text);
        selection.unread.add(entries_with_rarest_words(prose, words_of(splitter_.line_template())));
      }
    }
    return selection;
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    KeyRange keys{greatest_key, least_key};
    for (const std::string& text : texts_) {
      if (const std::optional<Instant> instant = parse_instant(text)) {
        keys = {std::min(keys.least, instant->nanoseconds), std::max(keys.greatest, instant->nanoseconds)};
      }
    }
    return keys.least <= keys.greatest ? std::optional(keys) : std::nullopt;
  }

 private:
  /// Past this many, it is faster to put each line together than to search the variables for each needle.
  static constexpr std::size_t most_needles = 64;

  void select_line(ColumnReader& strings, std::string_view line, EntrySelection& selection) {
    if (std::ranges::any_of(line, is_slot_marker)) {
      return;
    }
    splitter_.split(line);
    std::vector<std::uint64_t> hashes;
    for (const std::string_view word : splitter_.words()) {
      hashes.push_back(variable_hash(word));
      if (!strings.head().filter.empty()) {
        strings.loader().wish(strings.head().filter[filter_part_of(hashes.back())]);
      }
    }
    const std::optional<std::uint32_t> ordinal = strings.dictionary().find(splitter_.line_template());
    if (ordinal && hashes.empty()) {
      selection.certain.add(*ordinal);
    } else if (ordinal) {
      selection.possible.add(*ordinal);
      selection.variable_hashes.push_back(std::move(hashes));
      selection.needles.emplace_back(splitter_.variables());
    }
  }

  std::span<const std::string> texts_;
  absl::flat_hash_set<std::string_view> set_;
  LineSplitter splitter_;
};

class InRange final : public TextCondition {
 public:
  explicit InRange(const Interval<std::string>& interval) : interval_(interval) {}

  bool matches(std::string_view text) override { return interval_.contains(text); }

  EntrySelection select(ColumnReader& strings) override {
    DictionaryReader& dictionary = strings.dictionary();
    if (strings.head().is_templated()) {
      return judge_entries(strings, dictionary.all(), *this,
                           [&](std::string_view entry) { return judge_start(before_first_slot(entry)); });
    }
    const auto& [lower, upper] = interval_;
    OrdinalRange range = dictionary.all();
    if (lower) {
      strings.loader().carry_on(
          [&] { range.first = dictionary.lower_bound(lower->inclusive ? lower->value : lower->value + '\0'); });
    }
    if (upper) {
      range.end = dictionary.lower_bound(upper->inclusive ? upper->value + '\0' : upper->value);
    }
    EntrySelection selection(strings);
    selection.certain.add(range);
    return selection;
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override {
    const bool is_possible = judge_start("1") != Verdict::none || judge_start("2") != Verdict::none;
    return is_possible ? std::optional(KeyRange{}) : std::nullopt;
  }

 private:
  /// Judges the longer texts that start like this.
  [[nodiscard]] Verdict judge_start(std::string_view start) const {
    const auto& [lower, upper] = interval_;
    const bool holds_lower = lower && lower->value.starts_with(start);
    const bool holds_upper = upper && upper->value.starts_with(start);
    if (interval_.ends_before(start) || (!holds_lower && interval_.starts_after(start))) {
      return Verdict::none;
    }
    return holds_lower || holds_upper ? Verdict::some : Verdict::all;
  }

  const Interval<std::string>& interval_;
};

class SpellsNumberIn final : public TextCondition {
 public:
  explicit SpellsNumberIn(const Interval<Number>& interval) : interval_(interval) {}

  bool matches(std::string_view text) override {
    const std::optional<Number> number = parse_number(text);
    return number && interval_.contains(*number);
  }

  EntrySelection select(ColumnReader& strings) override {
    DictionaryReader& dictionary = strings.dictionary();
    const OrdinalRange range = strings.head().is_templated()
                                   ? dictionary.all()
                                   : OrdinalRange{dictionary.lower_bound("-"), dictionary.lower_bound(":")};
    return judge_entries(strings, range, *this, [](std::string_view entry) {
      const auto fits = [](char byte) { return !is_ascii(byte) || byte == '-' || byte == '+' || byte == '.'; };
      return std::ranges::all_of(entry, fits) ? Verdict::some : Verdict::none;
    });
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override { return std::nullopt; }

 private:
  const Interval<Number>& interval_;
};

class PassesTest final : public TextCondition {
 public:
  explicit PassesTest(const TextTest& test) : test_(test) {}

  bool matches(std::string_view text) override { return text.starts_with(test_.prefix) && test_.passes(text); }

  EntrySelection select(ColumnReader& strings) override {
    const std::string_view start = strings.head().is_templated() ? start_of_template(test_.prefix) : test_.prefix;
    return judge_entries(strings, strings.dictionary().starting_with(start), *this,
                         [](std::string_view /*entry*/) { return Verdict::some; });
  }

  [[nodiscard]] std::optional<KeyRange> dates() const override { return std::nullopt; }

 private:
  const TextTest& test_;
};

}  // namespace

ConditionPointer passes_test(const TextTest& test) {
  return std::make_shared<PassesTest>(test);
}

ConditionPointer equals_any(std::span<const std::string> texts) {
  return std::make_shared<EqualsAny>(texts);
}

ConditionPointer in_range(const Interval<std::string>& interval) {
  return std::make_shared<InRange>(interval);
}

ConditionPointer spells_number_in(const Interval<Number>& interval) {
  return std::make_shared<SpellsNumberIn>(interval);
}

}  // namespace millrace::splitindex
