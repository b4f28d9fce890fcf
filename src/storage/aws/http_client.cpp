#include "storage/aws/http_client.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "storage/aws/awaited.hpp"
#include "storage/aws/hedging.hpp"
#include "storage/aws/libcurl.hpp"
#include "storage/aws/transfer.hpp"

namespace millrace::storage::aws {
namespace {

using Steady = std::chrono::steady_clock;

/// Further requests wait for their turn, and the wait does not count against their patience.
constexpr std::size_t max_connections = 128;

std::unexpected<Error> cancellation() {
  return fail(ErrorKind::cancelled, "the request was cancelled");
}

bool is_one_line(const Headers::value_type& header) {
  return header.second.find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos;
}

CURLM* make_multi_handle() {
  curl().global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = curl().multi_init();
  curl().multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{max_connections});
  return multi;
}

class CurlClient final : public HttpClient {
 public:
  explicit CurlClient(std::string ca_bundle) : ca_bundle_(std::move(ca_bundle)), thread_([this] { run(); }) {}
  ~CurlClient() override { shut_down(); }

  void send_async(HttpRequest request, Callback<HttpResponse> done) override {
    std::unique_lock lock(mutex_);
    if (closed_) {
      lock.unlock();
      done(cancellation());
      return;
    }
    arrived_.push_back(std::make_unique<Job>(std::move(request), std::move(done)));
    lock.unlock();
    curl().multi_wakeup(multi_.get());
  }

  void shut_down() override {
    if (const std::lock_guard lock(mutex_); std::exchange(closed_, true)) {
      return;
    }
    curl().multi_wakeup(multi_.get());
    thread_.join();
  }

 private:
  struct Job {
    HttpRequest request;
    Callback<HttpResponse> done;
    std::optional<std::stop_callback<std::function<void()>>> on_stop{};
    std::list<Transfer> transfers{};  ///< The first to end decides the outcome.
    Steady::time_point started_at{};
    Steady::time_point hedge_at = Steady::time_point::max();
  };

  void run() {
    pthread_setname_np(pthread_self(), "http-client");
    while (admit_arrivals()) {
      if (someone_stopped_.exchange(false)) {
        cancel_if([](const Job& job) { return job.request.stop.stop_requested(); });
      }
      start_due_jobs();
      int unfinished = 0;
      curl().multi_perform(multi_.get(), &unfinished);
      finish_transfers();
      hedge_slow_jobs();
      curl().multi_poll(multi_.get(), nullptr, 0, idle_milliseconds(), nullptr);
    }
    cancel_if([](const Job& /*job*/) { return true; });
  }

  /// Gives false once the client is shut down.
  bool admit_arrivals() {
    const std::lock_guard lock(mutex_);
    for (std::unique_ptr<Job>& job : std::exchange(arrived_, {})) {
      job->on_stop.emplace(job->request.stop, [this] {
        someone_stopped_ = true;
        curl().multi_wakeup(multi_.get());
      });
      const Steady::time_point due = Steady::now() + job->request.delay;
      waiting_.emplace(due, std::move(job));
    }
    return !closed_;
  }

  [[nodiscard]] bool has_room() const { return running_.size() < max_connections; }

  void start_due_jobs() {
    while (has_room() && !waiting_.empty() && waiting_.begin()->first <= Steady::now()) {
      std::unique_ptr<Job> job = std::move(waiting_.extract(waiting_.begin()).mapped());
      if (!std::ranges::all_of(job->request.headers, is_one_line)) {
        job->done(fail(ErrorKind::io, "a header of the request holds a line break"));
        continue;
      }
      if (const CURLMcode code = add_transfer(*job); code != CURLM_OK) {
        job->done(fail(ErrorKind::unavailable, "{}", curl().multi_strerror(code)));
        continue;
      }
      job->started_at = Steady::now();
      if (job->request.hedged_bytes > 0) {
        job->hedge_at = job->started_at + hedging_.delay_for(job->request.hedged_bytes);
      }
      running_.push_back(std::move(job));
    }
  }

  CURLMcode add_transfer(Job& job) {
    return curl().multi_add_handle(multi_.get(), job.transfers.emplace_back(job.request, ca_bundle_).handle());
  }

  void hedge_slow_jobs() {
    const Steady::time_point now = Steady::now();
    for (const std::unique_ptr<Job>& job : running_) {
      if (job->hedge_at <= now) {
        job->hedge_at = Steady::time_point::max();
        if (hedging_.take_allowance()) {
          add_transfer(*job);
        }
      }
    }
  }

  void finish_transfers() {
    int left = 0;
    while (const CURLMsg* message = curl().multi_info_read(multi_.get(), &left)) {
      const auto transfer_in = [handle = message->easy_handle](Job& job) {
        return std::ranges::find(job.transfers, handle, &Transfer::handle);
      };
      const auto place =
          std::ranges::find_if(running_, [&](const auto& job) { return transfer_in(*job) != job->transfers.end(); });
      const std::unique_ptr<Job> job = std::move(*place);
      running_.erase(place);
      if (job->request.hedged_bytes > 0) {
        hedging_.record(job->request.hedged_bytes, Steady::now() - job->started_at);
      }
      complete(*job, transfer_in(*job)->finish(message->data.result));
    }
  }

  void cancel_if(bool (*is_cancelled)(const Job&)) {
    const auto cancel = [&](const std::unique_ptr<Job>& job) {
      const bool cancelled = is_cancelled(*job);
      if (cancelled) {
        complete(*job, cancellation());
      }
      return cancelled;
    };
    std::erase_if(waiting_, [&](const auto& entry) { return cancel(entry.second); });
    std::erase_if(running_, cancel);
  }

  void complete(Job& job, Result<HttpResponse> outcome) {
    for (const Transfer& transfer : job.transfers) {
      curl().multi_remove_handle(multi_.get(), transfer.handle());
    }
    job.done(std::move(outcome));
  }

  /// libcurl shortens the wait to suit its own timers.
  [[nodiscard]] int idle_milliseconds() const {
    Duration idle = has_room() && !waiting_.empty() ? waiting_.begin()->first - Steady::now() : std::chrono::hours(1);
    for (const std::unique_ptr<Job>& job : running_) {
      idle = std::min<Duration>(idle, job->hedge_at - Steady::now());
    }
    return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(std::max(idle, Duration())).count());
  }

  const std::string ca_bundle_;
  const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{make_multi_handle(), curl().multi_cleanup};
  std::atomic<bool> someone_stopped_ = false;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Job>> arrived_;
  bool closed_ = false;

  // Only the thread touches these.
  std::multimap<Steady::time_point, std::unique_ptr<Job>> waiting_;
  std::vector<std::unique_ptr<Job>> running_;
  Hedging hedging_;

  std::thread thread_;
};

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string() : found->second;
}

Result<HttpResponse> HttpClient::send(HttpRequest request) {
  return Awaited<HttpResponse>([&](auto done) { send_async(std::move(request), std::move(done)); }).get();
}

std::unique_ptr<HttpClient> make_http_client(std::string ca_bundle) {
  return std::make_unique<CurlClient>(std::move(ca_bundle));
}

}  // namespace millrace::storage::aws
