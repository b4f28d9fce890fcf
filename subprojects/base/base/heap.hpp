#pragma once

// How much of the heap is in use, and a way to stop the work that takes it past a limit. A program takes part by
// calling `count` from its allocation functions. Nothing here makes an allocation fail.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>

#include "base/result.hpp"

namespace millrace::heap {

namespace detail {

/// A thread adds to the total in steps of this size, so that most allocations touch nothing shared.
inline constexpr std::int64_t step_bytes = 256 << 10;
inline constinit thread_local std::int64_t unreported_bytes = 0;
void report() noexcept;

}  // namespace detail

/// Takes the size of an allocation, or minus the size of what is freed.
inline void count(std::int64_t bytes) noexcept {
  detail::unreported_bytes += bytes;
  if (detail::unreported_bytes > detail::step_bytes || detail::unreported_bytes < -detail::step_bytes) [[unlikely]] {
    detail::report();
  }
}

void set_limit(std::size_t bytes);

/// Watches one piece of work on this thread, and asks it to stop if it grows by megabytes while the heap is past its
/// limit. Light work is never stopped.
class Watch {
 public:
  explicit Watch(const std::stop_token& other_reason);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// For the work to heed.
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }

  /// If it was stopped for its size: `too_large` where it took much of the limit itself, and otherwise `unavailable`.
  [[nodiscard]] std::optional<Error> complaint() const;

 private:
  friend void detail::report() noexcept;

  struct Forward {
    void operator()() const { watch.stop_.request_stop(); }
    Watch& watch;
  };

  std::stop_source stop_;
  std::stop_callback<Forward> forward_;
  std::int64_t growth_ = 0;
  std::optional<std::int64_t> stopped_at_;
  Watch* outer_;
};

}  // namespace millrace::heap
