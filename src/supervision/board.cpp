#include "supervision/board.hpp"

#include <algorithm>
#include <utility>

namespace millrace::supervision {
namespace {

bool is_routine(const Event& event) {
  return event.name == "actor started" || event.name == "actor stopped";
}

}  // namespace

void Board::started(Owner owner, ActorStatus actor, BacklogGauge backlog) {
  const std::scoped_lock lock(mutex_);
  note({clock_.now(), "actor started", actor.path, {}});
  Entry& entry = groups_[owner][actor.path];
  actor.restarts = entry.status.restarts;
  actor.last_error = std::move(entry.status.last_error);
  entry = {std::move(actor), std::move(backlog)};
}

void Board::failed(Owner owner, const std::string& path, const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  note({clock_.now(), "actor failed", path, reason});
  end(owner, path, ActorState::restarting).last_error = reason;
}

void Board::stopped(Owner owner, const std::string& path, const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  note({clock_.now(), "actor stopped", path, reason});
  end(owner, path, ActorState::stopped);
}

void Board::restarting(Owner owner, const std::string& path, const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  note({clock_.now(), "actor restarting", path, reason});
  ++end(owner, path, ActorState::restarting).restarts;
}

void Board::remove(Owner owner) {
  const std::scoped_lock lock(mutex_);
  groups_.erase(owner);
}

std::shared_ptr<LagMeter> Board::meter_lag(const std::string& index, const std::string& source) {
  auto meter = std::make_shared<LagMeter>();
  const std::scoped_lock lock(mutex_);
  std::erase_if(meters_, [](const auto& entry) { return entry.second.expired(); });
  meters_.emplace(std::pair(index, source), meter);
  return meter;
}

Lag Board::lag_of(const std::string& index, const std::string& source) const {
  Lag lag;
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = meters_.equal_range({index, source}); entry != end; ++entry) {
    if (const std::shared_ptr<const LagMeter> meter = entry->second.lock()) {
      meter->add_to(lag);
    }
  }
  return lag;
}

std::vector<ActorStatus> Board::actors() const {
  std::vector<ActorStatus> actors;
  const std::scoped_lock lock(mutex_);
  for (const auto& [owner, group] : groups_) {
    for (const auto& [path, entry] : group) {
      actors.push_back(entry.status);
      actors.back().backlog = entry.backlog ? entry.backlog() : 0;
    }
  }
  std::ranges::sort(actors, {}, &ActorStatus::path);
  return actors;
}

std::vector<Event> Board::events() const {
  const std::scoped_lock lock(mutex_);
  return {events_.begin(), events_.end()};
}

ActorStatus& Board::end(Owner owner, const std::string& path, ActorState state) {
  Entry& entry = groups_.at(owner).at(path);
  entry.backlog = nullptr;
  entry.status.state = state;
  return entry.status;
}

void Board::note(Event event) {
  if (events_.size() == kept_events) {
    const auto older_half = events_.begin() + (kept_events / 2);
    const auto routine = std::find_if(events_.begin(), older_half, is_routine);
    events_.erase(routine == older_half ? events_.begin() : routine);
  }
  events_.push_back(std::move(event));
}

}  // namespace millrace::supervision
