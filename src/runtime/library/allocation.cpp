// malloc, mmap and operator new. The compiled C++ library allocates on a model's behalf too (a stream's buffer, an
// exception's text), so this program replaces operator new, and serves the model's heap while the model runs.
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory_resource>
#include <new>

#include "runtime/atomics.h"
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

constexpr std::size_t page_size = 4096;
std::size_t in_whole_pages(std::size_t size) { return (size + page_size - 1) / page_size * page_size; }

// Anonymous memory is a block of the heap like any other.
void* map(void*, std::size_t size, int protection, int flags) {
  if ((flags & MAP_ANONYMOUS) == 0 || (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0 ||
      protection != (PROT_READ | PROT_WRITE))
    refuse("`mmap` of anything but anonymous memory to read and write, at any address");
  size = in_whole_pages(size);
  void* block = size != 0 ? allocate(size, page_size) : nullptr;
  if (block == nullptr) return errno = size == 0 ? EINVAL : ENOMEM, MAP_FAILED;
  will_write(block, size);
  return std::memset(block, 0, size);
}

int unmap(void* block, std::size_t size) {
  const auto is_whole = [=](const Block& known) {
    return known.address == address_of(block) && known.size == in_whole_pages(size);
  };
  if (!in_regions(address_of(block)) || std::ranges::none_of(run.threads[owner_of(address_of(block))].blocks, is_whole))
    refuse("`munmap` of anything but a whole mapping");
  return deallocate(block), 0;
}

int advise(void*, std::size_t, int advice) {
  constexpr std::array hints{MADV_NORMAL,   MADV_RANDOM,     MADV_SEQUENTIAL, MADV_WILLNEED,
                             MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_DONTDUMP};
  if (std::ranges::count(hints, advice) == 0) refuse("this use of `madvise`");
  return 0;
}

// Null stands for the resource that calls operator new.
std::pmr::memory_resource* default_resource(const Operation& operation) {
  const void* const word = &run.image->library_statics().default_resource;
  const Value resource = perform_at(word, sizeof word, Operation(operation)).value;
  return resource != 0 ? reinterpret_cast<std::pmr::memory_resource*>(resource) : std::pmr::new_delete_resource();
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
  bindings.add("reallocarray", [](void* old, std::size_t count, std::size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? nullptr : reallocate(old, size);
  });
  bindings.add("malloc_usable_size", [](void* block) { return block == nullptr ? 0 : allocated_size(block); });
  bindings.add({"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t",
                "_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t", "_ZdlPvRKSt9nothrow_t", "_ZdaPvRKSt9nothrow_t",
                "_ZdlPvSt11align_val_tRKSt9nothrow_t", "_ZdaPvSt11align_val_tRKSt9nothrow_t"},
               deallocate);

  bindings.add({"mmap", "mmap64"}, map);
  bindings.add("munmap", unmap);
  bindings.add("madvise", advise);
  bindings.add({"mlock", "munlock", "mlockall", "munlockall"}, [] { return 0; });

  bindings.add("_ZNSt3pmr20get_default_resourceEv",
               [] { return default_resource({.action = Action::load, .order = Order::acquire}); });
  bindings.add("_ZNSt3pmr20set_default_resourceEPNS_15memory_resourceE", [](const void* resource) {
    return default_resource({.action = Action::update,
                             .order = Order::acq_rel,
                             .update = Update::exchange,
                             .operand = address_of(resource)});
  });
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
