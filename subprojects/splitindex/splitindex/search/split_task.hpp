#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/result.hpp"
#include "splitindex/file/split.hpp"

namespace millrace::splitindex {

class PageLoader;

/// Work on one split that never waits for storage. Call `advance`; read the ranges that it asks for, all at once;
/// `supply` each; and repeat until it asks for none. One thread at a time may use a task.
class SplitTask {
 public:
  explicit SplitTask(std::shared_ptr<const Split> split);
  SplitTask(const SplitTask&) = delete;
  SplitTask& operator=(const SplitTask&) = delete;
  virtual ~SplitTask();

  /// Gives the ranges that it needs, with near ones joined, or none once it is done. Fails as `cancelled` on a stop.
  Result<std::vector<ByteRange>> advance(const std::stop_token& stop);

  void supply(ByteRange range, std::string bytes);

  /// Once it is done: how many pages it used that it did not have to ask for.
  [[nodiscard]] std::uint64_t pages_at_hand() const;

 protected:
  /// Does what it can with the pages at hand. It is done if it leaves the loader wanting nothing.
  virtual void attempt(PageLoader& pages, const std::stop_token& stop) = 0;

 private:
  std::unique_ptr<PageLoader> pages_;
};

}  // namespace millrace::splitindex
