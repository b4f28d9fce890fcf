#include "config/memory_plan.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "support/test_storage.hpp"

namespace millrace::testing {
namespace {

using config::mebibyte;

TEST_CASE("the memory at hand is the lowest limit of any enclosing control group") {
  const TemporaryFolder root;
  const auto write = [&](const std::filesystem::path& name, const char* text) {
    std::filesystem::create_directories((root.path / name).parent_path());
    std::ofstream(root.path / name) << text << '\n';
  };
  CHECK(config::available_memory(root.path) > 64 * mebibyte);
  SUBCASE("version 2") {
    write("proc/self/cgroup", "0::/system.slice/millrace.service");
    write("sys/fs/cgroup/system.slice/millrace.service/memory.max", "max");
    write("sys/fs/cgroup/system.slice/memory.max", "5000");
    write("sys/fs/cgroup/memory.max", "9000");
  }
  SUBCASE("version 1, in a container") {
    write("proc/self/cgroup", "5:cpu:/docker/id\n4:memory:/docker/id\n0::/");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000");
  }
  CHECK(config::available_memory(root.path) == 5000);
}

TEST_CASE("buffers shrink with a small budget, but for those that are set by name") {
  config::NodeConfig settings;
  CHECK(plan_memory(settings, 64'000 * mebibyte)->indexing.ingest_memory == 128 * mebibyte);
  CHECK(plan_memory(settings, 512 * mebibyte)->indexing.ingest_memory == 32 * mebibyte);
  CHECK(plan_memory(settings, 64'000 * mebibyte)->page_cache == 1'000 * mebibyte);
  settings.cache_memory = 128 * mebibyte;
  CHECK(plan_memory(settings, 512 * mebibyte)->page_cache == 128 * mebibyte);
  settings.memory = 128 * mebibyte;
  CHECK(kind_of(plan_memory(settings, 512 * mebibyte)) == ErrorKind::invalid_argument);
}

}  // namespace
}  // namespace millrace::testing
