#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "http/body.hpp"

namespace millrace::http {

class Stream;

struct Header {
  std::string name;
  std::string value;
};

struct Request {
  std::string method;
  std::string target;           ///< The path and query, as they were sent.
  std::vector<Header> headers;  ///< Names are in lower case.
  Body body;                    ///< As it was sent, which may be compressed.
  std::stop_token abandoned;    ///< Stops when nobody waits for the response any more.

  /// The value of the first header of this lower-case name, or nothing.
  [[nodiscard]] std::string_view header(std::string_view name) const;

  /// Takes the body out, without its `Content-Encoding`. Fails as `too_large` if that is more than `max_size`.
  Result<Body> take_plain_body(std::size_t max_size);
};

struct Response {
  std::uint16_t status = 200;
  std::vector<Header> headers;
  std::string body;
  std::shared_ptr<Stream> stream = nullptr;  ///< If set, it is the body, and the connection ends with it.
};

/// The status line and headers, up to and with the blank line. Control characters in a header become spaces.
/// A stream is announced as chunked if the client `takes_chunks`.
std::string response_head(const Response& response, bool keep_alive, bool takes_chunks = true);

}  // namespace millrace::http
