#pragma once

// Chooses how a column of strings is stored.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/codec/column_head.hpp"

namespace millrace::splitindex {

/// The starts of a column's first values.
class TextSample {
 public:
  [[nodiscard]] bool is_full() const { return bytes_ >= 64 << 10 || texts_.size() >= 1024; }
  void add(std::string_view text) { bytes_ += texts_.emplace_back(text.substr(0, 1 << 10)).size(); }

  /// Whether its templates are many words long, differ, and have too little in common to gain from being sorted.
  [[nodiscard]] bool is_prose() const;

 private:
  std::vector<std::string> texts_;
  std::size_t bytes_ = 0;
};

struct TextStatistics {
  /// Takes in a column that is to be merged.
  void add(const ColumnHead& stored);

  std::uint64_t value_count = 0;
  std::uint64_t text_bytes = 0;
  HyperLogLog<8> distinct;
  std::function<TextSample()> sample;  ///< Asked for only if the rest does not decide.

  // Of the stored columns that are large enough for their layout to count:
  std::uint64_t template_values = 0;
  std::uint64_t prose_values = 0;
  HyperLogLog<8> prose_templates;
};

TextLayout choose_layout(const TextStatistics& statistics);

}  // namespace millrace::splitindex
