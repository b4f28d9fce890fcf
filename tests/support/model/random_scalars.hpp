#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "support/model/document.hpp"
#include "support/seeds.hpp"

namespace millrace::model {

using testing::Dice;

/// Makes the values of one field. They resemble one another, as those of a real field do.
using ScalarMaker = std::function<Scalar(Dice&)>;

/// 2026-03-01T00:00:00Z. Generated dates lie within some weeks of it.
inline constexpr std::int64_t base_nanoseconds = 1'772'323'200'000'000'000;

/// The value of a text that is a JSON number.
std::optional<splitindex::Number> spelled_number(const std::string& text);

ScalarMaker random_dates(Dice& dice);
ScalarMaker random_small_integers(Dice& dice);
ScalarMaker random_log_lines(Dice& dice);
/// Long texts that never repeat, with or without variables and characters beyond ASCII.
ScalarMaker random_stories(Dice& dice);
/// Booleans, numbers, dates, labels, ids, log lines or prose; or a mixture; or a few values of one kind that repeat.
ScalarMaker random_scalars(Dice& dice);

}  // namespace millrace::model
