// Counts allocations: a reused list makes none, whatever the size of its jobs, and nor does a loop.
#include <ordo/detail/job_store.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include <gtest/gtest.h>

#include <ordo/job_system.h>

namespace {

std::atomic<long> allocations{0};

void* allocate(std::size_t size, std::size_t alignment) {
  ++allocations;
  void* memory = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  return memory ? memory : throw std::bad_alloc();
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t align) { return allocate(size, static_cast<std::size_t>(align)); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

namespace ordo {
namespace {

TEST(JobStore, ReusedListAndLoopAllocateNothing) {
  JobSystem system(2);
  JobList list;
  std::atomic<int> sum{0};
  const auto frame = [&] {
    const long before = allocations;
    for (int i = 0; i < 300; ++i) {
      list.add([&sum] { ++sum; });
      list.add("a name that is too long for a short string", [&sum, big = std::array<int, 40>{1}] { sum += big[0]; });
      if (i % 10 == 0) list.barrier();
    }
    system.submit(list);
    system.parallel_for(0, 400, [&](int) { ++sum; });
    list.wait();
    return allocations - before;
  };
  EXPECT_GT(frame(), 0);
  EXPECT_EQ(frame(), 0);
  EXPECT_EQ(sum, 2000);
}

}  // namespace
}  // namespace ordo
