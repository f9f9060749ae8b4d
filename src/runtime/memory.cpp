#include "runtime/memory.h"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/library/library.h"

namespace ordo::runtime {

namespace {

using Kind = Shadow::Kind;

// Keeps a pointer just past one block from pointing into the next.
constexpr std::size_t spacing = 16;

// The block that holds `address`, or ends at it.
Block* find_block(Address address) {
  if (!in_regions(address) || on_stack(address)) return nullptr;
  Thread& owner = run.threads[owner_of(address)];
  if (std::ranges::find(run.live, &owner) == run.live.end()) return nullptr;
  const auto after = std::ranges::upper_bound(owner.blocks, address, {}, &Block::address);
  if (after == owner.blocks.begin() || address > after[-1].address + after[-1].size) return nullptr;
  run.changed_threads |= owner.bit();  // The caller may change the block's state.
  return &after[-1];
}

void end_memory(Address address, std::size_t size) {
  if (run.current->loops.active()) run.current->loops.forget(address, size);
  if (run.near_gaps) note_near_gaps(Touch::write, address, size);
  if (run.recorder != nullptr) run.recorder->note_access(Kind::dead, address, size, nullptr);
  if (const Conflict* conflict = run.shadow->access<Kind::dead>(accessor(), address, size)) report(*conflict, nullptr);
}

Block& live_block(void* pointer) {
  Block* block = find_block(address_of(pointer));
  if (block == nullptr || block->address != address_of(pointer) || block->state == Block::State::thread_local_data) {
    fail(FailureKind::crash, "a pointer that no allocation returned is freed");
  }
  if (block->state == Block::State::freed) {
    if (run.recorder != nullptr) run.recorder->note_access(Kind::dead, block->address, block->size, nullptr);
    fail(FailureKind::double_free, "", "", block->address);
  }
  return *block;
}

}  // namespace

void report(const Conflict& conflict, const abi::Site* site) {
  run.in_model = false;
  if (conflict.kind == Conflict::Kind::out_of_memory) refuse("so much memory: the limit is about 1 GiB in all");
  if (conflict.kind == Conflict::Kind::mixed_sizes)
    refuse("concurrent atomic accesses of different sizes to the same bytes");
  const FailureKind kind = conflict.kind == Conflict::Kind::race ? FailureKind::data_race : FailureKind::use_after_free;
  stop({.kind = kind, .address = conflict.address, .conflict = conflict}, site);
}

Accessor dependent_accessor() {
  static std::array<engine::Time, engine::max_threads> joined;
  joined.fill(0);
  const auto& consumed = run.current->consumed;
  for (std::size_t i = 0; i < consumed.size(); ++i) {
    if ((__ordo_dependencies >> i & 1) == 0) continue;
    std::ranges::transform(joined, consumed[i], joined.begin(), std::ranges::max);
  }
  return {run.accessor.thread, run.accessor.clock, joined.data()};
}

void check_foreign_write(Address address, std::size_t size, const abi::Site* site) {
  if (in_arena(address) || address == address_of(&errno)) return;
  if (is_in_standard_stream(pointer_to(address))) {
    if (run.current->loops.active()) run.current->loops.will_write(address, size);
    return;
  }
  // A bad pointer is a crash. The C++ library's own objects hold caches, which all threads fill in the same way.
  static_cast<void>(*reinterpret_cast<const volatile char*>(address));
  if (Dl_info place; dladdr(pointer_to(address), &place) != 0 && std::strstr(place.dli_fname, "libstdc++") != nullptr)
    return;
  run.in_model = false;
  stop({.verdict = Verdict::error,
        .message = "cannot model a write to memory that the C library owns, such as an environment variable"},
       site);
}

void will_read(const volatile void* pointer, std::size_t size) { access<Kind::read>(pointer, size, nullptr); }

void will_write(const volatile void* pointer, std::size_t size) {
  access<Kind::write>(pointer, size, nullptr);
  run.labels.set(run.current->id, address_of(pointer), size, 0);
}

std::size_t will_read_text(const char* text, std::size_t limit) {
  const std::size_t length = limit == SIZE_MAX ? std::strlen(text) : strnlen(text, limit);
  will_read(text, std::min(length + 1, limit));
  return length;
}

void begin_scope(void* pointer, std::size_t size, const abi::Site* site, bool fill) {
  const Address address = address_of(pointer);
  if (run.current->loops.active()) run.current->loops.will_write(0, 0);
  if (fill) std::memset(pointer, fresh_byte, size);
  if (run.recorder != nullptr) [[unlikely]]
    run.recorder->note_variable(address, size, site);
  if (const Conflict* conflict = run.shadow->access<Kind::fresh>(run.accessor, address, size))
    report(*conflict, nullptr);
  if (fill) return;
  // The caller has written the argument; count that, so that its end cancels it.
  run.shadow->access<Kind::write>(run.accessor, address, size);
  if (run.current->loops.active()) run.current->loops.adopt(address, size);
}

void end_scope(void* pointer, std::size_t size) { end_memory(address_of(pointer), size); }

void* allocate(std::size_t size, std::size_t alignment) {
  constexpr std::size_t absurd = std::size_t{1} << 46;
  if (size >= absurd) return nullptr;
  Thread& thread = *run.current;
  alignment = std::max(alignment, spacing);
  const Address address = (thread.heap_end + spacing + alignment - 1) / alignment * alignment;
  if (address + size > stack_top(thread.id) + heap_size) refuse("a thread that allocates more than 256 MiB");
  thread.heap_end = address + size;
  thread.blocks.push_back({address, size, current_site(), Block::State::live});
  ++run.live_blocks;
  thread.loops.note_allocation(address, 1);
  begin_scope(pointer_to(address), size, nullptr, true);
  return pointer_to(address);
}

void deallocate(void* pointer) {
  if (pointer == nullptr) return;
  Block& block = live_block(pointer);
  end_memory(block.address, block.size);
  block.state = Block::State::freed;
  --run.live_blocks;
  run.current->loops.note_allocation(block.address, -1);
}

void rewind_heap(std::size_t blocks) {
  Thread& thread = *run.current;
  const auto freed = [](const Block& block) { return block.state == Block::State::freed; };
  if (blocks > thread.blocks.size() || !std::all_of(thread.blocks.begin() + blocks, thread.blocks.end(), freed)) return;
  thread.blocks.resize(blocks);
  thread.heap_end = blocks == 0 ? stack_top(thread.id) : thread.blocks.back().address + thread.blocks.back().size;
}

std::size_t allocated_size(void* pointer) { return live_block(pointer).size; }

void* thread_local_data(const void* key, std::size_t size, std::size_t alignment, const void* initial) {
  Thread& thread = *run.current;
  for (const auto& [known, data] : thread.thread_locals) {
    if (known == key) return data;
  }
  void* data = allocate(size, alignment);
  thread.blocks.back().state = Block::State::thread_local_data;
  --run.live_blocks;
  will_write(data, size);
  initial == nullptr ? std::memset(data, 0, size) : std::memcpy(data, initial, size);
  thread.thread_locals.emplace_back(key, data);
  return data;
}

void end_thread_locals(Thread& thread) {
  if (thread.thread_locals.empty()) return;
  // A destructor may set a value again; POSIX allows four rounds.
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < run.key_destructors.size(); ++i) {
      const Callback destructor = run.key_destructors[i];
      const auto entry =
          std::ranges::find(thread.thread_locals, destructor.argument, [](auto& pair) { return pair.first; });
      if (entry == thread.thread_locals.end() || destructor.function == nullptr) continue;
      if (void* value = std::exchange(*static_cast<void**>(entry->second), nullptr)) destructor.function(value);
    }
  }
  for (Block& block : thread.blocks) {
    if (block.state != Block::State::thread_local_data) continue;
    end_memory(block.address, block.size);
    block.state = Block::State::freed;
  }
}

