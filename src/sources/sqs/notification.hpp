#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "base/result.hpp"
#include "sources/file/file_address.hpp"
#include "sources/source_config.hpp"

namespace millrace::sources {

/// A version where the message tells which, and otherwise whatever is at the address.
using NotifiedFile = std::variant<FileVersion, FileAddress>;

/// The new files that a queue's message names, directly or in an SNS envelope. Test events, deletions and folder
/// markers name none.
Result<std::vector<NotifiedFile>> parse_notification(std::string_view body, MessageType type);

}  // namespace millrace::sources
