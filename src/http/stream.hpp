#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace millrace::http {

/// The body of a response that is written piece by piece. Thread-safe, and no call waits for the client.
class Stream {
 public:
  /// Queues a piece, or drops it if the stream has finished or closed. The queue has no bound, so heed `unsent`.
  void write(std::string_view piece);

  /// How many of the bytes written the socket has yet to take.
  [[nodiscard]] std::size_t unsent() const;

  /// Calls `drained` once nothing is unsent: within this call, or else on a thread that serves many connections. It
  /// replaces one that is waiting, and is dropped uncalled if the stream closes first.
  void when_drained(std::function<void()> drained);

  /// Ends the response after what has been written.
  void finish();

  /// Stops when the response is over: the client has gone, the server is stopping, or all of it has been sent.
  [[nodiscard]] std::stop_token closed() const { return closed_.get_token(); }

  // The rest is for the connection.

  /// Notes that what was last taken has been sent, and takes what has been written since, which is empty at the end.
  /// If that has yet to come it gives nothing, and `wake` is called when it has. `wake` must not call back.
  std::optional<std::string> take(std::function<void()> wake);

  /// No `wake` is called after this returns.
  void close();

 private:
  void wake_reader();

  mutable std::mutex mutex_;
  std::string queued_;
  std::size_t taken_ = 0;
  bool finished_ = false;
  std::function<void()> wake_;
  std::function<void()> drained_;
  std::stop_source closed_;
};

}  // namespace millrace::http
