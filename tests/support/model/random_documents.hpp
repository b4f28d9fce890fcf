#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "support/model/document.hpp"
#include "support/seeds.hpp"

namespace millrace::model {

/// Holds only dates.
inline constexpr std::string_view time_field = "time";
/// Holds only small integers.
inline constexpr std::string_view integer_field = "status";
/// The other fields hold anything.
inline constexpr auto field_names = std::to_array<std::string_view>(
    {time_field, integer_field, "message", "a", "a.b", "a.b.c", "ab", "host.name", "host.ip", "größe", "odd \"key\""});

/// Documents of one random schema, with sparse fields, arrays, nulls, and paths both nested and dotted. Their `id` and
/// `index` are left for whoever stores them.
std::vector<Document> random_documents(testing::Dice& dice, std::size_t count);

}  // namespace millrace::model
