// A thread pool's tasks, as work for the scheduler. A worker stays for as long as it finds tasks, so a busy pool
// takes only this queue's lock, once for each enqueue and once for each task.
//
// Invariant: while tasks are queued the work is live, and each has a worker of its own coming or every worker is here.
// A worker counts as a visitor from before it takes a task until after it has run it, so no wait can miss one.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>

#include <ordo/detail/first_error.h>
#include <ordo/detail/job.h>
#include <ordo/detail/scheduler.h>
#include <ordo/detail/sleeper.h>
#include <ordo/detail/work.h>

namespace ordo::detail {

class TaskQueue final : public Work {
 public:
  TaskQueue() noexcept { audience = Audience::workers; }

  // False, with nothing queued, once closed.
  bool push(Scheduler& scheduler, const Job& task) {
    const Lock lock = locked(mutex_, scheduler.tuning());
    if (closed_) return false;
    tasks_.push_back(task);
    if (hands_ < scheduler.worker_count()) {
      ++hands_;
      scheduler.feed(*this, [this] { ++invitations_; });
    }
    return true;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }

  FirstError error;

 private:
  std::size_t openings() const noexcept override { return invitations_; }

  void enter(Visit&) noexcept override { --invitations_; }

  void serve(Visit& visit) noexcept override {
    for (;;) {
      Lock lock = locked(mutex_, visit.scheduler->tuning());
      if (tasks_.empty()) {
        --hands_;
        return;
      }
      Job task = tasks_.front();
      tasks_.pop_front();
      lock.unlock();
      error.guard(task);
    }
  }

  bool leave(const Visit&) noexcept override { return invitations_ == 0 && visitors == 0; }

  std::size_t invitations_ = 0;  // Belongs to the scheduler's lock.

  alignas(cache_line) std::mutex mutex_;  // Taken before the scheduler's.
  unsigned hands_ = 0;                    // Workers that are invited, or here and sure to look at tasks_ again.
  bool closed_ = false;
  std::deque<Job> tasks_;
};

}  // namespace ordo::detail
