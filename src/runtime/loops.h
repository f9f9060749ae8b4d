// Notices when a thread comes back to a state that it was in before.
//
// The state at the start of a round is what the loop carries in registers, and a fingerprint of all that the thread
// has itself changed in plain memory. Rounds are compared at their first operation, together with what they read on
// the way there. A loop that lets go of a lock which it began with is compared just after that instead, because only
// there could the thread have stayed for as long as it liked.
#pragma once

#include <array>
#include <utility>

#include "engine/engine.h"
#include "runtime/fingerprint.h"
#include "runtime/retries.h"

namespace ordo::runtime {

class LoopWatch {
 public:
  // What a repeated state means.
  enum class Repeat : std::uint8_t {
    no,
    yes,
    watching_clock,  // The loop may be waiting for a deadline: let much time pass, and go on.
  };

  void reset();
  bool active() const { return !loops_.empty(); }

  // `handle` is 0 in the first round and is kept by the caller. Repeats here are rounds without any operation.
  // `blocks` counts the thread's allocations. It goes back if the last round left no trace of its own, so that the next
  // can use the same addresses and so come to the same state.
  Repeat begin_round(std::uint32_t& handle, std::uint64_t registers, const abi::Site* site, std::size_t& blocks);
  void leave(std::uint32_t handle) {
    if (handle <= depth()) loops_.erase(loops_.begin() + (handle - 1), loops_.end());
    retries_.leave();
  }
  // Comes before `begin_round` in a compare-exchange loop; see `RetryWatch`.
  std::uint32_t begin_attempt(bool first, RetryWatch::Attempt attempt);
  void will_repeat(Address address, std::size_t size) { retries_.will_repeat(address, size); }
  // Before a weak compare-exchange: the cycle, if the thread was in this very state at one that failed spuriously.
  engine::Cycle cycle_from_spurious_failure();
  // Whether rounds may have been left out since the last operation.
  bool take_gap() { return std::exchange(at_gap_, false); }
  void note_gap() { at_gap_ = true; }
  // Fills in `operation.cycle`.
  Repeat before_operation(engine::Operation& operation);
  void after_operation(const engine::Operation& operation, const engine::Step& step);

  // The rest matters only while `active()`. `will_write` comes before the write.
  void will_read(Address address, std::size_t size);
  void will_write(Address address, std::size_t size);
  void note_allocation(Address address, int sign);
  // The memory begins with contents, which count as written.
  void adopt(Address address, std::size_t size);
  // The memory ends, and what the thread wrote there no longer counts.
  void forget(Address address, std::size_t size);

  // A change that no fingerprint shows.
  void note_effect() { ++effects_; }
  // A change that does not keep a state from recurring, but that a retracted round would leave behind.
  void note_residue() { ++residue_; }
  void note_clock_read() { ++clock_reads_; }
  void note_blocked() { ++blocks_; }
  void note_early_wake() { ++early_wakes_; }  // Of a timed wait.
  void note_lock(Address lock) {
    locks_ += weight(lock);
    section_ = {.lock = lock, .operations = operations_, .effects = effects_ + clock_reads_};
  }
  void note_recursion(Address lock, int sign) { effects_ += sign * weight(lock + 2); }
  bool in_fresh_section() const { return section_.lock != 0; }
  // As `operations()` when that lock had been taken.
  std::uint32_t section_start() const { return section_.operations; }
  void note_section_read() { section_.has_read = true; }
  void note_section_write(Address address, std::size_t size) {
    section_.first_written = std::min(section_.first_written, address);
    section_.end_written = std::max(section_.end_written, address + size);
  }
  // `taken_at` is what `operations()` was when the lock was taken.
  void note_unlock(Address lock, std::uint32_t taken_at);

  // `live` stands for all that the round has read so far.
  void before_wait(std::uint32_t handle, std::uint64_t live, abi::AfterWait after) {
    loops_[handle - 1].reads = reads_ - live;
    after_wait_ = after;
  }
  // Whether the thread, about to wait, has done nothing since it took `mutex` but find the loop's condition false and
  // write to `guard`. It might then as well have taken the mutex only when the wait ends.
  bool only_came_to_wait(bool timed, Address mutex, Address guard, std::size_t size);
  // Such a wait has timed out without letting go of the mutex. The next one must, so until then the state is another.
  void note_timeout_in_place() {
    kept_lock_ = std::exchange(section_.lock, 0);
    locks_ += weight(kept_lock_);
  }
  // What the innermost loop knows of a wait in the present state.
  struct WaitPlan {
    int place = -1;         // In the loop's history; none outside a loop.
    std::uint8_t wake = 0;  // How the wait is to end; 0 at first.
    // The number of operations since the thread was in this state, if it has only taken locks and read since.
    std::uint32_t unseen = 0;
  };
  WaitPlan plan_for_wait();
  // The last operation decided the plan. Later rounds follow it without one, and must look the same.
  void keep_plan(const WaitPlan& plan, const engine::Step& step);
  std::uint32_t depth() const { return loops_.size(); }

