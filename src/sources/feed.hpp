#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>

#include "base/completion.hpp"
#include "base/log.hpp"
#include "base/metrics.hpp"
#include "sources/dead_letters.hpp"
#include "sources/ledger.hpp"
#include "sources/reader.hpp"
#include "supervision/lag.hpp"

namespace millrace::sources {

/// A source's actor, as its readers' threads see it. It gets the calls in the order made. None blocks, and a callback
/// may never run.
class Downstream {
 public:
  virtual ~Downstream() = default;

  /// `taken` runs once the chunk holds no more memory of the source's.
  virtual void submit(Chunk chunk, std::function<void()> taken) = 0;
  virtual void flush(Callback<> done) = 0;
  virtual void reject(DeadLetter letter, Callback<> done) = 0;
  virtual void commit(metastore::Operation operation, Callback<metastore::MetadataPointer> done) = 0;
};

struct FeedConfig {
  Sender sender;
  std::unique_ptr<Downstream> downstream;
  std::size_t window = 0;  ///< How many bytes of chunks may be on their way to the indexer.
  std::stop_token stop;
  const Log& log;
  Metrics& metrics;
  std::shared_ptr<supervision::LagMeter> lag;
};

/// The outlet that all readers of one pipeline share. Thread-safe. Make it with `std::make_shared`.
class Feed final : public Outlet, public std::enable_shared_from_this<Feed> {
 public:
  Feed(FeedConfig config, Ledger ledger) : config_(std::move(config)), ledger_(std::move(ledger)) {}

  void learn(metastore::MetadataPointer metadata);

  /// From now on there is never room.
  void close();

  Result<std::map<std::string, Progress>> checkpoints() override;
  Result<std::vector<Claim>> claim(std::vector<std::string> partitions) override;
  void release(const std::string& partition) override;
  bool wait_for_room(Duration patience) override;
  void push(Chunk chunk) override;
  [[nodiscard]] Mark pushed() const override;
  [[nodiscard]] Mark published() const override;
  Result<> flush() override;
  Result<> reject(DeadLetter letter) override;
  Result<> prune(Duration age, std::uint64_t count) override;
  void report_lag(const std::string& partition, std::uint64_t lag) override;
  void warn(std::string_view event, std::string_view reason) override;

 private:
  /// Makes a call with a callback, and waits for that or for the stop.
  template <class T>
  Result<T> await(const std::function<void(Callback<T>)>& call);

  /// Runs `use` on the ledger, under the lock.
  auto with_ledger(const auto& use);

  Result<> commit(metastore::Operation operation);

  const FeedConfig config_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Ledger ledger_;
  std::size_t bytes_on_their_way_ = 0;
  bool closed_ = false;
};

}  // namespace millrace::sources
