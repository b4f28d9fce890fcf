#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace re2 {
class RE2;
}

namespace millrace::mapping {

inline constexpr std::uint64_t max_gram_length = 64;

/// How a text is cut into the tokens that it is found by.
struct Tokenizer {
  enum class Cut : std::uint8_t {
    whole,
    matches,      ///< Each match of `pattern` is a token.
    separators,   ///< So is what lies between them.
    identifiers,  ///< Words, cut again where the letter case changes or digits begin or end.
    grams,
    leading_grams,
  };

  Cut cut = Cut::whole;
  std::string pattern = {};
  std::uint64_t shortest_gram = 1;
  std::uint64_t longest_gram = 1;
  bool lowercase = false;
  bool without_accents = false;

  bool operator==(const Tokenizer&) const = default;
};

/// The pattern of a run of letters and digits.
inline constexpr std::string_view word_pattern = R"([\pL\pM\pN]+)";

/// Null if there is none of that name.
const Tokenizer* built_in_tokenizer(std::string_view name);

/// A tokenizer that is ready for use. Thread-safe, and cheap to copy.
class Analyzer {
 public:
  static Result<Analyzer> of(const Tokenizer& tokenizer);

  [[nodiscard]] const Tokenizer& tokenizer() const { return tokenizer_; }
  [[nodiscard]] std::vector<std::string> tokens(std::string_view text) const;

  /// The text with its letters as they are in tokens.
  [[nodiscard]] std::string normalized(std::string_view text) const;

 private:
  Analyzer() = default;

  [[nodiscard]] std::vector<std::string_view> pieces(std::string_view text) const;

  Tokenizer tokenizer_;
  std::shared_ptr<const re2::RE2> expression_;
};

std::string to_lowercase(std::string_view text);

}  // namespace millrace::mapping
