#include "actors/node/allocator.hpp"

namespace millrace::actors {

// A sanitizer has to see every `new` and `delete`, so they stay its own and nothing is counted.
void set_up_allocator() {}

}  // namespace millrace::actors
