// Plain accesses, the heap and the stack, as the model's code and the modelled library calls use them.
#pragma once

#include "runtime/execution.h"
#include "runtime/recorder.h"

namespace ordo::runtime {

[[noreturn]] void report(const Conflict& conflict, const abi::Site* site);
// The present thread as an accessor that is also ordered by `__ordo_dependencies`.
Accessor dependent_accessor();
inline Accessor accessor() { return __ordo_dependencies == 0 ? run.accessor : dependent_accessor(); }

inline bool is_checked(Address address) { return address - run.checked_begin < arena_end - run.checked_begin; }

// Refuses a write to memory that is not the model's, which would outlast the execution and race unseen.
[[gnu::cold]] void check_foreign_write(Address address, std::size_t size, const abi::Site* site);

// Both come before the access itself.
template <Shadow::Kind kind>
inline void access(const volatile void* pointer, std::size_t size, const abi::Site* site) {
  const Address address = address_of(pointer);
  if (!is_checked(address)) {
    run.foreign_access = {address, site};
    if (kind == Shadow::Kind::write && size != 0) check_foreign_write(address, size, site);
    return;
  }
  if (size > heap_size) [[unlikely]]
    fail(FailureKind::crash, "an access runs far past the end of its object");
  LoopWatch& loops = run.current->loops;
  constexpr Touch touch = kind == Shadow::Kind::read ? Touch::read : Touch::write;
  if (loops.active()) {
    kind == Shadow::Kind::read ? loops.will_read(address, size) : loops.will_write(address, size);
    run.current->touches.add(loops.operations(), touch, address, size);
  }
  if (run.near_gaps) [[unlikely]]
    note_near_gaps(touch, address, size);
  if (loops.in_fresh_section()) {
    if (kind == Shadow::Kind::write) loops.note_section_write(address, size);
    if (kind == Shadow::Kind::read && (site == nullptr || site->role != abi::Role::capture)) loops.note_section_read();
  }
  if (run.recorder != nullptr) [[unlikely]]
    run.recorder->note_access(kind, address, size, site);
  if (const Conflict* conflict = run.shadow->access<kind>(accessor(), address, size)) report(*conflict, site);
}
void will_read(const volatile void* pointer, std::size_t size);
void will_write(const volatile void* pointer, std::size_t size);
// Up to and including the terminator, but no more than `limit` bytes. Returns the length.
std::size_t will_read_text(const char* text, std::size_t limit = SIZE_MAX);

template <class T>
void assign(T* target, std::type_identity_t<T> value) {
  will_write(target, sizeof(T));
  *target = value;
}

// `site` names a variable. Arguments keep their contents.
void begin_scope(void* pointer, std::size_t size, const abi::Site* site, bool fill);
void end_scope(void* pointer, std::size_t size);

// Null only if `size` is absurd.
void* allocate(std::size_t size, std::size_t alignment = 16);
void deallocate(void* pointer);
// Makes the addresses of all but the thread's first `blocks` allocations available again, if those are freed.
void rewind_heap(std::size_t blocks);
// Of a live block.
std::size_t allocated_size(void* pointer);

// The present thread's copy of what `key` names, made from `initial` (or zeros) on first use.
void* thread_local_data(const void* key, std::size_t size, std::size_t alignment, const void* initial);
void end_thread_locals(Thread& thread);

// After a complete execution: sets `run.finding` if a live block cannot be reached.
void find_leaks();

}  // namespace ordo::runtime
