#include "http/message.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/beast/http/status.hpp>
#include <iterator>
#include <utility>

namespace millrace::http {

std::string_view Request::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Header::name);
  return found == headers.end() ? std::string_view() : found->value;
}

Result<Body> Request::take_plain_body(std::size_t max_size) {
  Body sent = std::move(body);
  const std::string encoding = absl::AsciiStrToLower(std::string(header("content-encoding")));
  if (sent.text().empty() || encoding.empty() || encoding == "identity") {
    if (sent.text().size() > max_size) {
      return body_too_large(max_size);
    }
    return sent;
  }
  if (encoding == "gzip" || encoding == "x-gzip") {
    return sent.gunzip(max_size);
  }
  return fail(ErrorKind::unsupported, "Content-Encoding [{}] is not supported; send gzip or no encoding", encoding);
}

std::string response_head(const Response& response, bool keep_alive, bool takes_chunks) {
  namespace beast = boost::beast::http;
  const std::string_view reason = beast::obsolete_reason(beast::int_to_status(response.status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", response.status, reason);
  if (!response.stream) {
    fmt::format_to(std::back_inserter(head), "Content-Length: {}\r\n", response.body.size());
  } else if (takes_chunks) {
    head.append("Transfer-Encoding: chunked\r\n");
  }
  head.append(keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n");
  for (const Header& header : response.headers) {
    head.append(header.name).append(": ");
    std::ranges::replace_copy_if(header.value, std::back_inserter(head), absl::ascii_iscntrl, ' ');
    head.append("\r\n");
  }
  head.append("\r\n");
  return head;
}

}  // namespace millrace::http
