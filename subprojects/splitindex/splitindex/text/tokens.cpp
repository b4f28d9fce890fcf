#include "splitindex/text/tokens.hpp"

#include <optional>

#include "splitindex/simd/find.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {
namespace {

std::size_t word_starts(std::string_view line_template, std::uint32_t* starts) {
  if (const std::optional<std::size_t> count = simd::ascii_word_starts(line_template, starts)) {
    return *count;
  }
  std::size_t count = 0;
  for (WordCursor cursor(line_template); !cursor.next().empty();) {
    starts[count++] = static_cast<std::uint32_t>(cursor.start());
  }
  return count;
}

}  // namespace

std::span<const std::string_view> TokenCutter::cut(std::string_view line_template) {
  if (starts_.size() < line_template.size() + 2) {
    starts_.resize(line_template.size() + 2);
  }
  const std::size_t words = word_starts(line_template, &starts_[1]);
  starts_[words + 1] = static_cast<std::uint32_t>(line_template.size());
  const auto edges = std::span(starts_).first(words + 2).subspan(starts_[1] == 0 ? 1 : 0);
  tokens_.resize(edges.size() - 1);
  for (std::size_t token = 0; token < tokens_.size(); ++token) {
    tokens_[token] = {line_template.data() + edges[token], edges[token + 1] - edges[token]};
  }
  return tokens_;
}

}  // namespace millrace::splitindex
