#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/query/query.hpp"
#include "splitindex/simd/find.hpp"
#include "splitindex/verdict.hpp"

namespace re2 {
class RE2;
}

namespace millrace::splitindex {

/// A prefix, wildcard or regular expression, ready to try on texts. Not thread-safe.
class Pattern {
 public:
  explicit Pattern(const TextPattern& query);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  bool matches(std::string_view text);
  /// Tries one word, or a whole text, that is already folded as far as it must be.
  [[nodiscard]] bool matches_word(std::string_view folded) const;

  /// Which of the lines of a template that has slots match.
  Verdict judge(std::string_view line_template);

  /// What every match starts with, exactly.
  [[nodiscard]] std::string_view prefix() const;
  /// What every matching word starts with.
  [[nodiscard]] std::string_view word_prefix() const { return pieces_.front(); }
  /// Whether every text with the `prefix` matches.
  [[nodiscard]] bool is_only_prefix() const;

  /// The longest piece that every match holds.
  [[nodiscard]] std::string_view required_piece() const;
  /// Whether that piece stands there as it is, or once folded.
  [[nodiscard]] simd::Case letter_case() const { return folds_ || by_word_ ? simd::Case::ignored : simd::Case::exact; }

 private:
  void read_wildcard(std::string_view wildcard);
  void compile(const std::string& expression, bool case_insensitive);
  [[nodiscard]] bool may_hold(std::string_view line_template, std::string_view piece) const;

  bool by_word_;
  bool folds_;
  std::vector<std::string> pieces_;       ///< The plain runs between the wildcards, the first and last even if empty.
  std::unique_ptr<re2::RE2> expression_;  ///< Unless the pieces have only `*` between them.
  std::string folded_;
};

}  // namespace millrace::splitindex
