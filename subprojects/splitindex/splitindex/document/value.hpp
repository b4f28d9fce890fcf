#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace millrace::splitindex {

/// Wide enough to hold every 64-bit integer and every double exactly.
using Number = long double;

/// Nanoseconds since 1970-01-01T00:00:00Z.
struct Instant {
  std::int64_t nanoseconds = 0;

  auto operator<=>(const Instant&) const = default;
};

/// One value of a field. Values of different types sort in this order of types.
using Value = std::variant<bool, Number, Instant, std::string>;

/// Reads a JSON number: exactly if it is a 64-bit integer, otherwise as the nearest double.
std::optional<Number> parse_number(std::string_view text);

/// Reads `YYYY-MM-DD`, alone or followed by `T` or a space, `hh:mm:ss`, up to nine fraction digits and a zone.
/// No zone means UTC. Strings of this form, in the years 1678 to 2261, are the ones that are stored as dates.
std::optional<Instant> parse_instant(std::string_view text);

/// Names a document by its place in a log, and breaks ties between hits.
struct DocumentId {
  std::uint64_t origin = 0;    ///< Which log. Later logs should have greater origins.
  std::uint64_t sequence = 0;  ///< How many documents came before it in that log.

  auto operator<=>(const DocumentId&) const = default;
};

/// The `_id` of a document that was sent without one.
std::string to_string(DocumentId id);

/// Reads what `to_string` gives, and nothing else.
std::optional<DocumentId> parse_document_id(std::string_view text);

}  // namespace millrace::splitindex