// Any word that points into a block keeps it, whatever tag its top 16 bits hold.
void find_leaks() {
  if (run.live_blocks == 0) return;
  std::vector<std::pair<Address, Address>> ranges;
  for (const abi::Module& module : run.image->modules()) {
    for (const abi::Global& global : module.globals)
      ranges.emplace_back(address_of(global.address), address_of(global.address) + global.size);
  }
  for (const Thread* thread : run.live) {
    if (!thread->finished || thread->frame != nullptr)
      ranges.emplace_back(address_of(thread->context), stack_top(thread->id));
    if (!thread->finished) ranges.emplace_back(address_of(&thread->argument), address_of(&thread->argument + 1));
    for (const Block& block : thread->blocks) {
      if (block.state == Block::State::thread_local_data)
        ranges.emplace_back(block.address, block.address + block.size);
    }
  }
  while (!ranges.empty()) {
    const auto [begin, end] = ranges.back();
    ranges.pop_back();
    for (Address word = (begin + 7) & ~Address{7}; word + 8 <= end; word += 8) {
      Block* block = find_block(*reinterpret_cast<const Address*>(word) << 16 >> 16);
      if (block == nullptr || block->state != Block::State::live) continue;
      block->state = Block::State::reachable;
      ranges.emplace_back(block->address, block->address + block->size);
    }
  }
  for (const Thread* thread : run.live) {
    const auto lost = std::ranges::find(thread->blocks, Block::State::live, &Block::state);
    if (lost == thread->blocks.end()) continue;
    run.finding = {.kind = FailureKind::leak,
                   .message = std::to_string(lost->size) + (lost->size == 1 ? " byte" : " bytes") +
                              " allocated here can no longer be reached at exit",
                   .address = lost->address,
                   .thread = thread->id,
                   .frames = user_frames(nullptr, lost->site)};
    return;
  }
}

}  // namespace ordo::runtime
