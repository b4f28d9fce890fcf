#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/result.hpp"
#include "http/message.hpp"

namespace millrace::http {

/// The limit on a request's first line and headers together.
inline constexpr std::size_t max_head_bytes = 16 << 10;

/// Turns the bytes of one connection into requests. Read into `room`, `commit`, `parse`, and repeat. A body of known
/// length is read straight into its final place.
class RequestReader {
 public:
  enum class Progress : std::uint8_t {
    needs_bytes,
    needs_screening,  ///< The `head` is read, and a body that may be large has no memory yet. Reported once.
    needs_continue,   ///< The client holds its body back until it is sent `100 Continue`. Reported once.
    complete,
  };

  struct Parsed {
    Request request;
    bool keep_alive = false;
    bool takes_chunks = false;  ///< HTTP/1.0 does not.
  };

  RequestReader(std::size_t max_body_bytes, std::shared_ptr<BodyBudget> budget);
  ~RequestReader();

  /// Where the next bytes go. It is not empty while `idle`, nor after `parse` has asked for more.
  std::span<char> room();
  void commit(std::size_t received);

  /// After a failure the connection is of no further use.
  Result<Progress> parse();

  /// A copy of the request so far, without its body.
  [[nodiscard]] Request head() const;

  /// Gives the complete request, and moves on to the next.
  Parsed take();

  /// Whether no byte of a further request has arrived.
  [[nodiscard]] bool idle() const { return !parser_ && begin_ == end_; }

 private:
  class Parser;

  /// Stops at the end of the head, and then at the end of a chunked body.
  Result<> feed_parser();
  [[nodiscard]] bool expects_large_body() const;
  Result<> start_body();

  std::size_t max_body_bytes_;
  std::shared_ptr<BodyBudget> budget_;
  std::vector<char> input_;
  std::size_t begin_ = 0;  ///< The part of `input_` that has not been parsed.
  std::size_t end_ = 0;
  std::unique_ptr<Parser> parser_;
  std::optional<std::size_t> body_bytes_due_;  ///< Set once the head of a request that is not chunked has been read.
};

}  // namespace millrace::http
