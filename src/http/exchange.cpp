#include "http/exchange.hpp"

#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <utility>

#include "http/stream.hpp"

namespace millrace::http {

void Exchange::send(Response response) {
  if (const std::scoped_lock lock(mutex_); on_sent_) {
    write(response);
  }
  if (response.stream) {
    response.stream->close();
  }
}

void Exchange::write(Response& response) {
  options_.keep_alive = options_.keep_alive && !response.stream;
  head_ = response_head(response, options_.keep_alive, options_.takes_chunks);
  if (!options_.omit_body) {
    body_ = std::move(response.body);
    stream_ = std::move(response.stream);
  }
  if (options_.socket) {
    std::array<iovec, 2> parts{{{head_.data(), head_.size()}, {body_.data(), body_.size()}}};
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    // If this fails, so will the connection's own write, which knows what to do about it.
    sent_ = std::max<ssize_t>(0, ::sendmsg(*options_.socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL));
  }
  std::exchange(on_sent_, nullptr)();
}

void Exchange::pass() {
  if (const std::scoped_lock lock(mutex_); on_sent_) {
    std::exchange(on_sent_, nullptr)();
  }
}

void Exchange::abandon() {
  {
    const std::scoped_lock lock(mutex_);
    on_sent_ = nullptr;
  }
  stop_.request_stop();
  if (stream_) {
    stream_->close();
  }
}

bool Exchange::awaits_response() {
  const std::scoped_lock lock(mutex_);
  return on_sent_ != nullptr;
}

std::array<std::string_view, 2> Exchange::unsent() const {
  const std::size_t of_head = std::min(sent_, head_.size());
  return {std::string_view(head_).substr(of_head), std::string_view(body_).substr(sent_ - of_head)};
}

}  // namespace millrace::http
