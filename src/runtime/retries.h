// Notices a round of a compare-exchange loop that came to nothing because another thread got there first.
//
// The round loaded a value, expected it, and found another. If all else that it changed is overwritten by the next
// round, the thread goes on just as in the execution where that load came later and saw the newer value.
#pragma once

#include <array>

#include "engine/engine.h"
#include "runtime/layout.h"

namespace ordo::runtime {

class RetryWatch {
 public:
  // What the loop's start looks like.
  struct Attempt {
    std::uint64_t registers = 0;  // All but the one that carries the expected value, if there is one.
    bool carries_expected = false;
    engine::Value expected = 0;
    __uint128_t memory = 0;     // The thread's fingerprint of plain memory,
    std::uint64_t effects = 0;  // and of the rest.
    std::uint32_t operations = 0;
  };

  void reset() { watching_ = false, load_ = {}; }
  // Returns the number of operations in the round before, if that came to nothing, and otherwise 0.
  std::uint32_t begin_attempt(bool first, const Attempt& attempt);
  void leave() { watching_ = false; }

  void note_operation(const engine::Operation& operation, const engine::Step& step) {
    attempt_.operations -= step.retracted && watching_ && attempt_.operations != 0;
    lost_ = !step.wrote && operation.action == engine::Action::update && !operation.blocking &&
            operation.location == load_.location && operation.guard.value == load_.value;
    spurious_ = step.value == load_.value;
    seen_ = step.value;
    failure_order_ = operation.failure_order;
    // Loads of other locations, such as the next node's, may come between the two.
    if (operation.action == engine::Action::load && (!watching_ || load_.location == 0)) {
      load_ = {operation.location, step.value, operation.order};
    }
  }
  void will_read(Address address, std::size_t size) {
    if (watching_ && reads_ < read_.size()) read_[reads_] = {address, size};
    ++reads_;
  }
  // Comes before a write that every round makes.
  void will_repeat(Address address, std::size_t size);

 private:
  struct Load {
    engine::Value location = 0;
    engine::Value value = 0;
    Order order = Order::relaxed;
  };
  struct Range {
    Address address;
    std::size_t size;
  };

  bool watching_ = false;
  Attempt attempt_;
  Load load_;
  // Of the last operation.
  bool lost_ = false;
  bool spurious_ = false;
  engine::Value seen_ = 0;
  Order failure_order_ = Order::relaxed;

  std::size_t reads_ = 0;
  std::array<Range, 6> read_{};
  std::size_t repeats_ = 0;
  std::array<Range, 4> repeated_{};
  __uint128_t before_repeats_ = 0;
};

}  // namespace ordo::runtime
