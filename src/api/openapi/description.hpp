#pragma once

#include <string_view>

namespace millrace::api::openapi {

/// description.yaml, which is built into the program.
std::string_view description_text();

}  // namespace millrace::api::openapi
