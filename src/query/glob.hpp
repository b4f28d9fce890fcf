#pragma once

#include "splitindex/text/glob.hpp"

namespace millrace::query {

using splitindex::fits_glob;

}  // namespace millrace::query
