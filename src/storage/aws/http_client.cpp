#include "storage/aws/http_client.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "storage/aws/awaited.hpp"
#include "storage/aws/transfer.hpp"

namespace millrace::storage::aws {
namespace {

using Steady = std::chrono::steady_clock;

/// Further requests wait for their turn, and the wait does not count against their patience.
constexpr std::size_t max_connections = 128;

tl::unexpected<Error> cancellation() {
  return fail(ErrorKind::cancelled, "the request was cancelled");
}

bool is_one_line(const Headers::value_type& header) {
  return header.second.find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos;
}

CURLM* make_multi_handle() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = curl_multi_init();
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{max_connections});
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
    curl_multi_wakeup(multi_.get());
  }

  void shut_down() override {
    if (const std::lock_guard lock(mutex_); std::exchange(closed_, true)) {
      return;
    }
    curl_multi_wakeup(multi_.get());
    thread_.join();
  }

 private:
  struct Job {
    HttpRequest request;
    Callback<HttpResponse> done;
    std::optional<std::stop_callback<std::function<void()>>> on_stop{};
    std::optional<Transfer> transfer{};
  };

  void run() {
    pthread_setname_np(pthread_self(), "http-client");
    while (admit_arrivals()) {
      if (someone_stopped_.exchange(false)) {
        cancel_if([](const Job& job) { return job.request.stop.stop_requested(); });
      }
      start_due_jobs();
      int unfinished = 0;
      curl_multi_perform(multi_.get(), &unfinished);
      finish_transfers();
      curl_multi_poll(multi_.get(), nullptr, 0, idle_milliseconds(), nullptr);
    }
    cancel_if([](const Job& /*job*/) { return true; });
  }

  /// Gives false once the client is shut down.
  bool admit_arrivals() {
    const std::lock_guard lock(mutex_);
    for (std::unique_ptr<Job>& job : std::exchange(arrived_, {})) {
      job->on_stop.emplace(job->request.stop, [this] {
        someone_stopped_ = true;
        curl_multi_wakeup(multi_.get());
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
      CURL* handle = job->transfer.emplace(job->request, ca_bundle_).handle();
      if (const CURLMcode code = curl_multi_add_handle(multi_.get(), handle); code != CURLM_OK) {
        job->done(fail(ErrorKind::unavailable, "{}", curl_multi_strerror(code)));
        continue;
      }
      running_.emplace(handle, std::move(job));
    }
  }

  void finish_transfers() {
    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      const std::unique_ptr<Job> job = std::move(running_.extract(message->easy_handle).mapped());
      complete(*job, job->transfer->finish(message->data.result));
    }
  }

  void cancel_if(bool (*is_cancelled)(const Job&)) {
    const auto cancel = [&](const auto& entry) {
      const bool cancelled = is_cancelled(*entry.second);
      if (cancelled) {
        complete(*entry.second, cancellation());
      }
      return cancelled;
    };
    std::erase_if(waiting_, cancel);
    std::erase_if(running_, cancel);
  }

  void complete(Job& job, Result<HttpResponse> outcome) {
    if (job.transfer) {
      curl_multi_remove_handle(multi_.get(), job.transfer->handle());
    }
    job.done(std::move(outcome));
  }

  /// libcurl shortens the wait to suit its own timers.
  [[nodiscard]] int idle_milliseconds() const {
    const Duration idle =
        has_room() && !waiting_.empty() ? waiting_.begin()->first - Steady::now() : std::chrono::hours(1);
    return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(std::max(idle, Duration())).count());
  }

  const std::string ca_bundle_;
  const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{make_multi_handle(), curl_multi_cleanup};
  std::atomic<bool> someone_stopped_ = false;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Job>> arrived_;
  bool closed_ = false;

  // Only the thread touches these.
  std::multimap<Steady::time_point, std::unique_ptr<Job>> waiting_;
  std::map<CURL*, std::unique_ptr<Job>> running_;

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
