#pragma once

// Values of all types are hashed and compared for equality as bytes. A string is itself; any other value starts with
// a byte that valid UTF-8 never holds.

#include <string>
#include <string_view>

#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

/// The bytes are valid for as long as both the value and the buffer are.
std::string_view bytes_of(const ValueView& value, std::string& buffer);

ValueView value_of_bytes(std::string_view bytes);

}  // namespace millrace::splitindex
