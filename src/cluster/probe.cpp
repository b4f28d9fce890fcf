#include "cluster/probe.hpp"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

namespace millrace::cluster {

Result<std::string> probe(const metastore::ClusterContact& contact) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int code = ::getaddrinfo(contact.host.c_str(), std::to_string(contact.port).c_str(), &hints, &found)) {
    return fail(ErrorKind::unavailable, "{}", ::gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> addresses(found, ::freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const int socket = ::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const timeval patience{1, 0};
    ::setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    error = ::connect(socket, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    ::close(socket);
    std::array<char, NI_MAXHOST> digits{};
    if (error == 0 && ::getnameinfo(address->ai_addr, address->ai_addrlen, digits.data(), digits.size(), nullptr, 0,
                                    NI_NUMERICHOST) == 0) {
      return digits.data();
    }
  }
  return fail(ErrorKind::unavailable, "{}", std::strerror(error == EINPROGRESS ? ETIMEDOUT : error));
}

}  // namespace millrace::cluster
