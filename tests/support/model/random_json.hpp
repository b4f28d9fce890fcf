#pragma once

#include <string>

#include "support/seeds.hpp"

namespace millrace::model {

/// Any JSON object: with white space, escapes, repeated, empty and dotted keys, and numbers and dates in any spelling.
std::string random_json_object(testing::Dice& dice);

}  // namespace millrace::model
