#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "http/message.hpp"

namespace millrace::http {

/// Carries one response from the thread that has it to the client. That thread writes to the socket itself, which
/// spares a wake-up on the way out; the connection is left only what the socket had no room for. Thread-safe.
class Exchange {
 public:
  struct Options {
    /// Non-blocking, and open until `on_sent` has been called or `abandon` has returned. With none, as under TLS, all
    /// of the response is left to the connection.
    std::optional<int> socket = std::nullopt;
    bool keep_alive = false;
    bool omit_body = false;
    bool takes_chunks = false;
  };

  /// `on_sent` is called once the response has been written as far as it would go, and must not call back.
  Exchange(Options options, std::function<void()> on_sent) : options_(options), on_sent_(std::move(on_sent)) {}

  /// Only the first response counts.
  void send(Response response);

  /// Calls `on_sent` with no response, for a request that has passed its screening.
  void pass();

  /// Drops any later response, closes a stream, and stops `abandoned`.
  void abandon();

  /// Stops `abandoned`, but still delivers the response: a client that has closed only its own half may be reading.
  void discourage() { stop_.request_stop(); }

  [[nodiscard]] std::stop_token abandoned() const { return stop_.get_token(); }
  [[nodiscard]] bool awaits_response();

  // These may be read after `on_sent`.
  [[nodiscard]] bool passed() const { return head_.empty(); }
  [[nodiscard]] bool keep_alive() const { return options_.keep_alive; }
  [[nodiscard]] bool takes_chunks() const { return options_.takes_chunks; }
  [[nodiscard]] const std::shared_ptr<Stream>& stream() const { return stream_; }
  [[nodiscard]] std::array<std::string_view, 2> unsent() const;

 private:
  /// Takes from the response what it sends.
  void write(Response& response);

  Options options_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::function<void()> on_sent_;
  std::string head_;
  std::string body_;
  std::shared_ptr<Stream> stream_;
  std::size_t sent_ = 0;
};

}  // namespace millrace::http
