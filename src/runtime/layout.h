// Where a model's memory lies. Every address follows from the thread that owns it, never from the schedule, and is
// the same in every process: the image first, then one region for each thread, with its stack below its heap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "engine/operation.h"
#include "instrument/abi.h"

namespace ordo::runtime {

using Address = std::uintptr_t;
using engine::ThreadId;

inline constexpr std::size_t image_limit = std::size_t{1} << 30;
inline constexpr std::size_t stack_size = std::size_t{8} << 20;
inline constexpr std::size_t heap_size = std::size_t{256} << 20;
inline constexpr std::size_t region_size = std::size_t{512} << 20;
inline constexpr std::size_t guard_size = std::size_t{64} << 20;
inline constexpr std::size_t arena_size = image_limit + engine::max_threads * region_size;
inline constexpr Address regions_begin = abi::image_base + image_limit;
inline constexpr Address arena_end = abi::image_base + arena_size;

// What fresh memory holds, so that reading it gives the same in every run.
inline constexpr std::uint8_t fresh_byte = 0xa5;
inline constexpr std::uint64_t fresh_word = 0x0101010101010101U * fresh_byte;

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }
inline char* pointer_to(Address address) { return reinterpret_cast<char*>(address); }

constexpr bool in_arena(Address address) { return address - abi::image_base < arena_size; }
constexpr bool in_regions(Address address) { return address - regions_begin < arena_end - regions_begin; }
constexpr ThreadId owner_of(Address address) { return (address - regions_begin) / region_size; }
constexpr Address stack_bottom(ThreadId thread) { return regions_begin + thread * region_size + guard_size; }
// Staggered, or all threads would compete for the same cache sets.
constexpr Address stack_top(ThreadId thread) { return stack_bottom(thread) + stack_size + thread * 4800; }
constexpr bool on_stack(Address address) { return in_regions(address) && address < stack_top(owner_of(address)); }

// One bit for each byte from `address` up to `end` that lies in the aligned word at `address`.
constexpr std::uint8_t bytes_of_word(Address address, Address end) {
  return ((1U << std::min<Address>(end - address, 8)) - 1) << (address & 7);
}

// Zeroed pages that cost nothing until they are touched.
void* reserve(std::size_t size);
// Claims the regions' addresses; `open_region` makes one usable.
void reserve_regions();
void open_region(ThreadId thread);

// While a model runs, operator new serves the model's heap. The runtime's own containers must not.
template <class T>
struct HostAllocator {
  using value_type = T;

  HostAllocator() = default;
  template <class U>
  explicit HostAllocator(const HostAllocator<U>&) {}
  T* allocate(std::size_t count) { return static_cast<T*>(std::malloc(count * sizeof(T))); }
  void deallocate(T* block, std::size_t) { std::free(block); }
  bool operator==(const HostAllocator&) const = default;
};

// Snapshots copy many of these, and most are empty.
template <class T>
struct HostVector : std::vector<T, HostAllocator<T>> {
  using Base = std::vector<T, HostAllocator<T>>;
  using Base::Base;
  HostVector(const HostVector&) = default;
  HostVector(HostVector&&) = default;
  [[gnu::always_inline]] HostVector& operator=(const HostVector& other) {
    other.empty() ? Base::clear() : void(Base::operator=(other));
    return *this;
  }
};

}  // namespace ordo::runtime
