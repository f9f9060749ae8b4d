// The work that has room for another thread, by priority and then by age. It allocates nothing.
#pragma once

#include <cstddef>

#include <ordo/detail/work.h>

namespace ordo::detail {

inline constexpr std::size_t priority_count = 3;

inline std::size_t level_of(const Work& work) noexcept { return static_cast<std::size_t>(work.priority); }

class ReadyQueue {
 public:
  void insert(Work& work) noexcept {
    Level& level = levels_[level_of(work)];
    // New work belongs at one end and work back from a stall near the other, so search from both.
    Work* older = level.youngest;
    for (Work* front = level.oldest; older && older->age > work.age; older = older->older, front = front->younger) {
      if (front->age > work.age) {
        older = front->older;
        break;
      }
    }
    work.older = older;
    work.younger = older ? older->younger : level.oldest;
    (work.older ? work.older->younger : level.oldest) = &work;
    (work.younger ? work.younger->older : level.youngest) = &work;
    work.queued = true;
  }

  void remove(Work& work) noexcept {
    Level& level = levels_[level_of(work)];
    (work.older ? work.older->younger : level.oldest) = work.younger;
    (work.younger ? work.younger->older : level.youngest) = work.older;
    work.queued = false;
  }

  // Null if the queue is empty.
  Work* first() const noexcept { return first_below(priority_count); }

  Work* after(const Work& work) const noexcept { return work.younger ? work.younger : first_below(level_of(work)); }

 private:
  struct Level {
    Work* oldest = nullptr;
    Work* youngest = nullptr;
  };

  Work* first_below(std::size_t level) const noexcept {
    while (level-- > 0) {
      if (levels_[level].oldest) return levels_[level].oldest;
    }
    return nullptr;
  }

  Level levels_[priority_count];
};

}  // namespace ordo::detail
