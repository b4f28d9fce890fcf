#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/executor.hpp"

namespace millrace::actors {

/// The cores that this process may run on.
unsigned core_count();

/// A fixed number of threads, which sleep when there is nothing to do.
class WorkerPool final : public Executor {
 public:
  /// `niceness` is added to that of the process.
  WorkerPool(const std::string& name, unsigned threads, int niceness);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() override { stop(); }

  void post(std::function<void()> job) override;

  /// Waits for the jobs that are running. Those that have not started, or are posted later, are dropped.
  void stop();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> jobs_;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

/// Where actors send whatever takes long, so that the scheduler's threads never block or compute.
struct Executors {
  Executor& search;  ///< Leaf searches, at normal priority.
  Executor& heavy;   ///< Parsing and indexing, which give way to searches.
  Executor& merge;   ///< Merges, which take seconds and so must not queue ahead of fresh data.
  Executor& io;      ///< Calls that block on storage.
};

class WorkerPools {
 public:
  WorkerPools();

  Executors executors() { return {search_, heavy_, merge_, io_}; }

  void stop();

 private:
  WorkerPool search_;
  WorkerPool heavy_;
  WorkerPool merge_;
  WorkerPool io_;
};

}  // namespace millrace::actors
