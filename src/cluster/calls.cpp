#include "cluster/calls.hpp"

#include "proto/cluster.pb.h"

namespace millrace::cluster {
namespace {

/// Decoding this much takes about as long as waking another thread.
constexpr std::size_t small_message_bytes = 16 << 10;

std::string refusal(const Error& error) {
  return encode(Result<>(fail(error)));
}

}  // namespace

void Calls::add_link(const std::shared_ptr<Link>& link) {
  const std::scoped_lock lock(mutex_);
  links_[link->node_id()] = link;
}

void Calls::remove_link(const Link& link) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(links_, [&](const auto& entry) { return entry.second.get() == &link; });
}

std::vector<std::shared_ptr<Link>> Calls::links() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Link>> links;
  links.reserve(links_.size());
  for (const auto& [node_id, link] : links_) {
    links.push_back(link);
  }
  return links;
}

std::shared_ptr<Link> Calls::link_to(const std::string& node_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = links_.find(node_id);
  return found == links_.end() ? std::make_shared<Link>(node_id, nullptr) : found->second;
}

void Calls::send(Link& link, std::uint64_t session, std::string_view method, std::string_view body,
                 Callback<std::string> done, std::optional<Duration> patience) {
  auto take = [&pool = pool_, done = std::move(done)](Result<std::string> reply) {
    if (reply && reply->size() > small_message_bytes) {
      pool.post([done, reply = std::move(reply)]() mutable { done(std::move(reply)); });
    } else {
      done(std::move(reply));
    }
  };
  link.call(method, body, {session, patience ? clock_.now() + *patience : Time::max(), std::move(take)});
}

void Calls::receive(const std::shared_ptr<Link>& link, proto::Frame frame) {
  std::optional<Link::Request> request = link->receive(std::move(frame));
  if (request && request->body.size() > small_message_bytes) {
    pool_.post([this, link, request = std::move(*request)]() mutable { handle(link, std::move(request)); });
  } else if (request) {
    handle(link, std::move(*request));
  }
}

void Calls::handle(const std::shared_ptr<Link>& link, Link::Request request) const {
  const std::string body = std::move(request.body);
  const auto handler = handlers_.find(request.method);
  if (handler == handlers_.end()) {
    link->reply(request, refusal({ErrorKind::unavailable, fmt::format("[{}] is not served here", request.method)}));
    return;
  }
  handler->second({link, request.kept}, body, [link, request](const std::string& reply) {
    if (reply.size() <= max_message_bytes) {
      link->reply(request, reply);
      return;
    }
    link->reply(request,
                refusal({ErrorKind::io, fmt::format("a reply of {} bytes is over the limit of {} between nodes",
                                                    reply.size(), max_message_bytes)}));
  });
}

}  // namespace millrace::cluster
