#pragma once

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

#include "base/result.hpp"

namespace millrace::http {

/// How many bytes the bodies of all requests together may still take. It goes below zero only for small bodies, which
/// are never refused.
using BodyBudget = std::atomic<std::ptrdiff_t>;

/// The bytes of a request, in one block that is never cleared first and has room for a SIMD parser to read past it.
class Body {
 public:
  static constexpr std::size_t padding = 64;

  Body() = default;
  Body(std::size_t max_size, std::shared_ptr<BodyBudget> budget);
  Body(Body&& other) noexcept;
  Body& operator=(Body&& other) noexcept;
  ~Body();

  /// `padding` readable bytes follow a text that is not empty.
  [[nodiscard]] std::string_view text() const { return {bytes_, size_}; }

  /// Makes room for `more` bytes. Fails as `too_large` past the maximum size, and as `unavailable` past the budget.
  Result<> reserve(std::size_t more);

  /// The reserved room, to be written and then committed.
  [[nodiscard]] std::span<char> room() { return {bytes_ + size_, capacity_ - size_}; }
  void commit(std::size_t written) { size_ += written; }

  Result<> append(std::string_view bytes);

  /// Reads this body as gzip, of any number of members, into a body of at most `max_size` under the same budget.
  [[nodiscard]] Result<Body> gunzip(std::size_t max_size) const;

 private:
  void swap(Body& other) noexcept;

  char* bytes_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t max_size_ = 0;
  std::shared_ptr<BodyBudget> budget_;
};

/// The failure of a body that is past a limit.
std::unexpected<Error> body_too_large(std::size_t max_size);

}  // namespace millrace::http
