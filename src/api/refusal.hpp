#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "api/json_writer.hpp"
#include "base/result.hpp"

namespace millrace::api {

/// Whose conventions a route follows, for errors and common parameters.
enum class Dialect : std::uint8_t { elastic, quickwit };

/// A failure as a client is told of it.
struct Refusal {
  /// The one place where a kind of error gets its status.
  Refusal(Error error);
  Refusal(std::uint16_t status, std::string_view type, std::string reason);

  /// Writes `type` and `reason`.
  void write_cause(JsonWriter& json) const;

  /// Writes Elasticsearch's `error` and `status`, or Quickwit's `message`.
  void write_members(Dialect dialect, JsonWriter& json) const;

  std::uint16_t status = 0;
  std::string_view type;  ///< Elasticsearch's name for it.
  std::string reason;
};

}  // namespace millrace::api
