#include "mapping/token_test.hpp"

#include <algorithm>
#include <utility>

#include "splitindex/text/pattern.hpp"

namespace millrace::mapping {

TokenTest::TokenTest(Analyzer analyzer, WantedTokens wanted)
    : analyzer_(std::move(analyzer)),
      wanted_(std::move(wanted)),
      pattern_(wanted_.pattern ? std::make_shared<const splitindex::Pattern>(*wanted_.pattern) : nullptr) {}

bool TokenTest::operator()(std::string_view value) const {
  std::vector<std::string> tokens = analyzer_.tokens(value);
  if (wanted_.ignores_case) {
    std::ranges::transform(tokens, tokens.begin(), to_lowercase);
  }
  if (pattern_) {
    return std::ranges::any_of(tokens, [this](const std::string& token) { return pattern_->matches_word(token); });
  }
  const auto same = [this](const std::string& token, const std::string& asked) {
    return wanted_.last_is_prefix && &asked == &wanted_.tokens.back() ? token.starts_with(asked) : token == asked;
  };
  return !std::ranges::search(tokens, wanted_.tokens, same).empty();
}

}  // namespace millrace::mapping
