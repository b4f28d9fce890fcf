#pragma once

#include <functional>
#include <future>
#include <list>
#include <mutex>

#include "base/executor.hpp"

namespace millrace::actors {

/// Gives each job a thread of its own, for jobs that spend their lives waiting.
class ReaderThreads final : public Executor {
 public:
  ReaderThreads() = default;
  ReaderThreads(const ReaderThreads&) = delete;
  ReaderThreads& operator=(const ReaderThreads&) = delete;
  ~ReaderThreads() override { stop(); }

  void post(std::function<void()> job) override;

  /// Waits for the jobs that are running, which someone else must have told to stop. Later ones are dropped.
  void stop();

 private:
  std::mutex mutex_;
  std::list<std::future<void>> running_;
  bool stopped_ = false;
};

}  // namespace millrace::actors
