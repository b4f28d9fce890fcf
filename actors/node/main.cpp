#include "actors/node/run_node.hpp"
#include "actors/runtime/worker_pools.hpp"
#include "cli/command_line.hpp"
#include "cli/commands.hpp"

namespace millrace {
namespace {

cli::Program program() {
  return {
      .version = MILLRACE_VERSION,
      .run_node = [](const config::NodeConfig& config) { return actors::run_node(config, MILLRACE_VERSION); },
      .make_pool = [](unsigned threads) { return std::make_shared<actors::WorkerPool>("io", threads, 0); },
  };
}

}  // namespace
}  // namespace millrace

int main(int count, char** arguments) {
  using namespace millrace;
  return static_cast<int>(cli::run_command_line({arguments, arguments + count}, cli::all_commands(), program()));
}
