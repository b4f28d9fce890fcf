#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

namespace millrace {

/// What a caller can do about a failure. The message says what failed and why.
enum class ErrorKind : std::uint8_t {
  invalid_argument,  ///< The input is wrong; sending it again will not help.
  unsupported,       ///< The input asks for something that is not built.
  too_large,         ///< The input is past a stated limit.
  not_found,
  conflict,         ///< A condition did not hold, or the thing exists already.
  unavailable,      ///< Nothing was done; try again later.
  unknown_outcome,  ///< A write may or may not have taken effect.
  timed_out,
  cancelled,
  damaged,  ///< Stored bytes are not what was written.
  io,
  internal,
};

struct Error {
  ErrorKind kind = ErrorKind::internal;
  std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

/// A failure that converts to any `Result<T>`.
template <class... Args>
[[nodiscard]] std::unexpected<Error> fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{kind, fmt::format(format, std::forward<Args>(args)...)});
}

[[nodiscard]] inline std::unexpected<Error> fail(Error error) {
  return std::unexpected(std::move(error));
}

namespace detail {

template <class T>
T take_value(Result<T>& result) {
  return std::move(*result);
}

inline void take_value(Result<>& /*result*/) {}

}  // namespace detail
}  // namespace millrace

/// Gives the value of a `Result`, or returns its error from the enclosing function. Not for coroutines.
#define TRY(...)                                         \
  __extension__({                                        \
    auto tried = (__VA_ARGS__);                          \
    if (!tried) {                                        \
      return ::millrace::fail(std::move(tried.error())); \
    }                                                    \
    ::millrace::detail::take_value(tried);               \
  })
