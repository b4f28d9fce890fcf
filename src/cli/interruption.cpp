#include "cli/interruption.hpp"

#include <atomic>
#include <csignal>

namespace millrace::cli {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void defer_interruption() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool is_interrupted() {
  return interrupted;
}

Result<> check_interruption() {
  return interrupted ? fail(ErrorKind::io, "interrupted") : Result<>();
}

}  // namespace millrace::cli
