// The workers behind JobSystem and ThreadPool, and the choice of what each thread does next.
//
// One mutex guards all scheduling state. A thread takes it to enter a piece of work and to leave it, and claims jobs
// without it in between. Invariant: whenever the lock is free, every opening has a worker on its way to it, or no
// worker is idle. The one exception is a solo run, whose submitter is working on it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include <ordo/detail/processor.h>
#include <ordo/detail/ready_queue.h>
#include <ordo/detail/sleeper.h>
#include <ordo/detail/waiters.h>
#include <ordo/detail/work.h>
#include <ordo/job_options.h>

namespace ordo::detail {

inline unsigned processor_count() noexcept { return std::max(std::thread::hardware_concurrency(), 1U); }

class Scheduler {
 public:
  Scheduler(unsigned workers, const Tuning& tuning) : tuning_(tuning), worker_count_(workers) {
    try {
      for (unsigned index = 0; index < workers; ++index) workers_.emplace_back([this, index] { work_as(index); });
    } catch (...) {
      shut_down();
      throw;
    }
  }

  // Finishes all work first. Called from a job, it ends the program with the message of refuse_inside_job().
  ~Scheduler() { shut_down(); }

  unsigned worker_count() const noexcept { return worker_count_; }
  const Tuning& tuning() const noexcept { return tuning_; }

  void submit(Work& work) {
    const Lock lock = locked();
    admit(work);
    call_workers();
  }

  // Submits and waits; if it throws std::logic_error, nothing was submitted. `expected` is how long one thread would
  // take, Clock::duration::max() if that is not known yet, and empty if it is not worth measuring.
  void run(Work& work, std::optional<Clock::duration> expected) {
    Lock lock = locked();
    for (const Dependency& dependency : work.dependencies) refuse_cycle(*dependency.prerequisite);
    admit(work);
    if (expected) consider_solo(work, *expected);
    help_until_done(lock, &work, true);
  }

  void wait(Work& work) {
    Lock lock = locked();
    refuse_cycle(work);
    if (work.live) help_until_done(lock, &work, false);
  }

  void wait_all() {
    refuse_inside_job();
    Lock lock = locked();
    if (live_ > 0) help_until_done(lock, nullptr, false);
  }

  // Calls add() under the lock to give `work` more to do, whether it is live or not. False once closed.
  template <class Add>
  bool feed(Work& work, Add add) {
    const Lock lock = locked();
    if (closed_) return false;
    add();
    work.live ? refresh(work) : admit(work);
    call_workers();
    return true;
  }

  // Lets the workers end when all work has finished.
  void close() {
    refuse_inside_job();
    const Lock lock = locked();
    closed_ = true;
    call_workers();
  }

 private:
  static constexpr Clock::time_point never = Clock::time_point::max();

  Lock locked() {
    Lock lock(mutex_, std::defer_lock);
    acquire(lock, tuning_);
    return lock;
  }

  void shut_down() {
    close();
    for (std::thread& worker : workers_) worker.join();
  }

  // The innermost job of this scheduler that the calling thread is in.
  const Visit* current_visit() const noexcept {
    const Visit* visit = Visit::innermost;
    while (visit && visit->scheduler != this) visit = visit->outer;
    return visit;
  }

  void refuse_inside_job() const {
    if (current_visit()) throw std::logic_error("ordo: a job cannot wait for all jobs, since it is one of them");
  }

  void refuse_cycle(Work& awaited) {
    const Visit* visit = current_visit();
    if (visit && awaited.live && waiters_.needs(awaited, *visit->work)) {
      throw std::logic_error("ordo: dependency cycle: a job waits for work that cannot finish before that job has");
    }
  }

  void work_as(unsigned thread) {
    Sleeper sleeper;
    Lock lock = locked();
    while (!closed_ || live_ > 0) {
      if (Work* work = ready_.first()) {
        pay_visit(lock, *work, thread, true);
        continue;
      }
      sleeper.next_idle = idle_;
      idle_ = &sleeper;
      sleeper.idle(lock, tuning_);
      --called_;
    }
    call_workers();
  }

  void help_until_done(Lock& lock, Work* target, bool is_submitter) {
    const Visit* outer = current_visit();
    Waiters::Entry entry(waiters_, target, outer ? outer->work : nullptr);
    while (!entry.done()) {
      Work* work = target ? &entry.focus() : ready_.first();
      const bool admitted = work && (work->audience == Audience::anyone ||
                                     (work->audience == Audience::submitter && is_submitter && work == target));
      if (admitted && room_in(*work) > 0) {
        pay_visit(lock, *work, outer ? outer->thread : worker_count_, !target);
      } else {
        call_workers();
        entry.sleeper.idle(lock, tuning_);
      }
    }
    call_workers();
  }

