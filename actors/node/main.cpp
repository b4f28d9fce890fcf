#include <mimalloc.h>

#include <cstdio>

#include "actors/node/run_node.hpp"
#include "actors/runtime/worker_pools.hpp"
#include "cli/command_line.hpp"
#include "cli/gc_command.hpp"

namespace millrace {
namespace {

/// Ingest takes and frees megabytes at a time, and page faults are a fifth of its cost unless the pages are reused.
void tune_allocator() {
  mi_option_set(mi_option_decommit_delay, 1000);
  mi_option_set(mi_option_large_os_pages, 1);
}

Result<> carry_out(const cli::Command& command) {
  if (command.kind == cli::Command::Kind::run) {
    return actors::run_node(command.config, MILLRACE_VERSION);
  }
  if (command.kind == cli::Command::Kind::gc) {
    actors::WorkerPool io("io", 1, 0);
    return cli::run_gc(command.config, io);
  }
  fmt::print("{}", command.text);
  return {};
}

}  // namespace
}  // namespace millrace

int main(int count, char** arguments) {
  millrace::tune_allocator();
  const auto command = millrace::cli::parse_command_line({arguments, arguments + count}, MILLRACE_VERSION);
  const millrace::Result<> outcome = command.and_then(millrace::carry_out);
  if (!outcome) {
    fmt::print(stderr, "millrace: {}\n", outcome.error().message);
    return command ? 1 : 2;
  }
  return 0;
}
