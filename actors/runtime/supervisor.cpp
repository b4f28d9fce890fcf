#include "actors/runtime/supervisor.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "actors/runtime/backlog.hpp"
#include "actors/runtime/system.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds first_delay = 100ms;
constexpr std::chrono::milliseconds longest_delay = 30s;
/// A generation that lasts this long earns the next one the first delay again.
constexpr auto healthy_age = 30s;

constexpr Metric restarts{"millrace_actor_restarts_total", "Generations restarted, by the actor that failed."};

}  // namespace

struct Supervisor::State {
  struct Failure {
    std::string path;
    Error cause;
  };

  State(Config config, supervision::Board& board) : config(std::move(config)), board(board) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { board.remove(this); }

  [[nodiscard]] Log::Fields fields(std::string_view path, const Log::Fields& more = {}) const {
    Log::Fields all{{"actor", path}};
    if (!config.index.empty()) {
      all.push_back({"index", config.index});
    }
    if (!config.source.empty()) {
      all.push_back({"source", config.source});
    }
    all.push_back({"generation", generation});
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  void report_stop(const std::string& path, const std::string& reason) const {
    config.log.info("actor stopped", fields(path, {{"reason", reason}}));
    board.stopped(this, path, reason);
  }

  void stop_children() {
    stop_source.request_stop();
    for (const auto& [path, child] : children) {
      stop(child);
    }
  }

  Config config;
  supervision::Board& board;
  std::uint64_t generation = 0;
  std::chrono::steady_clock::time_point started_at;
  std::chrono::milliseconds delay = first_delay;
  std::stop_source stop_source;
  std::map<std::string, caf::actor> children;
  std::optional<Failure> failure;
};

Supervisor::Supervisor(Self self, Config config)
    : self_(self), state_(std::make_shared<State>(std::move(config), board_of(self.system()))) {
  start_generation();
}

Supervisor::~Supervisor() {
  state_->stop_children();
  for (const auto& [path, child] : state_->children) {
    state_->report_stop(path, "it is no longer needed");
  }
}

bool Supervisor::is_running() const {
  return !state_->failure;
}

std::stop_token Supervisor::stop_token() const {
  return state_->stop_source.get_token();
}

std::string Supervisor::path_of(std::string_view role) const {
  const Config& config = state_->config;
  const std::string owner = config.index.empty() ? "_node" : config.index;
  return config.source.empty() ? fmt::format("{}/{}", owner, role)
                               : fmt::format("{}/{}/{}", owner, config.source, role);
}

void Supervisor::adopt(std::string path, const caf::actor& child) {
  state_->config.log.info("actor started", state_->fields(path));
  const auto& actor = dynamic_cast<const BackloggedActor&>(*caf::actor_cast<caf::abstract_actor*>(child));
  state_->board.started(state_.get(), {path, state_->config.index, state_->config.source, state_->generation},
                        actor.backlog_gauge());
  const auto tell_exit = self_.callback([this, path, alive = std::weak_ptr(state_)](const Error& reason) {
    if (!alive.expired()) {
      on_exit(path, reason);
    }
  });
  child->attach_functor([tell_exit](const caf::error& reason) { tell_exit(from_caf_error(reason)); });
  state_->children.emplace(std::move(path), child);
}

void Supervisor::start_generation() {
  ++state_->generation;
  state_->started_at = self_.now();
  state_->stop_source = {};
  state_->failure.reset();
  state_->config.start(*this);
}

void Supervisor::on_exit(const std::string& path, const Error& reason) {
  State& state = *state_;
  state.children.erase(path);
  state.stop_children();
  // An actor that only lost its neighbour may be the first to end.
  const bool failed = reason.kind != ErrorKind::cancelled;
  if (!state.failure || (failed && state.failure->cause.kind == ErrorKind::cancelled)) {
    state.failure = {path, reason};
  }
  if (failed) {
    state.config.log.error("actor failed", state.fields(path, {{"reason", reason.message}}));
    state.board.failed(&state, path, reason.message);
  } else {
    state.report_stop(path, "its generation has ended");
  }
  if (state.children.empty()) {
    schedule_restart();
  }
}

void Supervisor::schedule_restart() {
  State& state = *state_;
  const auto [path, cause] = state.failure.value();
  if (self_.now() - state.started_at >= healthy_age) {
    state.delay = first_delay;
  }
  const auto delay = std::exchange(state.delay, std::min(2 * state.delay, longest_delay));
  const auto delay_ms = static_cast<std::uint64_t>(delay.count());
  state.config.log.warning("actor restarting", state.fields(path, {{"reason", cause.message}, {"delay_ms", delay_ms}}));
  state.board.restarting(&state, path, cause.message);
  state.config.metrics.count(restarts, {{"actor", path}});
  self_.after(delay, [this, alive = std::weak_ptr(state_)] {
    if (!alive.expired()) {
      start_generation();
    }
  });
  state.config.on_failure(cause);
}

}  // namespace millrace::actors
