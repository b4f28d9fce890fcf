#include "actors/runtime/system.hpp"

#include <algorithm>

#include "actors/runtime/in_place.hpp"
#include "actors/runtime/scheduler.hpp"
#include "actors/runtime/worker_pools.hpp"

namespace millrace::actors {
namespace {

caf::actor_system_config& configure(caf::actor_system_config& config, Scheduling scheduling,
                                    const std::function<void(caf::actor_system_config&)>& extend) {
  if (scheduling == Scheduling::threads) {
    schedule_on_threads(config);
  } else {
    config.set("scheduler.policy", caf::atom("testing"));
  }
  config.set("scheduler.max-threads", std::max(2U, core_count()));
  config.set("scheduler.max-throughput", 8);
  config.set("logger.verbosity", caf::atom("quiet"));
  // The default is to read caf-application.ini from the working directory.
  config.config_file_path.clear();
  if (extend) {
    extend(config);
  }
  return config;
}

}  // namespace

supervision::Board& board_of(const caf::actor_system& system) {
  return dynamic_cast<const SystemConfig&>(system.config()).board;
}

ActorSystem::ActorSystem(Scheduling scheduling, const std::function<void(caf::actor_system_config&)>& extend)
    : system_(configure(config_, scheduling, extend)) {
  if (scheduling == Scheduling::threads) {
    config_.in_place = make_in_place_unit(system_);
  }
}

}  // namespace millrace::actors
