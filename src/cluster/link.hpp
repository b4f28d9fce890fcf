#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "base/clock.hpp"
#include "base/completion.hpp"

namespace millrace::proto {
class Frame;
}

namespace millrace::cluster {

inline constexpr std::size_t max_frame_body_bytes = 1 << 20;
inline constexpr std::size_t max_message_bytes = 256 << 20;

/// What a node keeps for a caller's session, until that ends or the link goes. Thread-safe.
class Kept {
 public:
  void set(std::shared_ptr<void> value);

  /// `T` must be what was set. Null if nothing is.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> get() const {
    const std::scoped_lock lock(mutex_);
    return std::static_pointer_cast<T>(value_);
  }

  std::stop_source ended;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<void> value_;
};

/// The calls both ways over one connection, as frames of bounded size. Thread-safe.
class Link {
 public:
  /// Hands a frame to the connection, from any thread.
  using Send = std::function<void(std::string frame)>;

  struct Call {
    std::uint64_t session = 0;
    Time deadline = Time::max();
    Callback<std::string> done = {};
  };

  struct Request {
    std::uint64_t call = 0;
    std::uint64_t session = 0;
    std::string method;
    std::string body;
    std::shared_ptr<Kept> kept;
  };

  Link(std::string node_id, Send send) : node_id_(std::move(node_id)), send_(std::move(send)) {}

  [[nodiscard]] const std::string& node_id() const { return node_id_; }

  static std::string hello_frame(std::string body);

  /// Fails as `unavailable` if nothing was sent, and as `unknown_outcome` or `timed_out` if no reply came.
  void call(std::string_view method, std::string_view body, Call call);
  void reply(const Request& request, std::string_view body);
  void greet(std::string_view body);

  std::uint64_t open_session();
  /// Its calls that are unanswered fail as `cancelled`.
  void end_session(std::uint64_t session);
  /// Null if the other node has no such session.
  [[nodiscard]] std::shared_ptr<Kept> kept_for(std::uint64_t session) const;

  /// Takes a frame other than a hello, and gives the request that it completes. One thread at a time may call it.
  std::optional<Request> receive(proto::Frame frame);

  /// Whether some request has yet to be answered from here.
  [[nodiscard]] bool owes_replies() const;

  void expire_calls(Time now);
  void give_up_calls(std::string_view cause);
  void close();

 private:
  void send(proto::Frame head, std::string_view body) const;
  void fail_calls(const std::function<bool(const Call&)>& which, const Error& error);
  void take_reply(const proto::Frame& frame, std::string body);
  void release(std::uint64_t session);

  const std::string node_id_;
  std::map<std::pair<int, std::uint64_t>, std::string> unfinished_;  ///< Bodies, by their kind and call.

  mutable std::mutex mutex_;
  Send send_;  ///< Null once closed.
  std::map<std::uint64_t, Call> calls_;
  std::map<std::uint64_t, bool> sessions_;  ///< Whether the other node may keep something for each.
  std::map<std::uint64_t, std::shared_ptr<Kept>> kept_;
  std::size_t replies_owed_ = 0;
};

}  // namespace millrace::cluster
