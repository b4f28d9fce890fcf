#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

/// An IPv6 address, or an IPv4 one as `::ffff:a.b.c.d`.
using Address = std::array<std::uint8_t, 16>;

/// Where the four bytes of an IPv4 address are.
inline constexpr std::size_t v4_start = 12;

std::optional<Address> parse_address(std::string_view text);

/// Whether `left` is less than `right`. With `by_address`, strings that spell addresses go in the order of those, and
/// before all other strings.
bool precedes(const ValueView& left, const ValueView& right, bool by_address);

/// A number that never falls as strings rise `by_address`, and whose top 62 bits tell all IPv4 addresses apart.
std::uint64_t coarse_address(std::string_view text);

}  // namespace millrace::splitindex
