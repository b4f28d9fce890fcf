#pragma once

#include <array>
#include <string_view>

#include "api/intake.hpp"

namespace millrace::api::elastic {

/// The `action` of a document is a place in this list.
inline constexpr std::array<std::string_view, 4> bulk_actions{"index", "create", "update", "delete"};

/// Reads the action lines of a `_bulk` body. One that is malformed fails it all, since what follows may be out of step;
/// an action that cannot be done fails alone.
std::expected<Intake, Refusal> read_bulk_body(std::string_view body, std::string_view default_index);

/// How a client is told of the failure of one document.
Refusal refusal_of(const Error& failure, const std::string& index);

}  // namespace millrace::api::elastic
