#include "runtime/retries.h"

#include <algorithm>
#include <span>

#include "runtime/fingerprint.h"

namespace ordo::runtime {

std::uint32_t RetryWatch::begin_attempt(bool first, const Attempt& attempt) {
  __uint128_t repeated_change = -before_repeats_;
  for (const Range& range : std::span(repeated_).first(repeats_))
    repeated_change += fingerprint(range.address, range.size);

  // A spurious failure that changes nothing is an ordinary cycle, which costs less.
  bool in_vain = !first && watching_ && lost_ && (!spurious_ || repeated_change != 0) &&
                 attempt.registers == attempt_.registers && attempt.effects == attempt_.effects &&
                 attempt.memory - repeated_change == attempt_.memory;
  // The failure stands in for the load, so the load must not order more than it does.
  if (attempt.carries_expected) {
    in_vain &= attempt.expected == seen_ && at_least(failure_order_, load_.order) && load_.order != Order::consume;
  } else {
    load_ = {};
  }
  const std::uint32_t length = in_vain ? attempt.operations - attempt_.operations : 0;
  watching_ = true;
  attempt_ = attempt;
  reads_ = repeats_ = 0;
  before_repeats_ = 0;
  return length;
}

void RetryWatch::will_repeat(Address address, std::size_t size) {
  const auto overlaps = [=](const Range& other) {
    return other.address < address + size && address < other.address + other.size;
  };
  if (!watching_ || reads_ > read_.size() || repeats_ == repeated_.size() ||
      std::ranges::any_of(std::span(read_).first(reads_), overlaps) ||
      std::ranges::any_of(std::span(repeated_).first(repeats_), overlaps)) {
    return;
  }
  repeated_[repeats_++] = {address, size};
  before_repeats_ += fingerprint(address, size);
}

}  // namespace ordo::runtime
