// Vector clocks as spans of four-lane vectors. Entry t is the time of the last event of thread t that is covered.
#pragma once

#include "engine/engine.h"

namespace ordo::engine {

using Lanes [[gnu::vector_size(16), gnu::may_alias]] = Time;

// A wrapper, because a container would drop the attributes of `Lanes`.
struct ClockWord {
  Lanes lanes;
};

inline constexpr int lanes_per_word = 4;
inline constexpr int max_clock_words = max_threads / lanes_per_word;

// Refers to a clock that is stored elsewhere.
class Clock {
 public:
  Clock(ClockWord* words, int size) : words_(words), size_(size) {}

  Time& operator[](ThreadId thread) const { return entries()[thread]; }
  Time* entries() const { return reinterpret_cast<Time*>(words_); }

  // A clock is rarely longer than a few words, so the loops must not become calls or unrolled copies.
  void clear() const {
    each([&](int i) { words_[i].lanes = Lanes{}; });
  }
  void assign(Clock other) const {
    each([&](int i) { words_[i].lanes = other.words_[i].lanes; });
  }
  void join(Clock other) const {
    each([&](int i) {
      const Lanes ours = words_[i].lanes, theirs = other.words_[i].lanes;
      words_[i].lanes = ours > theirs ? ours : theirs;
    });
  }
  bool covers(Clock other) const {
    Lanes beyond{};
    each([&](int i) { beyond |= other.words_[i].lanes > words_[i].lanes; });
    return (beyond[0] | beyond[1] | beyond[2] | beyond[3]) == 0;
  }

 private:
  [[gnu::always_inline]] void each(auto action) const {
    int i = 0;
    do {
      action(i);
      asm("" : "+r"(i));
    } while (++i < size_);
  }

  ClockWord* words_;
  int size_;
};

}  // namespace ordo::engine
