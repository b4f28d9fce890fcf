// The program's `new` and `delete` go to jemalloc, and are counted by `base/heap.hpp`.

#include <jemalloc/jemalloc.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "base/heap.hpp"

// Ingest takes megabytes on one thread and frees them on another. With few arenas any thread can use them again, and
// with huge pages that are kept for a second, page faults stay a small part of its cost.
const char* malloc_conf =
    "narenas_ratio:0.5,oversize_threshold:0,thp:always,dirty_decay_ms:1000,background_thread:true";

namespace {

/// Where jemalloc keeps how many bytes this thread has taken and freed. Reading those around a call costs far less than
/// asking it for a block's size.
using Total = const std::uint64_t*;
constinit thread_local Total taken_bytes = nullptr;
constinit thread_local Total freed_bytes = nullptr;

/// Gives how much a call adds to one of the totals, which `name` finds.
std::int64_t growth_of(Total& total, const char* name, auto call) noexcept {
  if (total == nullptr) [[unlikely]] {
    std::size_t size = sizeof total;
    mallctl(name, static_cast<void*>(&total), &size, nullptr, 0);
  }
  const std::uint64_t before = *total;
  call();
  return static_cast<std::int64_t>(*total - before);
}

void* try_allocate(std::size_t size) noexcept {
  void* block = nullptr;
  millrace::heap::count(growth_of(taken_bytes, "thread.allocatedp", [&] { block = std::malloc(size); }));
  return block;
}

void* allocate(std::size_t size) {
  void* block = try_allocate(size);
  if (block == nullptr) {
    throw std::bad_alloc();
  }
  return block;
}

void release(void* block) noexcept {
  millrace::heap::count(-growth_of(freed_bytes, "thread.deallocatedp", [&] { std::free(block); }));
}

}  // namespace

// jemalloc defines every form, so none falls back on another. Its over-aligned forms are left to it, uncounted.

void* operator new(std::size_t size) {
  return allocate(size);
}
void* operator new[](std::size_t size) {
  return allocate(size);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return try_allocate(size);
}
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return try_allocate(size);
}
void operator delete(void* block) noexcept {
  release(block);
}
void operator delete[](void* block) noexcept {
  release(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept {
  release(block);
}
void operator delete[](void* block, std::size_t /*size*/) noexcept {
  release(block);
}
