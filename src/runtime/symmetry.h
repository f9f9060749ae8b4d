// Threads that nothing tells apart take their first lock, or make their first addition, in one order only.
//
// Twins are spawned one straight after the other, with the same function and the same argument bytes. The search
// assumes that they are interchangeable, and checks in every execution what could make them differ:
//   - what the parent writes between the spawns: every twin starts with the first one's clock, so using it is a race;
//   - what is done between their joins: those take effect together, at the last, and may enclose no shared operation;
//   - asking for one's id, random numbers or a thread's result.
// If a check fails, or the search finds anything at all, it starts again without symmetry.
#pragma once

#include "runtime/shadow.h"

namespace ordo::runtime {

class Symmetry {
 public:
  void enable(bool enabled) { enabled_ = enabled; }
  void reset();
  // Whether the execution has had twins.
  bool used() const { return twins_ != 0; }
  // After an execution: whether it told twins apart.
  bool broken() const;

  // The twin that the present thread has just spawned, if the next is like it; else 0.
  ThreadId twin_for(std::uint64_t likeness) const;
  void note_spawn(ThreadId child, ThreadId twin, std::uint64_t likeness);
  // The threads that might be doing what this one does, in an execution that symmetry leaves out.
  std::uint64_t stand_ins(ThreadId thread) const { return members_[members_[thread].first].group; }
  bool has_earlier_twin(ThreadId thread) const { return members_[thread].twin != 0; }
  // Returns the threads to join now, one bit for each: none until the last of a group.
  std::uint64_t threads_to_join(ThreadId thread);
  void note_identity_used(ThreadId thread);
  // `object` is null for anything but an atomic of the program's. May set `operation.follows`.
  void before_operation(ThreadId thread, engine::Operation& operation, const AtomicObject* object) {
    if (watched_ >> thread & 1) [[unlikely]]
      check_operation(thread, operation, object);
  }

 private:
  struct Member {
    ThreadId parent = 0;
    ThreadId twin = 0;         // The one before it.
    ThreadId first = 0;        // Of its group.
    std::uint64_t group = 0;   // In the first: all of them.
    std::uint64_t joined = 0;  // As a joiner: the joins that are put off.
    // Its last spawn.
    ThreadId child = 0;
    std::uint32_t operations = 0;
    std::uint64_t likeness = 0;
  };

  void check_operation(ThreadId thread, engine::Operation& operation, const AtomicObject* object);

  bool enabled_ = false;
  bool broken_ = false;
  std::uint64_t twins_ = 0;
  std::uint64_t watched_ = 0;  // Twins before their first operation, and threads with joins put off.
  std::uint64_t know_themselves_ = 0;
  HostVector<Member> members_;  // By thread.
  HostVector<const AtomicObject*> used_between_joins_;
};

}  // namespace ordo::runtime
