// malloc and operator new. The compiled C++ library allocates on a model's behalf too (a stream's buffer, an
// exception's text), so this program replaces operator new, and serves the model's heap while the model runs.
#include <cerrno>
#include <cstring>
#include <new>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

void* allocate_or_throw(std::size_t size, std::size_t alignment) {
  void* block = run.in_model                             ? allocate(size, alignment)
                : alignment <= alignof(std::max_align_t) ? std::malloc(size)
                                                         : std::aligned_alloc(alignment, size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void give_back(void* block) {
  if (!in_arena(address_of(block))) return std::free(block);
  if (run.in_model) deallocate(block);
}

void* allocate_zeros(std::size_t count, std::size_t size) {
  void* block = __builtin_mul_overflow(count, size, &size) ? nullptr : allocate(size);
  if (block == nullptr) return nullptr;
  will_write(block, size);
  return std::memset(block, 0, size);
}

void* reallocate(void* old, std::size_t size) {
  void* block = allocate(size);
  if (old == nullptr || block == nullptr) return block;
  const std::size_t kept = std::min(size, allocated_size(old));
  will_read(old, kept);
  will_write(block, kept);
  std::memcpy(block, old, kept);
  deallocate(old);
  return block;
}

}  // namespace

void bind_allocation(Bindings& bindings) {
  bindings.add({"malloc", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t"},
               [](std::size_t size) { return allocate(size); });
  bindings.add({"_Znwm", "_Znam"}, [](std::size_t size) { return allocate_or_throw(size, 1); });
  bindings.add({"_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"}, allocate_or_throw);
  bindings.add({"_ZnwmSt11align_val_tRKSt9nothrow_t", "_ZnamSt11align_val_tRKSt9nothrow_t"}, allocate);
  bindings.add({"aligned_alloc", "memalign"},
               [](std::size_t alignment, std::size_t size) { return allocate(size, alignment); });
  bindings.add("posix_memalign", [](void** block, std::size_t alignment, std::size_t size) {
    assign(block, allocate(size, alignment));
    return *block == nullptr ? ENOMEM : 0;
  });
  bindings.add("calloc", allocate_zeros);
  bindings.add("realloc", reallocate);
  bindings.add("malloc_usable_size", [](void* block) { return block == nullptr ? 0 : allocated_size(block); });
  bindings.add({"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t",
                "_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t", "_ZdlPvRKSt9nothrow_t", "_ZdaPvRKSt9nothrow_t",
                "_ZdlPvSt11align_val_tRKSt9nothrow_t", "_ZdaPvSt11align_val_tRKSt9nothrow_t"},
               deallocate);
}

}  // namespace ordo::runtime

// The library's other forms call these.
void* operator new(std::size_t size) { return ordo::runtime::allocate_or_throw(size, 1); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return ordo::runtime::allocate_or_throw(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { ordo::runtime::give_back(block); }
void operator delete(void* block, std::size_t) noexcept { ordo::runtime::give_back(block); }
void operator delete(void* block, std::align_val_t) noexcept { ordo::runtime::give_back(block); }