  std::uint32_t operations() const { return operations_; }
  // How often time has had to jump for the loop that last asked.
  int clock_jumps() const { return clock_jumps_; }
  // The loop of the last cycle, and the one whose rounds have made the most operations.
  const abi::Site* cycle_site() const { return cycle_site_; }
  const abi::Site* busiest_site() const { return busiest_site_; }
  void count_round(const abi::Site* site);

 private:
  enum class Point : std::uint8_t { first_operation, after_unlock, wait, spurious_failure };

  struct Checkpoint {
    std::uint64_t signature;
    std::uint64_t state;
    std::uint64_t reads;
    std::uint32_t operations, residue, clock_reads, blocks, early_wakes, writes;
    Point point;
    bool visible;
    std::uint8_t plan;
  };

  // Most of the history is never used, so it is neither cleared nor copied.
  struct History {
    static constexpr std::uint32_t capacity = 16;

    History() {}  // NOLINT(modernize-use-equals-default)
    History(const History& other) { *this = other; }
    History& operator=(const History& other) {
      made = other.made;
      for (std::uint32_t i = 0; i < std::min(made, capacity); ++i) entries[i] = other.entries[i];
      return *this;
    }

    Checkpoint* begin() { return entries.data(); }
    Checkpoint* end() { return begin() + std::min(made, capacity); }
    Checkpoint& add(const Checkpoint& checkpoint) { return entries[made++ % capacity] = checkpoint; }

    std::uint32_t made = 0;  // The last few are kept.
    std::array<Checkpoint, capacity> entries;
  };

  struct Loop {
    explicit Loop(const abi::Site* start) : site(start) {}

    const abi::Site* site;
    std::uint64_t header = 0;  // The state at the start of the round.
    std::uint64_t reads = 0;
    std::uint64_t stall_state = 0;
    std::uint32_t operations = 0, clock_reads = 0;
    std::uint32_t publications = 0;
    std::size_t blocks = 0;
    std::uint32_t idle_rounds = 0, busy_rounds = 0;
    std::uint8_t clock_jumps = 0;
    bool first_operation_due = false, unlock_due = false;
    bool failed_spuriously = false;
    bool opens_section = false;  // The round began with nothing read since the last lock.
    History history;
  };

  // What the thread has done since it took a lock, as long as that includes no atomic write.
  struct Section {
    Address lock = 0;
    std::uint32_t operations = 0;
    std::uint64_t effects = 0;
    bool has_read = false;
    Address first_written = ~Address{0};
    Address end_written = 0;
  };

  std::uint64_t state();
  Checkpoint checkpoint(const Loop& loop, Point point);
  static Checkpoint* find(Loop& loop, const Checkpoint& now);
  Repeat compare(Loop& loop, Point point, engine::Cycle& cycle);
  Repeat judge(Loop& loop, std::uint32_t clock_reads_then);
  void note_busy(const abi::Site* site, std::uint32_t rounds);

  RetryWatch retries_;
  Section section_;
  Address kept_lock_ = 0;
  abi::AfterWait after_wait_ = abi::AfterWait::anything;
  bool at_gap_ = false;
  HostVector<Loop> loops_;  // Those that the thread is in, the innermost last.
  std::uint32_t operations_ = 0, residue_ = 0, clock_reads_ = 0, blocks_ = 0, early_wakes_ = 0;
  std::uint32_t writes_ = 0;        // Atomic ones, but for those of locks.
  std::uint32_t publications_ = 0;  // Writes of a value that may be an address.
  __uint128_t memory_ = 0;  // The sum of each word's change times its weight, so changes that are undone cancel.
  Address written_ = 0;     // A write whose new value has yet to be added.
  std::size_t written_size_ = 0;
  std::uint64_t effects_ = 0;
  std::uint64_t locks_ = 0;
  std::uint64_t reads_ = 0;
  int clock_jumps_ = 0;
  const abi::Site* cycle_site_ = nullptr;
  const abi::Site* busiest_site_ = nullptr;
  std::uint32_t busiest_rounds_ = 0;
  const abi::Site* counted_site_ = nullptr;
  std::uint32_t counted_rounds_ = 0, counted_operations_ = 0;
};

}  // namespace ordo::runtime
