#include "api/elastic/search_contexts.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "api/elastic/context_relay.hpp"

namespace millrace::api::elastic {

ContextId SearchContexts::open(const access::Caller& owner, SearchContext context, Duration keep_alive) {
  const Time now = services_.clock.now();
  auto hold = std::make_shared<metastore::SnapshotHold>();
  std::ranges::transform(context.targets, std::back_inserter(hold->indexes), &search::Target::name);
  hold->taken_at = now;
  hold->until = now + keep_alive;
  std::string id = new_context_id(services_);

  close_expired();
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == max_search_contexts) {
    return std::unexpected(
        Refusal(429, "too_many_scroll_contexts_exception",
                fmt::format("the limit of {} open scrolls and points in time is reached", max_search_contexts)));
  }
  services_.catalog.holds.add(hold);
  entries_.emplace(id, Entry{owner.name, std::move(context), keep_alive, std::move(hold)});
  return id;
}

std::optional<SearchContext> SearchContexts::find(const access::Caller& owner, const std::string& id,
                                                  std::optional<Duration> keep_alive) {
  close_expired();
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end() || found->second.owner != owner.name) {
    return std::nullopt;
  }
  Entry& entry = found->second;
  // The credential may have been made again, under its name but for other indexes.
  if (!std::ranges::all_of(entry.context.targets, [&](const auto& target) { return owner.reaches(target.name); })) {
    return std::nullopt;
  }
  entry.keep_alive = keep_alive.value_or(entry.keep_alive);
  entry.hold->until = std::max(entry.hold->until.load(), services_.clock.now() + entry.keep_alive);
  return entry.context;
}

auto SearchContexts::scroll_at(const std::string& id, const Scroll& place) -> Entry* {
  const auto place_of = [](const Scroll& scroll) {
    return std::pair(scroll.last_index, scroll.last_hit ? scroll.last_hit->id : splitindex::DocumentId{});
  };
  const auto found = entries_.find(id);
  const bool is_there = found != entries_.end() && place_of(*found->second.context.scroll) == place_of(place);
  return is_there ? &found->second : nullptr;
}

bool SearchContexts::advance(const std::string& id, const Scroll& from, const Scroll& to) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = scroll_at(id, from);
  if (entry == nullptr) {
    return !entries_.contains(id);
  }
  entry->context.scroll = to;
  entry->ahead = nullptr;
  return true;
}

void SearchContexts::search_ahead(const std::string& id, const Scroll& at, search::Search search) {
  auto page = std::make_unique<PageAhead>(services_, std::move(search));
  const std::scoped_lock lock(mutex_);
  Entry* entry = scroll_at(id, at);
  if (entry == nullptr) {
    return;
  }
  entry->ahead = std::move(page);
  entry->ahead_number = ++pages_started_;
  auto holders =
      entries_ | std::views::values | std::views::filter([](const Entry& one) { return one.ahead != nullptr; });
  if (std::cmp_greater(std::ranges::distance(holders), max_pages_ahead)) {
    (*std::ranges::min_element(holders, {}, &Entry::ahead_number)).ahead = nullptr;
  }
}

std::unique_ptr<PageAhead> SearchContexts::take_ahead(const std::string& id, const Scroll& at) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = scroll_at(id, at);
  return entry == nullptr ? nullptr : std::exchange(entry->ahead, nullptr);
}

std::vector<std::string> SearchContexts::close(const std::string& owner, const std::vector<std::string>& ids,
                                               bool scrolls) {
  close_expired();
  const bool all = std::ranges::contains(ids, "_all");
  std::vector<std::string> closed;
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) {
    if (entry.second.owner != owner || entry.second.context.scroll.has_value() != scrolls ||
        (!all && !std::ranges::contains(ids, entry.first))) {
      return false;
    }
    closed.push_back(entry.first);
    return true;
  });
  return closed;
}

void SearchContexts::close_expired() {
  const Time now = services_.clock.now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [now](const auto& entry) { return entry.second.hold->until.load() <= now; });
}

Result<std::optional<Duration>> as_keep_alive(const query::Json* value) {
  if (value == nullptr) {
    return std::nullopt;
  }
  const std::optional<Duration> duration = TRY(query::elastic::as_timeout(*value));
  if (!duration || *duration > std::chrono::hours(24)) {
    return fail(ErrorKind::invalid_argument, "[{}] must be at most [1d], not [{}]", value->key, value->text);
  }
  return duration;
}

Refusal missing_context(const std::string& id) {
  return {404, "search_context_missing_exception", fmt::format("No search context found for id [{}]", id)};
}

}  // namespace millrace::api::elastic
