#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::query {

inline constexpr std::size_t max_script_bytes = 1'000;

/// Gives a number from the values of its variables. True is 1 and false is 0.
using Script = std::function<double(std::span<const double>)>;

/// Compiles one Painless expression: numbers, `params.name`, arithmetic, comparisons, logic, `?:` and the common
/// functions of `Math`. The script takes its values in the order of `variables`.
Result<Script> compile_script(std::string_view source, std::span<const std::string> variables);

}  // namespace millrace::query
