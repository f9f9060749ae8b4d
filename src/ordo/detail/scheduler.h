// The workers behind JobSystem and ThreadPool, and the choice of what each thread does next.
//
// One mutex guards all scheduling state. A thread takes it to enter a piece of work and to leave it, and claims jobs
// without it in between. Invariant: whenever the lock is free, every opening has a worker on its way to it, or no
// worker is idle.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include <ordo/detail/indexed_work.h>
#include <ordo/detail/pacer.h>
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

  void submit(IndexedWork& work) {
    work.open_stages();
    const Lock lock = locked(mutex_, tuning_);
    admit(work);
    call_workers();
  }

  // Submits and waits; if it throws, nothing was submitted.
  void run(IndexedWork& work, Pace pace) {
    Lock lock = locked(mutex_, tuning_);
    for (const Dependency& dependency : work.dependencies) refuse_cycle(*dependency.prerequisite);
    if (!try_alone(lock, work, pace)) {
      work.open_stages();
      admit(work);
    }
    work.live ? help_until_done(lock, &work, true) : call_workers();
  }

  void wait(Work& work) {
    Lock lock = locked(mutex_, tuning_);
    refuse_cycle(work);
    if (work.live) help_until_done(lock, &work, false);
  }

  void wait_all() {
    refuse_inside_job();
    Lock lock = locked(mutex_, tuning_);
    if (live_ > 0) help_until_done(lock, nullptr, false);
  }

  // Calls add() under the lock to give `work` more openings, whether it is live or not.
  template <class Add>
  void feed(Work& work, Add add) {
    const Lock lock = locked(mutex_, tuning_);
    add();
    work.live ? refresh(work) : admit(work);
    call_workers();
  }

  void refuse_inside_job() const {
    if (current_visit()) throw std::logic_error("ordo: a job cannot wait for all jobs, since it is one of them");
  }

 private:
  // The workers end when all work has finished.
  void shut_down() {
    refuse_inside_job();
    Lock lock = locked(mutex_, tuning_);
    closed_ = true;
    call_workers();
    lock.unlock();
    for (std::thread& worker : workers_) worker.join();
  }

  // The innermost job of this scheduler that the calling thread is in.
  const Visit* current_visit() const noexcept {
    const Visit* visit = Visit::innermost;
    while (visit && visit->scheduler != this) visit = visit->outer;
    return visit;
  }

  unsigned current_thread() const noexcept {
    const Visit* visit = current_visit();
    return visit ? visit->thread : worker_count_;
  }

  void refuse_cycle(Work& awaited) {
    const Visit* visit = current_visit();
    if (visit && awaited.live && waiters_.needs(awaited, *visit->work)) {
      throw std::logic_error("ordo: dependency cycle: a job waits for work that cannot finish before that job has");
    }
  }

  void work_as(unsigned thread) {
    Sleeper sleeper;
    Lock lock = locked(mutex_, tuning_);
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

  void help_until_done(Lock& lock, Work* target, bool is_submitter) noexcept {
    const Visit* outer = current_visit();
    Waiters::Entry entry(waiters_, target, outer ? outer->work : nullptr);
    while (!entry.done()) {
      Work* work = target ? &entry.focus() : ready_.first();
      const bool admitted = work && (work->audience == Audience::anyone ||
                                     (work->audience == Audience::submitter && is_submitter && work == target));
      if (admitted && room_in(*work) > 0) {
        pay_visit(lock, *work, current_thread(), !target);
      } else {
        call_workers();
        entry.sleeper.idle(lock, tuning_);
      }
    }
    call_workers();
  }

  // A thread that is free to choose its work is `roaming`, and is recalled when something more urgent appears.
  void pay_visit(Lock& lock, Work& work, unsigned thread, bool roaming) {
    Visit visit{.scheduler = this, .work = &work, .thread = thread};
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
    work.leave(visit) ? retire(work) : refresh(work);
  }

  void enlist(Work& work) noexcept {
    work.live = true;
    work.age = ++submissions_;
    ++live_;
  }

  void admit(Work& work) noexcept {
    enlist(work);
    std::erase_if(work.dependencies, [](const Dependency& dependency) { return !dependency.prerequisite->live; });
    for (Dependency& dependency : work.dependencies) {
      Work& prerequisite = *dependency.prerequisite;
      (prerequisite.first_dependent ? prerequisite.last_dependent->next : prerequisite.first_dependent) = &dependency;
      prerequisite.last_dependent = &dependency;
    }
    refresh(work);
  }

  // Waking a worker costs the caller more than a small list does. It pays only if the list is long, or if lists come
  // so often that the worker will still be awake for the next one. Says whether it submitted the work.
  bool try_alone(Lock& lock, IndexedWork& work, Pace pace) noexcept {
    if (pace == Pace::untimed || !work.dependencies.empty()) return false;
    if (pace != Pace::alone && (!idle_ || !idle_->is_asleep())) return false;
    work.timed = true;
    const Clock::time_point now = Clock::now();
    const bool comes_often = now < std::exchange(next_alone_, now + 2 * tuning_.wake_cost);
    if (pace == Pace::unknown || (pace == Pace::brief && comes_often)) return false;

    enlist(work);
    work.visitors = work.parallelism;  // Leaves no room for a waiter.
    lock.unlock();
    const Visit visit{.scheduler = this, .work = &work, .thread = current_thread()};
    Visit::innermost = &visit;
    const bool is_done = work.serve_alone(visit.thread, now, tuning_.wake_cost);
    Visit::innermost = visit.outer;
    acquire(lock, tuning_);
    work.visitors = 0;
    is_done ? retire(work) : refresh(work);
    return true;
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
      recalls_.fetch_add(1, std::memory_order_relaxed);  // Relaxed: a hint; see Visit::is_recalled().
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
        wanted += room_in(*work);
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
  Clock::time_point next_alone_{};
};

}  // namespace ordo::detail
