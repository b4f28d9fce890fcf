#include <mimalloc.h>

#include "actors/node/run_node.hpp"
#include "actors/runtime/worker_pools.hpp"
#include "cli/command_line.hpp"
#include "cli/commands.hpp"

namespace millrace {
namespace {

/// Ingest takes and frees megabytes at a time, and page faults are a fifth of its cost unless the pages are reused.
void tune_allocator() {
  mi_option_set(mi_option_decommit_delay, 1000);
  mi_option_set(mi_option_large_os_pages, 1);
}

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
  tune_allocator();
  return static_cast<int>(cli::run_command_line({arguments, arguments + count}, cli::all_commands(), program()));
}
