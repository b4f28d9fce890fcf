#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mapping/tokenizer.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {
class Pattern;
}

namespace millrace::mapping {

/// These tokens in a row or, if there is a pattern, any token that fits it.
struct WantedTokens {
  std::vector<std::string> tokens;
  bool last_is_prefix = false;
  bool ignores_case = false;  ///< If so, `tokens` are in lower case.
  std::optional<splitindex::TextPattern> pattern = {};
};

/// A `TextTest` on the tokens of a value. Thread-safe.
class TokenTest {
 public:
  /// The pattern must be valid.
  TokenTest(Analyzer analyzer, WantedTokens wanted);

  bool operator()(std::string_view value) const;

  [[nodiscard]] const Tokenizer& tokenizer() const { return analyzer_.tokenizer(); }
  [[nodiscard]] const WantedTokens& wanted() const { return wanted_; }

 private:
  Analyzer analyzer_;
  WantedTokens wanted_;
  std::shared_ptr<const splitindex::Pattern> pattern_;
};

}  // namespace millrace::mapping
