#include "runtime/layout.h"

#include <sys/mman.h>

#include <system_error>

namespace ordo::runtime {

namespace {

void* map(void* where, std::size_t size, int protection, int flags) {
  void* memory = mmap(where, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot reserve the model's memory");
  return memory;
}

}  // namespace

void* reserve(std::size_t size) { return map(nullptr, size, PROT_READ | PROT_WRITE, 0); }

void reserve_regions() { map(pointer_to(regions_begin), arena_end - regions_begin, PROT_NONE, MAP_FIXED_NOREPLACE); }

void open_region(ThreadId thread) {
  const Address bottom = stack_bottom(thread);
  map(pointer_to(bottom), stack_top(thread) + heap_size - bottom, PROT_READ | PROT_WRITE, MAP_FIXED);
}

}  // namespace ordo::runtime
