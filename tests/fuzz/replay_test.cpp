#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "fuzz/targets.hpp"

namespace millrace::fuzz {
namespace {

TEST_CASE("every seed is accepted, so a fuzzer starts inside its reader") {
  for (const Target* target : targets) {
    for (const std::string& seed : target->seeds()) {
      CHECK_MESSAGE(target->read(seed), std::string(target->name), ": ", seed);
    }
  }
}

TEST_CASE("no input that a fuzzer has found breaks its reader") {
  for (const auto& folder : std::filesystem::directory_iterator(FINDINGS_FOLDER)) {
    const auto* target = std::ranges::find(targets, folder.path().filename().string(), &Target::name);
    REQUIRE(target != targets.end());
    for (const auto& finding : std::filesystem::directory_iterator(folder)) {
      INFO(finding.path().string());
      std::ifstream file(finding.path(), std::ios::binary);
      const std::vector<char> input(std::istreambuf_iterator<char>(file), {});
      CHECK_NOTHROW((*target)->read({input.data(), input.size()}));
    }
  }
}

}  // namespace
}  // namespace millrace::fuzz