  // A thread that is free to choose its work is `roaming`, and is recalled when something more urgent appears.
  void pay_visit(Lock& lock, Work& work, unsigned thread, bool roaming) {
    Visit visit{.scheduler = this, .work = &work, .thread = thread, .deadline = work.solo_until};
    if (roaming) {
      visit.recalls = &recalls_;
      visit.recalls_seen = recalls_.load(std::memory_order_relaxed);  // Relaxed: written only under the lock.
      ++roaming_[level_of(work)];
    }
    const bool timed = work.timed;
    ++work.visitors;
    work.enter(visit);
    requeue(work);
    call_workers();
    lock.unlock();

    const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
    Visit::innermost = &visit;
    work.serve(visit);
    Visit::innermost = visit.outer;
    const Clock::time_point end = timed ? Clock::now() : Clock::time_point();

    acquire(lock, tuning_);
    --work.visitors;
    if (roaming) --roaming_[level_of(work)];
    if (timed) work.busy += end - start;
    if (end > work.solo_until) work.solo_until = never;
    work.leave(visit) ? retire(work) : refresh(work);
  }

  void admit(Work& work) noexcept {
    work.live = true;
    work.age = ++submissions_;
    ++live_;
    std::erase_if(work.dependencies, [](const Dependency& dependency) { return !dependency.prerequisite->live; });
    for (Dependency& dependency : work.dependencies) {
      Work& prerequisite = *dependency.prerequisite;
      (prerequisite.first_dependent ? prerequisite.last_dependent->next : prerequisite.first_dependent) = &dependency;
      prerequisite.last_dependent = &dependency;
    }
    refresh(work);
  }

  // Waking a worker costs the caller more than a small list does. It pays only if the list is long, or if lists come
  // so often that the worker will still be awake for the next one.
  void consider_solo(Work& work, Clock::duration expected) {
    if (tuning_.wake_cost.count() == 0 || !idle_ || !idle_->is_asleep() || !work.queued) return;
    const Clock::time_point now = Clock::now();
    work.timed = true;
    if (expected < tuning_.wake_cost && now >= next_solo_) work.solo_until = now + tuning_.wake_cost;
    next_solo_ = now + 2 * tuning_.wake_cost;
  }

  void retire(Work& work) noexcept {
    if (work.queued) ready_.remove(work);
    work.live = false;
    --live_;
    for (Dependency* dependency = work.first_dependent; dependency; dependency = dependency->next) {
      Work& dependent = *dependency->dependent;
      dependency->prerequisite = nullptr;
      while (dependent.blocked() && !dependent.dependencies[dependent.dependencies_met].prerequisite) {
        ++dependent.dependencies_met;
      }
      refresh(dependent);
    }
    work.first_dependent = nullptr;
    waiters_.on_finish(work, live_ == 0);
    // Release: an owner that polls must see what every job did, and may then destroy `work`, so this comes last.
    // Weakening it fails models/job_list_polls.cpp.
    work.finished.store(true, std::memory_order_release);
  }

  static std::size_t room_in(const Work& work) noexcept {
    return work.blocked() ? 0 : std::min<std::size_t>(work.openings(), work.parallelism - work.visitors);
  }

  // Keeps `work` in the ready queue exactly while a worker could enter it, and says whether anyone could.
  bool requeue(Work& work) noexcept {
    const bool open = room_in(work) > 0;
    const bool ready = open && work.audience != Audience::submitter;
    if (ready != work.queued) ready ? ready_.insert(work) : ready_.remove(work);
    return open;
  }

  // After a change that may have opened `work`.
  void refresh(Work& work) noexcept {
    const bool was_queued = work.queued;
    if (!requeue(work) || was_queued) return;
    if (work.audience != Audience::workers) waiters_.on_opening(work);
    if (work.queued && std::any_of(roaming_, roaming_ + level_of(work), [](unsigned count) { return count > 0; })) {
      recalls_.fetch_add(1, std::memory_order_relaxed);  // Relaxed: a hint; see Visit::should_leave().
    }
  }

  // Restores the invariant. The worker that went idle last is called first: it is the likeliest to be still awake.
  void call_workers() noexcept {
    std::size_t wanted = closed_ && live_ == 0 ? worker_count_ : 0;
    for (const Work* work = ready_.first(); idle_;) {
      if (called_ < wanted) {
        Sleeper& sleeper = *idle_;
        idle_ = sleeper.next_idle;
        ++called_;
        sleeper.rouse();
      } else if (work) {
        if (work->solo_until == never) wanted += room_in(*work);
        work = ready_.after(*work);
      } else {
        break;
      }
    }
  }

  const Tuning tuning_;
  const unsigned worker_count_;
  std::atomic<unsigned> recalls_{0};
  std::vector<std::thread> workers_;

  alignas(cache_line) std::mutex mutex_;
  Sleeper* idle_ = nullptr;
  unsigned called_ = 0;  // Workers that were roused and have not taken the lock yet.
  bool closed_ = false;
  std::size_t live_ = 0;
  std::uint64_t submissions_ = 0;
  ReadyQueue ready_;
  unsigned roaming_[priority_count] = {};
  Waiters waiters_;
  Clock::time_point next_solo_{};
};

}  // namespace ordo::detail
