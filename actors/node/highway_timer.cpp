// As it is loaded, Highway's library measures a timer for its own benchmarks, which takes several milliseconds of every
// start. Millrace runs none of them, and a program's definition takes the place of a library's.

#include <hwy/nanobenchmark.h>

#include <cstdint>

std::uint64_t hwy::platform::TimerResolution() {
  return 1;
}
