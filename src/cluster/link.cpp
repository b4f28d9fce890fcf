#include "cluster/link.hpp"

#include <atomic>
#include <vector>

#include "proto/cluster.pb.h"

namespace millrace::cluster {
namespace {

using proto::Frame;

Frame head_of(Frame::Kind kind, std::uint64_t call, std::uint64_t session) {
  Frame frame;
  frame.set_kind(kind);
  frame.set_call(call);
  frame.set_session(session);
  return frame;
}

/// No two links of a process share a number, so that what is meant for an earlier one is never taken for this one's.
std::uint64_t next_number() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace

void Kept::set(std::shared_ptr<void> value) {
  const std::scoped_lock lock(mutex_);
  value_.swap(value);
}

std::string Link::hello_frame(std::string body) {
  Frame frame = head_of(Frame::HELLO, 0, 0);
  frame.set_body(std::move(body));
  return frame.SerializeAsString();
}

void Link::greet(std::string_view body) {
  send(head_of(Frame::HELLO, 0, 0), body);
}

void Link::send(Frame head, std::string_view body) const {
  std::unique_lock lock(mutex_);
  const Send send = send_;
  lock.unlock();
  for (bool has_more = send != nullptr; has_more;) {
    const std::string_view piece = body.substr(0, max_frame_body_bytes);
    body.remove_prefix(piece.size());
    has_more = !body.empty();
    head.set_body(piece.data(), piece.size());
    head.set_has_more(has_more);
    send(head.SerializeAsString());
  }
}

void Link::call(std::string_view method, std::string_view body, Call call) {
  Frame head = head_of(Frame::REQUEST, next_number(), call.session);
  head.set_method(std::string(method));
  std::unique_lock lock(mutex_);
  if (!send_ || body.size() > max_message_bytes || (call.session != 0 && !sessions_.contains(call.session))) {
    lock.unlock();
    call.done(fail(ErrorKind::unavailable, "cannot send {} bytes to node {}", body.size(), node_id_));
    return;
  }
  if (call.session != 0) {
    sessions_[call.session] = true;
  }
  calls_.emplace(head.call(), std::move(call));
  lock.unlock();
  send(std::move(head), body);
}

void Link::reply(const Request& request, std::string_view body) {
  const bool keeps = request.kept && request.kept->get<void>();
  if (!keeps) {
    release(request.session);
  }
  send(head_of(Frame::REPLY, request.call, keeps ? request.session : 0), body);
  const std::scoped_lock lock(mutex_);
  --replies_owed_;
}

std::uint64_t Link::open_session() {
  const std::scoped_lock lock(mutex_);
  return sessions_.emplace(next_number(), false).first->first;
}

void Link::end_session(std::uint64_t session) {
  std::unique_lock lock(mutex_);
  const auto ended = sessions_.extract(session);
  lock.unlock();
  if (ended && ended.mapped()) {
    send(head_of(Frame::RELEASE, 0, session), {});
    fail_calls([session](const Call& call) { return call.session == session; },
               {ErrorKind::cancelled, "the session has ended"});
  }
}

std::shared_ptr<Kept> Link::kept_for(std::uint64_t session) const {
  const std::scoped_lock lock(mutex_);
  const auto found = kept_.find(session);
  return found == kept_.end() ? nullptr : found->second;
}

std::optional<Link::Request> Link::receive(Frame frame) {
  const std::pair key(static_cast<int>(frame.kind()), frame.call());
  std::string body = std::move(*frame.mutable_body());
  if (auto earlier = unfinished_.extract(key)) {
    // A body past the limit stays cut short, and so is refused.
    body = std::move(earlier.mapped().size() < max_message_bytes ? earlier.mapped().append(body) : earlier.mapped());
  }
  if (frame.has_more()) {
    unfinished_.emplace(key, std::move(body));
  } else if (frame.kind() == Frame::REPLY) {
    take_reply(frame, std::move(body));
  } else if (frame.kind() == Frame::RELEASE) {
    release(frame.session());
  } else if (frame.kind() == Frame::REQUEST) {
    const std::scoped_lock lock(mutex_);
    ++replies_owed_;
    const auto kept =
        frame.session() == 0 ? nullptr : kept_.try_emplace(frame.session(), std::make_shared<Kept>()).first->second;
    return Request{frame.call(), frame.session(), frame.method(), std::move(body), kept};
  }
  return std::nullopt;
}

void Link::take_reply(const Frame& frame, std::string body) {
  std::unique_lock lock(mutex_);
  const auto answered = calls_.extract(frame.call());
  if (!answered) {
    // The release of a session can overtake its request.
    if (frame.session() != 0 && !sessions_.contains(frame.session())) {
      lock.unlock();
      send(head_of(Frame::RELEASE, 0, frame.session()), {});
    }
    return;
  }
  if (const auto session = sessions_.find(answered.mapped().session); session != sessions_.end()) {
    session->second = frame.session() != 0;
  }
  lock.unlock();
  answered.mapped().done(std::move(body));
}

void Link::release(std::uint64_t session) {
  std::unique_lock lock(mutex_);
  const auto released = kept_.extract(session);
  lock.unlock();
  if (released) {
    released.mapped()->ended.request_stop();
  }
}

bool Link::owes_replies() const {
  const std::scoped_lock lock(mutex_);
  return replies_owed_ > 0;
}

void Link::fail_calls(const std::function<bool(const Call&)>& which, const Error& error) {
  std::vector<Callback<std::string>> failed;
  std::unique_lock lock(mutex_);
  for (auto call = calls_.begin(); call != calls_.end();) {
    if (which(call->second)) {
      failed.push_back(std::move(call->second.done));
      call = calls_.erase(call);
    } else {
      ++call;
    }
  }
  lock.unlock();
  for (const Callback<std::string>& done : failed) {
    done(fail(error));
  }
}

void Link::expire_calls(Time now) {
  fail_calls([now](const Call& call) { return call.deadline <= now; },
             {ErrorKind::timed_out, fmt::format("node {} did not reply in time", node_id_)});
}

void Link::give_up_calls(std::string_view cause) {
  fail_calls([](const Call& /*call*/) { return true; },
             {ErrorKind::unknown_outcome, fmt::format("node {} did not reply: {}", node_id_, cause)});
}

void Link::close() {
  std::unique_lock lock(mutex_);
  send_ = nullptr;
  const auto kept = std::exchange(kept_, {});
  lock.unlock();
  for (const auto& [session, released] : kept) {
    released->ended.request_stop();
  }
  give_up_calls("the connection was lost");
}

}  // namespace millrace::cluster
