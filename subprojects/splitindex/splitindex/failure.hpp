#pragma once

// Inside the library, a failure deep in a decoder unwinds to the public function that began the work, which returns
// it as a `Result`. `Failure` never leaves the library.

#include <exception>
#include <stop_token>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/result.hpp"

namespace millrace::splitindex {

class Failure : public std::exception {
 public:
  explicit Failure(Error error) : error_(std::move(error)) {}

  [[nodiscard]] const Error& error() const { return error_; }
  [[nodiscard]] const char* what() const noexcept override { return error_.message.c_str(); }

 private:
  Error error_;
};

/// Fails as `damaged` unless stored bytes keep a rule of the format.
inline void expect_intact(bool holds, std::string_view what_is_wrong) {
  if (!holds) [[unlikely]] {
    throw Failure({ErrorKind::damaged, std::string(what_is_wrong)});
  }
}

template <class T>
T value_or_throw(Result<T> result) {
  if (!result) {
    throw Failure(std::move(result.error()));
  }
  return detail::take_value(result);
}

inline void stop_if_asked(const std::stop_token& stop) {
  if (stop.stop_requested()) {
    throw Failure({ErrorKind::cancelled, "the work was cancelled"});
  }
}

/// Runs `work` and gives its value, or the failure that it threw.
template <class Work, class Outcome = std::invoke_result_t<Work>>
Result<Outcome> catch_failure(Work&& work) {
  try {
    if constexpr (std::is_void_v<Outcome>) {
      std::forward<Work>(work)();
      return {};
    } else {
      return std::forward<Work>(work)();
    }
  } catch (const Failure& failure) {
    return fail(failure.error());
  }
}

/// The same for work on one split, which gets the blame for any damage.
template <class Work>
auto catch_failure(std::string_view split_name, Work&& work) {
  auto result = catch_failure(std::forward<Work>(work));
  if (!result && result.error().kind == ErrorKind::damaged) {
    result.error().message = fmt::format("split {} is damaged: {}", split_name, result.error().message);
  }
  return result;
}

}  // namespace millrace::splitindex
