#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace millrace::config {

/// The name that `given` is most likely a slip for: within an edit for every four of its letters.
std::optional<std::string_view> nearest_name(std::string_view given, std::span<const std::string_view> names);

}  // namespace millrace::config
