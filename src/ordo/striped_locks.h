// A fixed pool of locks that guards any number of small things, such as pixels, by hashing each to one lock.
//
// Any thread may call lock_for(). The same key always gives the same lock; different keys may share one, so a thread
// must hold at most one lock of a pool at a time. The pool may be destroyed once none is held.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <ordo/detail/processor.h>
#include <ordo/fetch_lock.h>

namespace ordo {

// Lock is any default-constructible lock, such as std::mutex. Each one has a cache line to itself.
template <class Lock = FetchLock>
class StripedLocks {
 public:
  explicit StripedLocks(std::uint32_t count = 2047) : stripes_(count) {
    if (count == 0) throw std::invalid_argument("ordo::StripedLocks: the pool needs at least one lock");
  }

  Lock& lock_for(std::uint64_t key) noexcept {
    // Two rounds of Fibonacci hashing, so that no row pitch or alignment gathers keys on a few locks.
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    key *= golden;
    key = (key ^ key >> 32) * golden;
    return stripes_[(key >> 32) * stripes_.size() >> 32].lock;
  }

  Lock& lock_for(std::uint32_t x, std::uint32_t y) noexcept { return lock_for(std::uint64_t{y} << 32 | x); }

  std::size_t size() const noexcept { return stripes_.size(); }

 private:
  struct alignas(detail::cache_line) Stripe {
    Lock lock;
  };

  std::vector<Stripe> stripes_;
};

}  // namespace ordo
