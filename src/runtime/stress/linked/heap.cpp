// Keeps a table of live blocks, and at exit looks for one that nothing points into.
//
// The search is conservative. It is left out if a thread was not joined, if the program maps memory of its own, or
// if the table overflowed; and it reports only blocks that the program's own code asked for.
#include "runtime/stress/linked/heap.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sanitizer/allocator_interface.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <span>
#include <utility>

#include "engine/mix.h"
#include "runtime/stress/linked/findings.h"
#include "runtime/stress/linked/round.h"
#include "runtime/stress/linked/stale_loads.h"

extern "C" {
int __tsan_get_alloc_stack(std::uintptr_t address, void** trace, std::size_t size, int* thread, std::uint64_t* os_id);
void* __real_mmap(void*, std::size_t, int, int, int, off_t);
extern char __executable_start[], etext[];
extern void* __libc_stack_end;
}

namespace ordo::stress {
namespace {

using Address = std::uintptr_t;

constexpr unsigned buckets = 1 << 10;
constexpr unsigned capacity = 1 << 16;
constexpr std::size_t thread_descriptor_size = 2304;  // glibc's, which holds the values of pthread keys.

struct Block {
  Address start;
  std::size_t size;
  unsigned next;  // In its bucket or the free list; 0 ends either.
  bool reached;
};

constinit SpinLock table_lock;
constinit Block blocks[capacity]{};
constinit unsigned heads[buckets]{};
constinit unsigned used = 1;
constinit unsigned free_list = 0;
constinit std::atomic<bool> gave_up{false};

unsigned& bucket(Address start) { return heads[engine::mix(start, 0) % buckets]; }

void on_malloc(const volatile void* pointer, std::size_t size) {
  see_everything();  // The last owner of this memory freed it.
  if (gave_up.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(table_lock);
  if (free_list == 0 && used == capacity) return gave_up.store(true);
  const unsigned index = free_list != 0 ? std::exchange(free_list, blocks[free_list].next) : used++;
  const auto start = reinterpret_cast<Address>(pointer);
  blocks[index] = {start, std::max<std::size_t>(size, 1), std::exchange(bucket(start), index), false};
}

void on_free(const volatile void* pointer) {
  if (__sanitizer_get_allocated_size(pointer) == 0) {
    open_finding_here();
    close_finding(Found::double_free);
  }
  if (gave_up.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(table_lock);
  const auto start = reinterpret_cast<Address>(pointer);
  unsigned* link = &bucket(start);
  while (*link != 0 && blocks[*link].start != start) link = &blocks[*link].next;
  if (*link == 0) return;
  const unsigned index = std::exchange(*link, blocks[*link].next);
  blocks[index] = {0, 0, std::exchange(free_list, index), false};
}

// Marks what can be reached from some memory.
class Marker {
 public:
  explicit Marker(std::span<Block> sorted) : blocks_(sorted) {}

  void from(Address start, std::size_t size) {
    scan(start, size);
    while (pending_ != 0) {
      const Block& block = blocks_[pending_ - 1];
      pending_ = block.next;
      scan(block.start, block.size);
    }
  }

 private:
  void scan(Address start, std::size_t size) {
    for (Address at = (start + 7) & ~Address{7}; at + sizeof(Address) <= start + size; at += sizeof(Address)) {
      if (at - reinterpret_cast<Address>(blocks) < sizeof blocks) continue;
      const Address word = *reinterpret_cast<const Address*>(at) & ((Address{1} << 48) - 1);  // Without any tag.
      if (word < blocks_.front().start) continue;
      const auto after = std::ranges::upper_bound(blocks_, word, {}, &Block::start);
      Block& block = after[-1];
      if (block.reached || word > block.start + block.size) continue;
      block.reached = true;
      block.next = std::exchange(pending_, after - blocks_.begin());
    }
  }

  std::span<Block> blocks_;
  unsigned pending_ = 0;  // One more than an index.
};

// Most of ThreadSanitizer's static data is never touched, and reading it would cost more than the round.
void mark_from_touched_pages(Marker& marker, Address start, Address end) {
  constexpr Address page = 4096;
  constexpr std::uint64_t present_or_swapped = std::uint64_t{3} << 62;
  const long map = raw_call(SYS_open, reinterpret_cast<long>("/proc/self/pagemap"), O_RDONLY);
  while (start < end) {
    std::uint64_t entries[512];
    const long bytes = raw_call(SYS_pread64, map, reinterpret_cast<long>(entries), sizeof entries, start / page * 8);
    for (long i = 0; i < std::ssize(entries) && start < end; ++i) {
      const Address next = std::min(end, (start / page + 1) * page);
      if (i * 8 >= bytes || (entries[i] & present_or_swapped) != 0) marker.from(start, next - start);
      start = next;
    }
  }
  raw_call(SYS_close, map);
}

int mark_from_module(dl_phdr_info* module, std::size_t, void* marker) {
  for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    Address start = 0;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_TLS) start = reinterpret_cast<Address>(module->dlpi_tls_data);
    if (start != 0) mark_from_touched_pages(*static_cast<Marker*>(marker), start, start + segment.p_memsz);
  }
  return 0;
}

// Leaves the block's allocation on the board.
bool is_programs_own(const Block& block) {
  Access& allocation = round.board->finding.allocation;
  std::uint64_t unused = 0;
  const int depth =
      __tsan_get_alloc_stack(block.start, allocation.stack, std::extent_v<Stack> - 1, &allocation.thread, &unused);
  allocation.stack[depth] = nullptr;
  return depth >= 2 && allocation.stack[1] >= __executable_start && allocation.stack[1] < etext;
}

void find_leak() {
  if (round.board == nullptr || round.board->allow_leaks || round.joined + 1 != round.board->threads) return;
  if (gave_up.exchange(true)) return;
  std::span live(blocks + 1, std::remove_if(blocks + 1, blocks + used, [](Block& block) { return block.size == 0; }));
  if (std::ranges::none_of(live, is_programs_own)) return;
  std::ranges::sort(live, {}, &Block::start);

  Marker marker(live);
  const auto frame = reinterpret_cast<Address>(__builtin_frame_address(0));
  marker.from(frame, reinterpret_cast<Address>(__libc_stack_end) - frame);
  marker.from(pthread_self(), thread_descriptor_size);
  dl_iterate_phdr(mark_from_module, &marker);

  for (const Block& block : live) {
    if (block.reached || !is_programs_own(block)) continue;
    open_finding().number = static_cast<int>(block.size);
    close_finding(Found::leak);
  }
}

}  // namespace

void watch_heap() {
  __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
  std::atexit(find_leak);  // The first to be registered, so the last to run.
}

extern "C" void* __wrap_mmap(void* address, std::size_t size, int protection, int flags, int file, off_t offset) {
  if (round.board != nullptr) gave_up = true;
  see_everything();
  return __real_mmap(address, size, protection, flags, file, offset);
}

}  // namespace ordo::stress
