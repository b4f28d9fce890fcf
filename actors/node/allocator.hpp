#pragma once

namespace millrace::actors {

/// Call it first. The program's `new` and `delete` go to mimalloc, and are counted by `base/heap.hpp`.
void set_up_allocator();

}  // namespace millrace::actors
