#pragma once

// Requests between nodes. A request is a plain struct with a `Reply` type, which may be void, and a `method` name.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/executor.hpp"
#include "base/join.hpp"
#include "cluster/coding.hpp"
#include "cluster/link.hpp"

namespace millrace::cluster {

/// A series of calls to one node, which may keep something for them. It ends with its last pointer, or with the link.
class Session {
 public:
  explicit Session(std::shared_ptr<Link> link) : link_(std::move(link)), number_(link_->open_session()) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { end(); }

  [[nodiscard]] Link& link() const { return *link_; }
  [[nodiscard]] std::uint64_t number() const { return number_; }

  void end() const { link_->end_session(number_); }

 private:
  std::shared_ptr<Link> link_;
  std::uint64_t number_;
};

using SessionPointer = std::shared_ptr<const Session>;

/// Who has sent a request.
struct Sender {
  std::shared_ptr<const Link> link;
  std::shared_ptr<Kept> kept;  ///< For the request's session. Null if it has none.
};

/// A node's links, and what it serves over them. Thread-safe.
///
/// Handlers and callbacks must not wait or compute for long. Those of a large message run on the pool.
class Calls {
 public:
  template <class Request>
  using Handler = std::function<void(const Sender&, Request, const Completion<typename Request::Reply>&)>;

  Calls(const Clock& clock, Executor& pool) : clock_(clock), pool_(pool) {}

  /// Before the first link.
  template <class Request>
  void serve(Handler<Request> handler) {
    using Reply = typename Request::Reply;
    handlers_[std::string(Request::method)] = [handler = std::move(handler)](const Sender& sender,
                                                                             std::string_view body, Respond respond) {
      const Completion<Reply> done(
          [respond = std::move(respond)](Result<Reply> reply) {
            respond(encode(StandIn<Result<Reply>>::of(std::move(reply))));
          },
          {ErrorKind::unknown_outcome, "the other node dropped the request"});
      Result<Request> request = decode<Request>(body);
      request ? handler(sender, std::move(*request), done) : done(fail(std::move(request.error())));
    };
  }

  /// Besides the callee's own failures, those of `Link::call`. With no patience, it waits for as long as the link
  /// lasts.
  template <class Request>
  void call(const std::string& node_id, const Request& request, Callback<typename Request::Reply> done,
            std::optional<Duration> patience = std::nullopt) {
    send(*link_to(node_id), 0, Request::method, encode(request), decoding(std::move(done)), patience);
  }

  template <class Request>
  void call(const Session& session, const Request& request, Callback<typename Request::Reply> done,
            std::optional<Duration> patience = std::nullopt) {
    send(session.link(), session.number(), Request::method, encode(request), decoding(std::move(done)), patience);
  }

  /// For one request to many nodes, encoded once. `replies` has a place for each.
  template <class Request>
  void call_each(const std::vector<std::string>& node_ids, const Request& request,
                 const Join<typename Request::Reply>& replies, std::optional<Duration> patience = std::nullopt) {
    const std::string body = node_ids.empty() ? "" : encode(request);
    for (std::size_t place = 0; place < node_ids.size(); ++place) {
      send(*link_to(node_ids[place]), 0, Request::method, body, decoding(replies.place(place)), patience);
    }
  }

  /// This sends nothing. Without a link, its calls fail.
  SessionPointer open_session(const std::string& node_id) { return std::make_shared<const Session>(link_to(node_id)); }

  void add_link(const std::shared_ptr<Link>& link);
  void remove_link(const Link& link);
  void receive(const std::shared_ptr<Link>& link, proto::Frame frame);
  [[nodiscard]] std::vector<std::shared_ptr<Link>> links() const;

 private:
  using Respond = std::function<void(std::string)>;

  template <class Reply>
  static Callback<std::string> decoding(Callback<Reply> done) {
    using Coded = StandIn<Result<Reply>>;
    return [done = std::move(done)](const Result<std::string>& body) {
      done(body.and_then(decode<typename Coded::Plain>).and_then(Coded::restore));
    };
  }

  /// A closed one if there is none.
  [[nodiscard]] std::shared_ptr<Link> link_to(const std::string& node_id) const;
  void send(Link& link, std::uint64_t session, std::string_view method, std::string_view body,
            Callback<std::string> done, std::optional<Duration> patience);
  void handle(const std::shared_ptr<Link>& link, Link::Request request) const;

  const Clock& clock_;
  Executor& pool_;
  std::map<std::string, std::function<void(const Sender&, std::string_view, Respond)>> handlers_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Link>> links_;
};

}  // namespace millrace::cluster
