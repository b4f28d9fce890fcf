#pragma once

// A token is a word or a slot of a template, as it is spelled, with all that follows it up to the next. What comes
// before the first is a token too. So tokens laid end to end give the template back, and a phrase is a run of them.
//
//     (Sea water, _ m down)   ->   "("  "Sea "  "water, "  "_ "  "m "  "down)"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace millrace::splitindex {

/// Cuts one template after another.
class TokenCutter {
 public:
  /// The tokens, which are valid until the next call.
  std::span<const std::string_view> cut(std::string_view line_template);

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::string_view> tokens_;
};

}  // namespace millrace::splitindex
