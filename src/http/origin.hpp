#pragma once

// What a browser's headers give away about the page that a request comes from.

#include <string>

#include "http/message.hpp"

namespace millrace::http {

/// Whether a page of another scheme, host or port made the request.
bool is_cross_origin(const Request& request);

/// The `Host` header, in lower case and without a port or brackets.
std::string host_name(const Request& request);

bool is_ip_address(const std::string& host);

}  // namespace millrace::http
