// A thread pool's tasks, as work for the scheduler. A worker stays for as long as it finds tasks. The queue has two
// halves with a lock each, so that enqueuers and workers meet only when the front has run out and takes the whole back.
//
// Invariant: while tasks are queued the work is live, and each has a worker of its own coming or every worker is here.
// A worker counts as a visitor from before it takes a task until after it has run it, so no wait can miss one.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>

#include <ordo/detail/first_error.h>
#include <ordo/detail/job.h>
#include <ordo/detail/processor.h>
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
    back_.push_back(task);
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
  static constexpr std::size_t few_tasks = 32;

  std::size_t openings() const noexcept override { return invitations_; }

  void enter(Visit&) noexcept override { --invitations_; }

  void serve(Visit& visit) noexcept override {
    for (const Tuning& tuning = visit.scheduler->tuning();;) {
      Lock lock = locked(front_mutex_, tuning);
      if (front_.empty() && !refill(tuning)) return;
      Job task = front_.front();
      front_.pop_front();
      lock.unlock();
      error.guard(task);
    }
  }

  // False if there is nothing to take, and the worker must leave.
  bool refill(const Tuning& tuning) noexcept {
    // Workers that keep up with an enqueuer would take its cache line away for every task.
    for (unsigned pause = 0; keeping_up_ && pause < tuning.lock_spins; ++pause) relax();
    const Lock lock = locked(mutex_, tuning);
    front_.swap(back_);
    keeping_up_ = !front_.empty() && front_.size() < few_tasks;
    if (front_.empty()) --hands_;
    return !front_.empty();
  }

  bool leave(const Visit&) noexcept override { return invitations_ == 0 && visitors == 0; }

  std::size_t invitations_ = 0;  // Belongs to the scheduler's lock.

  alignas(cache_line) std::mutex mutex_;  // Taken before the scheduler's.
  unsigned hands_ = 0;                    // Workers that are invited, or here and sure to look at back_ again.
  bool closed_ = false;
  std::deque<Job> back_;

  alignas(cache_line) std::mutex front_mutex_;  // Taken before mutex_, by workers only.
  bool keeping_up_ = false;
  std::deque<Job> front_;
};

}  // namespace ordo::detail
