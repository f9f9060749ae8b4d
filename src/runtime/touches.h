// What a thread has touched inside its loops, so that a round that is left out can be noted; see gaps.h.
#pragma once

#include "runtime/gaps.h"

namespace ordo::runtime {

// Entries are only ever added, so a copy needs just their number.
class Touches {
 public:
  void reset(ThreadId thread);
  ThreadId thread() const { return thread_; }
  // `operations` counts those of the thread that are complete, an atomic touch's own included.
  void add(std::uint32_t operations, Touch touch, Address address, std::size_t size) {
    if (count_ < capacity) entries_[count_++] = {address, static_cast<std::uint32_t>(size), operations, touch};
  }
  // After an operation that read `value`.
  void note_read(std::uint32_t operations, const engine::Operation& operation, engine::Value value) {
    last_read_ = {operation.location + value, operations, operation.lock};
  }

  // What was touched after that many operations may be left out, at that gap of the present thread's.
  void leave_out(std::uint32_t operations, std::uint8_t gap) const;
  // For a cycle of the present thread's. Returns its `Cycle::tail`.
  std::uint16_t leave_out_cycle(std::uint32_t operations) const;

 private:
  struct Entry {
    Address address;
    std::uint32_t size;
    std::uint32_t operations : 30;
    Touch touch : 2;
  };
  struct Read {
    std::uint64_t what = 0;
    std::uint32_t operations = 0;
    bool locks = false;
  };
  static constexpr std::uint32_t capacity = 1 << 22;

  std::uint32_t first_after(std::uint32_t operations) const;
  // Calls `visit` for the entries made after that many operations, but for those that only repeat an earlier one.
  void each_since(std::uint32_t operations, auto visit) const;

  Entry* entries_ = nullptr;
  std::uint32_t count_ = 0;
  ThreadId thread_ = 0;
  Read last_read_;
};

// A visit to a mutex that only finds that it has to wait, and that is left out where the thread comes later. It would
// have come before the next lock of every thread that is ordered after it.
struct Visit {
  Touches touches;
  std::uint32_t operations;  // Before it.
  engine::Time time;
  std::uint64_t followers;  // The threads that have made that lock.
};

// The present thread is at the end of such a visit.
void leave_out_visit(std::uint32_t operations);
// The present thread has just taken a lock, and `run.visits` has some.
void follow_visits();

}  // namespace ordo::runtime
