#include "actors/runtime/worker_pools.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "actors/runtime/in_place.hpp"

namespace millrace::actors {
namespace {

constexpr int background_niceness = 10;
constexpr unsigned io_threads = 16;

thread_local const WorkerPool* own_pool = nullptr;

}  // namespace

unsigned core_count() {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return CPU_COUNT(&cores);
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

WorkerPool::WorkerPool(const std::string& name, unsigned threads, int niceness) {
  const int priority = ::getpriority(PRIO_PROCESS, 0) + niceness;
  while (threads_.size() < threads) {
    threads_.emplace_back([this, name, priority] {
      ::pthread_setname_np(::pthread_self(), name.c_str());
      ::setpriority(PRIO_PROCESS, ::gettid(), priority);
      own_pool = this;
      work();
    });
  }
}

void WorkerPool::post(std::function<void()> job) {
  std::unique_lock lock(mutex_);
  if (stopped_) {
    return;
  }
  // A thread that is running actors has done its own job, and will be back for this one sooner than another wakes.
  const bool is_for_this_thread = own_pool == this && is_running_in_place() && jobs_.empty();
  jobs_.push_back(std::move(job));
  lock.unlock();
  if (!is_for_this_thread) {
    wake_.notify_one();
  }
}

void WorkerPool::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  const auto dropped = std::exchange(jobs_, {});
  const auto joined_on_return = std::exchange(threads_, {});
  lock.unlock();
  wake_.notify_all();
}

void WorkerPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopped_ || !jobs_.empty(); });
    if (stopped_) {
      return;
    }
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
  }
}

WorkerPools::WorkerPools()
    : search_("search", core_count(), 0),
      heavy_("heavy", core_count(), background_niceness),
      merge_("merge", std::max(1U, core_count() / 2), background_niceness),
      io_("io", io_threads, 0) {}

void WorkerPools::stop() {
  for (WorkerPool* pool : {&search_, &heavy_, &merge_, &io_}) {
    pool->stop();
  }
}

}  // namespace millrace::actors
