#pragma once

#include <string>

#include "base/clock.hpp"
#include "base/result.hpp"
#include "storage/aws/http_client.hpp"
#include "storage/aws/settings.hpp"

namespace millrace::storage::aws {

/// The texts in an XML or JSON body by their own names, whatever holds them. Of two with one name, the first counts.
Variables read_fields(const std::string& body);

/// Why a service said no, in either of AWS's protocols.
struct Refusal {
  explicit Refusal(const HttpResponse& response);

  /// Whether the same request may succeed later.
  [[nodiscard]] bool is_transient() const;
  [[nodiscard]] bool is_throttling() const;
  [[nodiscard]] bool is_expired_token() const;

  int status;
  std::string code;         ///< Such as `NoSuchKey`. Empty if the body has none.
  std::string description;  ///< Such as "404 NoSuchKey: The specified key does not exist."
};

/// Reads a time such as `2026-03-01T10:00:00Z`.
Result<Time> parse_time(const std::string& text);

}  // namespace millrace::storage::aws
