#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "splitindex/simd/packing.hpp"

namespace millrace::splitindex {

/// The planes of a packed array, which are cut once it has been scanned for about as long as cutting takes. So an array
/// that is scanned once pays nothing, and no array pays more than twice what it had to. Thread-safe.
class BitPlanes {
 public:
  /// Counts a scan of the array, which is the same each time, and gives it with its planes if it has any by now.
  /// Calls `on_cut` with their size in bytes when it makes them.
  template <class OnCut>
  simd::Packed for_scan(simd::Packed packed, OnCut on_cut) {
    packed.planes = ready_.load(std::memory_order_acquire);
    if (packed.planes == nullptr && ++scans_ == 2 + (packed.width / 3)) {
      words_.resize(packed.width * simd::plane_word_count(packed.count));
      simd::cut_into_planes(packed, words_.data());
      packed.planes = words_.data();
      ready_.store(packed.planes, std::memory_order_release);
      on_cut(words_.size() * sizeof words_[0]);
    }
    return packed;
  }

 private:
  std::atomic<const std::uint64_t*> ready_ = nullptr;
  std::atomic<std::uint64_t> scans_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace millrace::splitindex
