// What the scheduler schedules: a job list, a loop or a pool's queue. Threads visit a piece of work, and it has
// finished when it has nothing more to hand out and its last visitor has left.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <ordo/job_options.h>

namespace ordo::detail {

using Clock = std::chrono::steady_clock;

class Scheduler;
struct Work;

// One thread's stay in one piece of work. Visits nest when a job waits.
struct Visit {
  static inline thread_local const Visit* innermost = nullptr;

  const Scheduler* scheduler;
  Work* work;
  unsigned thread;  // The worker's number, or the number of workers for any other thread.
  const Visit* outer = innermost;

  // Work::enter() notes here what to do, and Work::serve() whether that left nothing to claim.
  void* part = nullptr;
  bool drained = false;

  const std::atomic<unsigned>* recalls = nullptr;  // Changes when more urgent work appears.
  unsigned recalls_seen = 0;

  // Whether to go back to the scheduler before claiming more.
  bool is_recalled() const noexcept {
    // Relaxed: a hint. What it hints at is read under the scheduler's lock.
    return recalls && recalls->load(std::memory_order_relaxed) != recalls_seen;
  }
};

// `dependent` may not start until `prerequisite` has finished, which sets that to null.
struct Dependency {
  Work* dependent;
  Work* prerequisite;
  Dependency* next = nullptr;  // On the same prerequisite.
};

// Who may visit.
enum class Audience : std::uint8_t { anyone, workers, submitter };

// From submission until it has finished, all but serve() and `finished` belongs to the scheduler's lock.
struct Work {
  // How many more threads could find something to do now.
  virtual std::size_t openings() const noexcept = 0;
  // Takes one opening.
  virtual void enter(Visit& visit) noexcept = 0;
  // Does the work, without the lock.
  virtual void serve(Visit& visit) noexcept = 0;
  // Ends the visit, and says whether everything is done.
  virtual bool leave(const Visit& visit) noexcept = 0;

  // Readies work that is not live for a new submission.
  void reset(Priority urgency, unsigned threads, Audience visitors_from) noexcept {
    priority = urgency;
    parallelism = threads;
    audience = visitors_from;
    timed = false;
    busy = {};
    dependencies_met = 0;
    finished.store(false, std::memory_order_relaxed);  // Relaxed: the scheduler's lock publishes it.
  }

  bool blocked() const noexcept { return dependencies_met < dependencies.size(); }

  // Set by the submitter.
  Priority priority = Priority::medium;
  unsigned parallelism = all_threads;
  Audience audience = Audience::anyone;

  // Set by the scheduler.
  bool live = false;  // Submitted and not finished.
  bool queued = false;
  bool timed = false;
  std::atomic<bool> finished{false};  // For the owner, who reads it without the lock and clears it.
  unsigned visitors = 0;
  std::uint64_t age = 0;
  Work* older = nullptr;
  Work* younger = nullptr;
  Clock::duration busy{};  // The length of all visits, if `timed`.

  std::vector<Dependency> dependencies;  // Filled by the submitter.
  std::size_t dependencies_met = 0;      // The first that is not.
  Dependency* first_dependent = nullptr;
  Dependency* last_dependent = nullptr;
  std::uint64_t search_mark = 0;

 protected:
  ~Work() = default;
};

}  // namespace ordo::detail
