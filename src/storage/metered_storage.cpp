#include "storage/metered_storage.hpp"

#include <chrono>
#include <utility>

#include "storage/scratch_file.hpp"

namespace millrace::storage {
namespace {

constexpr Metric request_count{"millrace_storage_requests_total", "Calls to storage, by their operation."};
constexpr Metric failure_count{"millrace_storage_failures_total", "Calls to storage that failed, after any retries."};
constexpr Metric byte_count{"millrace_storage_bytes_total", "Bytes read from and put in storage."};
constexpr Metric second_count{"millrace_storage_seconds_total", "Time spent in calls to storage."};

}  // namespace

/// Times one call, from when it is made.
class MeteredStorage::Meter {
 public:
  explicit Meter(Tally& tally) : tally_(&tally) {}

  /// A missing object and a lost race are answers, not failures of the store.
  template <class T>
  Result<T> record(Result<T> outcome, std::uint64_t bytes = 0) const {
    ++tally_->requests;
    tally_->nanoseconds += Duration(std::chrono::steady_clock::now() - start_).count();
    if (outcome) {
      tally_->bytes += bytes;
    } else if (outcome.error().kind != ErrorKind::not_found && outcome.error().kind != ErrorKind::conflict) {
      ++tally_->failures;
    }
    return outcome;
  }

 private:
  Tally* tally_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class MeteredStorage::MeteredObject final : public Object {
 public:
  MeteredObject(std::shared_ptr<const Object> inner, std::shared_ptr<Tallies> tallies)
      : inner_(std::move(inner)), tallies_(std::move(tallies)) {}

  Result<bool> try_read(ByteRange range, char* into) const override {
    const Meter meter(tallies_->read);
    Result<bool> read = inner_->try_read(range, into);
    return read.value_or(true) ? meter.record(std::move(read), range.size) : false;
  }

  Result<> read(ByteRange range, char* into) const override {
    return Meter(tallies_->read).record(inner_->read(range, into), range.size);
  }

  void read_async(ByteRange range, Callback<std::string> done) const override {
    inner_->read_async(range, [kept = tallies_, meter = Meter(tallies_->read), range, done = std::move(done)](
                                  Result<std::string> bytes) { done(meter.record(std::move(bytes), range.size)); });
  }

  [[nodiscard]] bool is_near() const override { return inner_->is_near(); }

 private:
  std::shared_ptr<const Object> inner_;
  std::shared_ptr<Tallies> tallies_;
};

void MeteredStorage::report(Metrics& sample) const {
  for (const auto& [operation, tally] : {std::pair("read", &tallies_->read),
                                         {"get", &tallies_->get},
                                         {"put", &tallies_->put},
                                         {"list", &tallies_->list},
                                         {"remove", &tallies_->remove}}) {
    const Metrics::Labels labels{{"operation", operation}};
    sample.count(request_count, labels, static_cast<double>(tally->requests));
    sample.count(failure_count, labels, static_cast<double>(tally->failures));
    sample.count(byte_count, labels, static_cast<double>(tally->bytes));
    sample.count(second_count, labels, static_cast<double>(tally->nanoseconds) / 1e9);
  }
}

std::shared_ptr<const Object> MeteredStorage::open(const std::string& key) {
  return std::make_shared<MeteredObject>(inner_.open(key), tallies_);
}

Result<VersionedBytes> MeteredStorage::get(const std::string& key) {
  const Meter meter(tallies_->get);
  Result<VersionedBytes> got = inner_.get(key);
  const std::size_t size = got ? got->bytes.size() : 0;
  return meter.record(std::move(got), size);
}

Result<> MeteredStorage::put(const std::string& key, std::string_view bytes) {
  return Meter(tallies_->put).record(inner_.put(key, bytes), bytes.size());
}

Result<> MeteredStorage::put_file(const std::string& key, const ScratchFile& file) {
  return Meter(tallies_->put).record(inner_.put_file(key, file), file.size());
}

Result<Version> MeteredStorage::put_if(const std::string& key, std::string_view bytes,
                                       const std::optional<Version>& expected) {
  return Meter(tallies_->put).record(inner_.put_if(key, bytes, expected), bytes.size());
}

Result<std::vector<ListedObject>> MeteredStorage::list(const std::string& prefix) {
  return Meter(tallies_->list).record(inner_.list(prefix));
}

Result<std::vector<std::string>> MeteredStorage::list_folders() {
  return Meter(tallies_->list).record(inner_.list_folders());
}

Result<> MeteredStorage::remove(const std::string& key) {
  return Meter(tallies_->remove).record(inner_.remove(key));
}

Result<> MeteredStorage::remove_all(const std::vector<std::string>& keys) {
  return keys.empty() ? Result<>() : Meter(tallies_->remove).record(inner_.remove_all(keys));
}

Result<> MeteredStorage::discard_unfinished_puts(Duration age) {
  return Meter(tallies_->list).record(inner_.discard_unfinished_puts(age));
}

}  // namespace millrace::storage
