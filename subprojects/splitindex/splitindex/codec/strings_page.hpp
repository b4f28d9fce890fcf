#pragma once

// A strings page is a varint count, a packed array of the strings' lengths, one of how many bytes each shares with the
// start of the one before, and a blob of the bytes that they do not share.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/codec/blob.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/simd/find.hpp"

namespace millrace::splitindex {

std::size_t shared_prefix_size(std::string_view left, std::string_view right);

struct PageStyle {
  std::size_t bytes = 16 << 10;  ///< As large as a page should be, to be read for the sake of one string.
  Squeeze squeeze = Squeeze::all;
};

/// Codes are dense as they are, so reading a larger page of them costs no more.
inline constexpr PageStyle coded_pages{64 << 10, Squeeze::repeats};

class StringsPageBuilder {
 public:
  explicit StringsPageBuilder(PageStyle style = {}) : style_(style) {}

  void add(std::string_view text);

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(lengths_.size()); }
  [[nodiscard]] bool is_full() const { return text_bytes_ >= style_.bytes; }
  /// The last string added, to this page or the one before.
  [[nodiscard]] std::string_view last() const { return last_.view(); }

  /// Gives the page and starts another.
  std::string finish();

 private:
  PageStyle style_;
  std::vector<std::uint32_t> lengths_;
  std::vector<std::uint32_t> shared_;
  ByteBuffer unshared_;
  ByteBuffer last_;
  std::size_t text_bytes_ = 0;
};

class StringsPage {
 public:
  /// This many bytes past any of its strings can be read.
  static constexpr std::size_t padding = simd::PairFilter::places + 1;

  explicit StringsPage(std::string_view page, std::uint32_t count);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }
  [[nodiscard]] std::size_t memory_bytes() const { return bytes_.size() + (starts_.size() * sizeof starts_[0]); }
  /// All the strings, end to end.
  [[nodiscard]] std::string_view bytes() const { return bytes_.view().substr(0, starts_.back()); }

  std::string_view operator[](std::uint32_t index) const {
    return {bytes_.view().data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

  /// How many strings of a sorted page are less than `text`.
  [[nodiscard]] std::uint32_t lower_bound(std::string_view text) const;

  /// Calls `visit` with the index of each string that holds `needle`, which is not empty.
  template <class Visit>
  void for_each_holding(std::string_view needle, simd::Case letter_case, Visit visit) const {
    if (lacks_a_pair_of(needle)) {
      return;
    }
    auto next_start = starts_.begin();
    for (std::size_t from = 0;;) {
      const std::size_t found = simd::find(bytes().substr(from), needle, letter_case);
      if (found == std::string_view::npos) {
        return;
      }
      from += found;
      next_start = std::upper_bound(next_start, starts_.end(), from);
      if (from + needle.size() <= *next_start) {
        visit(static_cast<std::uint32_t>(next_start - starts_.begin() - 1));
        from = *next_start;
      } else {
        ++from;
      }
    }
  }

 private:
  /// Whether two letters that follow each other in the needle never do in the page, in any case. Variables are mostly
  /// numbers, so that often spares a scan. The pairs are noted once a page turns out to be searched more than once.
  [[nodiscard]] bool lacks_a_pair_of(std::string_view needle) const;

  ByteBuffer bytes_;
  std::vector<std::uint32_t> starts_;
  mutable std::atomic<bool> was_searched_ = false;
  mutable std::once_flag pairs_noted_;
  mutable std::array<std::uint32_t, 27> followers_{};  ///< For each letter, and then all else, a bit for each.
};

}  // namespace millrace::splitindex
