// The threads that are waiting for work to finish: what each can help with, and whether a new wait could ever end.
//
// A waiter helps only with its target and with what that depends on. Any other job might itself wait for the job
// that is suspended beneath it on the same stack, and might hold up an urgent thread for as long as it likes.
// Everything here belongs to the scheduler's lock.
#pragma once

#include <cstdint>
#include <vector>

#include <ordo/detail/sleeper.h>
#include <ordo/detail/work.h>

namespace ordo::detail {

class Waiters {
 public:
  // One wait, on the waiting thread's stack.
  class Entry {
   public:
    // A null target is all work. `inside` is the work whose job is waiting, if any.
    Entry(Waiters& waiters, Work* target, const Work* inside) noexcept
        : waiters_(waiters), next_(waiters.first_), target_(target), inside_(inside) {
      waiters.first_ = this;
    }
    ~Entry() {
      Entry** link = &waiters_.first_;
      while (*link != this) link = &(*link)->next_;
      *link = next_;
    }

    bool done() const noexcept { return done_; }

    // The target, or while that is blocked, something that it depends on and that is not.
    Work& focus() {
      for (;;) {
        Work& work = *last_focus();
        if (!work.blocked()) return work;
        path_.push_back(work.dependencies[work.dependencies_met].prerequisite);
      }
    }

    Sleeper sleeper;

   private:
    friend Waiters;

    Work* last_focus() const noexcept { return path_.empty() ? target_ : path_.back(); }

    Waiters& waiters_;
    Entry* next_;
    Work* target_;
    const Work* inside_;
    bool done_ = false;
    std::vector<Work*> path_;  // Each depends on the next, so they finish from the back.
  };

  void on_opening(const Work& work) noexcept {
    for (Entry* entry = first_; entry; entry = entry->next_) {
      if (!entry->done_ && (!entry->target_ || entry->last_focus() == &work)) entry->sleeper.rouse();
    }
  }

  void on_finish(const Work& work, bool was_last) noexcept {
    for (Entry* entry = first_; entry; entry = entry->next_) {
      if (entry->done_ || (entry->target_ ? entry->last_focus() != &work : !was_last)) continue;
      if (entry->path_.empty()) {
        entry->done_ = true;
      } else {
        entry->path_.pop_back();
      }
      entry->sleeper.rouse();
    }
  }

  // Whether `start` cannot finish before `goal` has, through dependencies and jobs that wait.
  bool needs(Work& start, const Work& goal) {
    ++searches_;
    frontier_.assign(1, &start);
    while (!frontier_.empty()) {
      Work& work = *frontier_.back();
      frontier_.pop_back();
      if (&work == &goal) return true;
      if (work.search_mark == searches_) continue;
      work.search_mark = searches_;
      for (const Dependency& dependency : work.dependencies) {
        if (dependency.prerequisite) frontier_.push_back(dependency.prerequisite);
      }
      for (Entry* entry = first_; entry; entry = entry->next_) {
        if (entry->inside_ == &work && !entry->done_) frontier_.push_back(entry->target_);
      }
    }
    return false;
  }

 private:
  Entry* first_ = nullptr;
  std::uint64_t searches_ = 0;
  std::vector<Work*> frontier_;
};

}  // namespace ordo::detail
