#pragma once

#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "storage/aws/credentials.hpp"
#include "storage/aws/http_client.hpp"
#include "storage/aws/url.hpp"

namespace millrace::storage::aws {

struct Signer {
  const Credentials& credentials;
  std::string_view service;
  std::string_view region;
  Time now;

  /// The headers, with those added that Signature Version 4 asks for. All of them are signed.
  [[nodiscard]] Headers sign(std::string_view method, const Url& url, Headers headers,
                             std::string_view body_hash) const;
};

/// SHA-256, in hexadecimal.
std::string hash_body(std::string_view body);

/// The value of a Content-MD5 header.
std::string content_md5(std::string_view body);

}  // namespace millrace::storage::aws
