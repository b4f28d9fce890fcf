#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::storage::aws {

using Parameters = std::map<std::string, std::string>;

/// An HTTP URL in parts, with nothing escaped.
struct Url {
  std::string scheme = "https";
  std::string host{};  ///< An IPv6 address keeps its brackets.
  std::string port{};  ///< Empty for the scheme's own.
  std::string path{};  ///< Empty, or starting with a slash.
  Parameters query{};

  [[nodiscard]] std::string authority() const;
  [[nodiscard]] std::string escaped_path() const;
  /// Escaped in the one way that Signature Version 4 accepts.
  [[nodiscard]] std::string to_string() const;
};

/// Takes an `http` or `https` URL, without its query and its last slash. The error never repeats the text, which may
/// hold a password.
Result<Url> parse_url(const std::string& text);

/// `a=1&b=2`, escaped and in order of name: a query, or the body of a form.
std::string encode_parameters(const Parameters& parameters);

/// Undoes form encoding, in which S3 spells keys in listings and in events: a plus is a space.
std::string decode_form_value(std::string text);

}  // namespace millrace::storage::aws
