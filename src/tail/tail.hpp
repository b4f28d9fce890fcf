#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "search/search_service.hpp"
#include "tail/cursor.hpp"

namespace millrace::tail {

inline constexpr std::chrono::milliseconds tick_interval{200};

/// Whoever a tail writes to. Calls come one at a time, from any thread, and must not wait.
class Reader {
 public:
  virtual ~Reader() = default;

  /// The tail has found its place, so whatever becomes searchable from now on is new to it.
  virtual void begin() = 0;

  [[nodiscard]] virtual bool has_room() const = 0;
  virtual void take(std::string_view index, std::span<const search::FoundHit> hits) = 0;
  virtual void miss(std::uint64_t count) = 0;
  /// There has been nothing to say for a while.
  virtual void keep_alive() = 0;

  /// The last call. It may also be the first.
  virtual void end(const Error& cause) = 0;
};

/// What a tail follows. Both are asked anew in each round.
struct Subject {
  std::function<Result<std::vector<search::Target>>()> targets;
  std::function<Result<splitindex::Query>(const std::string& index)> query;
};

/// Gives a reader each new match of a query once, or else counts it as missed. It only searches, so it works on any
/// node, and the write path does not know of it.
///
/// A round pins a snapshot of each index, and moves that index's cursor through it a page at a time, as the reader
/// makes room. A round that has run out of patience counts the rest.
///
/// Make it with `std::make_shared`.
class Tail : public std::enable_shared_from_this<Tail> {
 public:
  struct Config {
    search::SearchService& search;
    const metastore::Catalog& catalog;
    Subject subject;
    std::shared_ptr<Reader> reader;
    std::stop_token abandoned;
  };

  explicit Tail(Config config) : config_(std::move(config)) {}

  /// Call it every `tick_interval`, from any thread. It starts a round, or goes on with one that waits for the reader.
  void tick();

  /// Thread-safe.
  [[nodiscard]] bool is_over() const { return has_ended_ || config_.abandoned.stop_requested(); }

 private:
  using Ticks = std::uint64_t;
  using Names = std::shared_ptr<const std::vector<std::string>>;

  struct Place {
    Cursor cursor;
    bool skips_backlog = false;  ///< Until its first snapshot is finished.
  };

  template <class T, class Next>
  Callback<T> then(Next next);

  Result<> start_round();
  void place_cursors(const std::vector<search::Target>& targets);
  Result<> next_index();
  Result<> deliver();
  void pass_on(const search::SearchResult& page, bool counts_the_rest);
  Result<> finish_index();
  void finish_round();
  void fail_round(const Error& cause);
  void report_missed();
  Place& current() { return places_.at(round_.back().name); }

  Config config_;
  std::atomic<Ticks> now_ = 0;
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> is_busy_ = false;  ///< Whoever sets it may use what follows.

  Names known_names_;  ///< The indexes that existed before the last round.
  std::map<std::string, Place> places_;
  std::vector<search::Target> round_;  ///< The indexes that the round has yet to finish, the current one last.
  Ticks round_start_ = 0;
  Ticks last_word_ = 0;
  std::optional<Ticks> failing_since_;
  bool has_begun_ = false;
  std::uint64_t missed_ = 0;
  std::size_t page_size_ = 16;
};

}  // namespace millrace::tail
