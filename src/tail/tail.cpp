#include "tail/tail.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/catching.hpp"

namespace millrace::tail {
namespace {

using namespace std::chrono_literals;
using search::SearchResult;

/// How long a round may keep its snapshots, and so the memory of their runs, for a reader that is behind.
constexpr std::uint64_t patience = 3s / tick_interval;
constexpr std::uint64_t longest_silence = 5s / tick_interval;
constexpr std::uint64_t longest_outage = 30s / tick_interval;

constexpr std::size_t page_bytes = 512 << 10;
constexpr std::size_t most_per_page = 1'000;

bool may_pass(const Error& error) {
  return error.kind == ErrorKind::unavailable || error.kind == ErrorKind::timed_out || error.kind == ErrorKind::io;
}

}  // namespace

template <class T, class Next>
Callback<T> Tail::then(Next next) {
  return [self = shared_from_this(), next = std::move(next)](Result<T> outcome) {
    if (self->is_over()) {
      return;
    }
    if (const Result<> step = catching([&] { return std::move(outcome).and_then(next); }); !step) {
      self->fail_round(step.error());
    }
  };
}

void Tail::tick() {
  ++now_;
  if (is_over() || is_busy_.exchange(true)) {
    return;
  }
  report_missed();
  if (has_begun_ && now_ - last_word_ >= longest_silence && config_.reader->has_room()) {
    config_.reader->keep_alive();
    last_word_ = now_;
  }
  if (const Result<> step = catching([&] { return round_.empty() ? start_round() : deliver(); }); !step) {
    fail_round(step.error());
  }
}

Result<> Tail::start_round() {
  const Names names = config_.catalog.names();
  search::Search pin{
      .targets = TRY(config_.subject.targets()), .spec = search::search_for_nothing(), .abandoned = config_.abandoned};
  config_.search.search(std::move(pin), then<SearchResult>([this, names](const SearchResult& pinned) {
                          place_cursors(pinned.targets);
                          known_names_ = names;
                          round_start_ = now_;
                          return next_index();
                        }));
  return {};
}

/// All of an index that has just been created is new. One that has just been given an alias is not.
void Tail::place_cursors(const std::vector<search::Target>& targets) {
  std::erase_if(places_, [&](const auto& place) {
    return !std::ranges::binary_search(targets, place.first, {}, &search::Target::name);
  });
  for (const search::Target& target : targets | std::views::reverse) {
    auto place = places_.find(target.name);
    if (place == places_.end()) {
      const bool is_old = !has_begun_ || std::ranges::binary_search(*known_names_, target.name);
      place = places_.emplace(target.name, Place{{config_.search, config_.abandoned}, is_old}).first;
      if (is_old) {
        place->second.cursor.skip_published(*target.snapshot);
      }
    }
    if (!place->second.cursor.has_finished(target.snapshot)) {
      round_.push_back(target);
    }
  }
}

Result<> Tail::next_index() {
  if (round_.empty()) {
    finish_round();
    return {};
  }
  current().cursor.look(round_.back().snapshot, then<bool>([this](bool has_news) {
                          return has_news && !current().skips_backlog ? deliver() : finish_index();
                        }));
  return {};
}

Result<> Tail::deliver() {
  const bool has_room = config_.reader->has_room();
  const bool is_overdue = now_ - round_start_ >= patience;
  if (!has_room && !is_overdue) {
    is_busy_ = false;
    return {};
  }
  const std::size_t most = has_room ? page_size_ : 0;
  const splitindex::Query query = TRY(config_.subject.query(round_.back().name));
  current().cursor.read(query, most, is_overdue, then<SearchResult>([this, most, is_overdue](const SearchResult& page) {
                          pass_on(page, is_overdue);
                          return is_overdue || page.hits.size() < most ? finish_index() : deliver();
                        }));
  return {};
}

void Tail::pass_on(const SearchResult& page, bool counts_the_rest) {
  if (!page.hits.empty()) {
    if (missed_ > 0) {
      config_.reader->miss(std::exchange(missed_, 0));
    }
    config_.reader->take(round_.back().name, page.hits);
    last_word_ = now_;
    std::size_t bytes = 1;
    for (const search::FoundHit& found : page.hits) {
      bytes += found.document.source.size();
    }
    page_size_ = std::clamp(page_bytes * page.hits.size() / bytes, std::size_t{1}, most_per_page);
  }
  missed_ += counts_the_rest ? page.match_count - page.hits.size() : 0;
}

Result<> Tail::finish_index() {
  current().cursor.finish();
  current().skips_backlog = false;
  round_.pop_back();
  return next_index();
}

void Tail::finish_round() {
  if (!std::exchange(has_begun_, true)) {
    config_.reader->begin();
  }
  failing_since_.reset();
  is_busy_ = false;
}

void Tail::fail_round(const Error& cause) {
  round_.clear();
  failing_since_ = failing_since_.value_or(now_.load());
  if (has_begun_ && may_pass(cause) && now_ - *failing_since_ < longest_outage) {
    is_busy_ = false;
    return;
  }
  if (missed_ > 0) {
    config_.reader->miss(missed_);
  }
  config_.reader->end(cause);
  has_ended_ = true;
}

void Tail::report_missed() {
  if (missed_ > 0 && config_.reader->has_room()) {
    config_.reader->miss(std::exchange(missed_, 0));
    last_word_ = now_;
  }
}

}  // namespace millrace::tail
