#include "actors/node/allocator.hpp"

#include <mimalloc.h>

#include <new>

#include "base/heap.hpp"

namespace millrace::actors {

void set_up_allocator() {
  // Ingest takes and frees megabytes at a time, and page faults are a fifth of its cost unless the pages are reused.
  mi_option_set(mi_option_decommit_delay, 1000);
  mi_option_set(mi_option_large_os_pages, 1);
  heap::give_back = [] { mi_collect(true); };
}

}  // namespace millrace::actors

namespace {

void* counted(void* block) noexcept {
  millrace::heap::count(static_cast<std::int64_t>(mi_usable_size(block)));
  return block;
}

void release(void* block) noexcept {
  millrace::heap::count(-static_cast<std::int64_t>(mi_usable_size(block)));
  mi_free(block);
}

}  // namespace

// mimalloc defines every form, so none falls back on another. Its over-aligned forms are left to it, uncounted.

void* operator new(std::size_t size) {
  return counted(mi_new(size));
}
void* operator new[](std::size_t size) {
  return counted(mi_new(size));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counted(mi_new_nothrow(size));
}
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counted(mi_new_nothrow(size));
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
