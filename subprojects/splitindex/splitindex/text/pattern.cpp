#include "splitindex/text/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "splitindex/failure.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {
namespace {

std::string start_of_matches(const RE2& expression) {
  std::string least;
  std::string greatest;
  if (!expression.PossibleMatchRange(&least, &greatest, 64)) {
    return "";
  }
  return {least.begin(), std::ranges::mismatch(least, greatest).in1};
}

}  // namespace

Pattern::Pattern(const TextPattern& query)
    : by_word_(query.scope == TextPattern::Scope::any_word),
      folds_(query.case_insensitive && query.syntax != TextPattern::Syntax::regexp) {
  std::string text = query.pattern;
  if (folds_) {
    fold_case(query.pattern, text);
  }
  switch (query.syntax) {
    case TextPattern::Syntax::prefix:
      pieces_ = {text, ""};
      break;
    case TextPattern::Syntax::wildcard:
      read_wildcard(text);
      break;
    case TextPattern::Syntax::regexp:
      compile(text, query.case_insensitive);
      pieces_ = {start_of_matches(*expression_)};
      break;
  }
}

Pattern::~Pattern() = default;

void Pattern::read_wildcard(std::string_view wildcard) {
  std::string expression;
  bool has_question_mark = false;
  pieces_.emplace_back();
  for (std::size_t at = 0; at < wildcard.size(); ++at) {
    if (wildcard[at] == '*' || wildcard[at] == '?') {
      has_question_mark = has_question_mark || wildcard[at] == '?';
      expression += RE2::QuoteMeta(pieces_.back()) + (wildcard[at] == '*' ? ".*" : ".");
      pieces_.emplace_back();
    } else {
      at += wildcard[at] == '\\' && at + 1 < wildcard.size() ? 1 : 0;
      pieces_.back().push_back(wildcard[at]);
    }
  }
  if (has_question_mark) {
    compile(expression + RE2::QuoteMeta(pieces_.back()), false);
  }
}

void Pattern::compile(const std::string& expression, bool case_insensitive) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  options.set_never_capture(true);
  options.set_case_sensitive(!case_insensitive);
  expression_ = std::make_unique<RE2>(expression, options);
  if (!expression_->ok()) {
    throw Failure({ErrorKind::invalid_argument, "a pattern is not valid: " + expression_->error()});
  }
}

bool Pattern::matches_word(std::string_view folded) const {
  if (expression_) {
    return RE2::FullMatch({folded.data(), folded.size()}, *expression_);
  }
  if (pieces_.size() == 1) {
    return folded == pieces_.front();
  }
  if (!folded.starts_with(pieces_.front())) {
    return false;
  }
  folded.remove_prefix(pieces_.front().size());
  for (std::size_t index = 1; index + 1 < pieces_.size(); ++index) {
    const std::size_t at = folded.find(pieces_[index]);
    if (at == std::string_view::npos) {
      return false;
    }
    folded.remove_prefix(at + pieces_[index].size());
  }
  return folded.ends_with(pieces_.back());
}

bool Pattern::matches(std::string_view text) {
  if (by_word_) {
    return any_word(text, [this](std::string_view word) { return matches_word(word); });
  }
  if (folds_) {
    fold_case(text, folded_);
    return matches_word(folded_);
  }
  return matches_word(text);
}

/// The parts of the piece that no slot could supply must stand in the template.
bool Pattern::may_hold(std::string_view line_template, std::string_view piece) const {
  const SlotAlphabet slots(line_template);
  for (std::size_t begin = 0; begin < piece.size();) {
    std::size_t end = begin;
    while (end < piece.size() && !slots.holds(piece[end])) {
      ++end;
    }
    if (!line_template.contains(piece.substr(begin, end - begin))) {
      return false;
    }
    begin = end + 1;
  }
  return true;
}

Verdict Pattern::judge(std::string_view line_template) {
  // A slot's bytes match nothing but a `*`, which would take the variable as well.
  if ((by_word_ || !expression_) && matches(line_template)) {
    return Verdict::all;
  }
  if (by_word_) {  // Only a variable is left to match.
    const SlotAlphabet slots(line_template);
    const auto fits = [&](char character) { return slots.holds(character); };
    const bool possible = std::ranges::all_of(pieces_, [&](auto& piece) { return std::ranges::all_of(piece, fits); });
    return possible ? Verdict::some : Verdict::none;
  }
  if (folds_) {
    fold_case(line_template, folded_);
    line_template = folded_;
  }
  const std::string_view start = before_first_slot(line_template);
  const std::string_view first = pieces_.front();
  const bool possible = (start.starts_with(first) || first.starts_with(start)) &&
                        std::ranges::all_of(pieces_, [&](auto& piece) { return may_hold(line_template, piece); });
  return possible ? Verdict::some : Verdict::none;
}

std::string_view Pattern::prefix() const {
  return letter_case() == simd::Case::exact ? std::string_view(pieces_.front()) : std::string_view();
}

bool Pattern::is_only_prefix() const {
  return letter_case() == simd::Case::exact && !expression_ && pieces_.size() == 2 && pieces_.back().empty();
}

std::string_view Pattern::required_piece() const {
  return *std::ranges::max_element(pieces_, {}, &std::string::size);
}

}  // namespace millrace::splitindex
