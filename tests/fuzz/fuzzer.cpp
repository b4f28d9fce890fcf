// usage: fuzzer TARGET CORPUS_FOLDER [LIBFUZZER_OPTION...]
// Adds the target's seeds to the folder, and hands over to libFuzzer. With no arguments it lists the targets.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/targets.hpp"

namespace {

using millrace::fuzz::Target;
using millrace::fuzz::targets;

const Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer dictates the names.

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const auto* found = std::ranges::find(targets, *count > 2 ? (*arguments)[1] : "", &Target::name);
  if (found == targets.end()) {
    for (const Target* target : targets) {
      fmt::print("{}\n", target->name);
    }
    std::exit(*count > 1 ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  chosen = *found;

  const std::filesystem::path corpus = (*arguments)[2];
  std::filesystem::create_directories(corpus);
  for (int number = 0; const std::string& seed : chosen->seeds()) {
    std::ofstream(corpus / fmt::format("seed-{}", ++number), std::ios::binary) << seed;
  }

  (*arguments)[1] = (*arguments)[0];
  ++*arguments;
  --*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen->read({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
