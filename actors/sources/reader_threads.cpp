#include "actors/sources/reader_threads.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <tuple>
#include <utility>

namespace millrace::actors {
namespace {

/// Decompressing gives way to searches, as parsing does.
constexpr int niceness = 10;

}  // namespace

void ReaderThreads::post(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  running_.remove_if([](const std::future<void>& thread) {
    return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  if (!stopped_) {
    running_.push_back(std::async(std::launch::async, [job = std::move(job)]() mutable {
      pthread_setname_np(pthread_self(), "reader");
      std::ignore = nice(niceness);
      std::exchange(job, nullptr)();
    }));
  }
}

void ReaderThreads::stop() {
  std::list<std::future<void>> running;  // Its destructor waits, after the lock has gone.
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  running.swap(running_);
}

}  // namespace millrace::actors
