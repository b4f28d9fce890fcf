#include "http/origin.hpp"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

namespace millrace::http {

bool is_cross_origin(const Request& request) {
  if (const std::string_view site = request.header("sec-fetch-site"); !site.empty()) {
    return site != "same-origin" && site != "none";
  }
  // Browsers send that header only over TLS or to loopback. Elsewhere they name the origin of all but plain reads.
  const std::string_view origin = request.header("origin");
  return !origin.empty() && !origin.ends_with(fmt::format("://{}", request.header("host")));
}

std::string host_name(const Request& request) {
  const std::string host = absl::AsciiStrToLower(std::string(request.header("host")));
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return ::inet_pton(AF_INET, host.c_str(), &address) == 1 || ::inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

}  // namespace millrace::http
