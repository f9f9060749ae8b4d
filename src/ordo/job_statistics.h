// What one run of a job list took. Plain data: it belongs to the list's owner, and no worker touches it.
#pragma once

#include <algorithm>
#include <chrono>
#include <iterator>
#include <string>
#include <vector>

namespace ordo {

struct JobStatistics {
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::string name;
    bool ran = false;     // False if it was cancelled.
    unsigned thread = 0;  // An index into `threads`.
    Clock::time_point started{};
    Clock::time_point finished{};

    Clock::duration duration() const noexcept { return finished - started; }
  };

  struct Thread {
    Clock::duration working{};  // In this list's jobs.
    Clock::duration wasted{};   // The rest of the time from `started` to `finished`: stalled, idle or in other lists.
  };

  Clock::time_point submitted{};
  Clock::time_point started{};   // When the first job began.
  Clock::time_point finished{};  // When the last job ended.
  Clock::duration waited{};      // The owner's time in wait() or run(), helping included.
  std::vector<Job> jobs;         // In the order in which they were added.
  std::vector<Thread> threads;   // One for each worker, then one for all other threads that helped.

  // The jobs that took longer than `limit`, longest first.
  std::vector<Job> overlong(Clock::duration limit) const {
    std::vector<Job> found;
    std::copy_if(jobs.begin(), jobs.end(), std::back_inserter(found),
                 [limit](const Job& job) { return job.duration() > limit; });
    std::sort(found.begin(), found.end(), [](const Job& a, const Job& b) { return a.duration() > b.duration(); });
    return found;
  }
};

namespace detail {

// Derives `started`, `finished` and the threads' times from the jobs' own.
inline void summarise(JobStatistics& run) noexcept {
  run.started = JobStatistics::Clock::time_point::max();
  run.finished = run.submitted;
  for (const JobStatistics::Job& job : run.jobs) {
    if (!job.ran) continue;
    run.started = std::min(run.started, job.started);
    run.finished = std::max(run.finished, job.finished);
    run.threads[job.thread].working += job.duration();
  }
  run.started = std::min(run.started, run.finished);
  for (JobStatistics::Thread& thread : run.threads) {
    thread.wasted = std::max(run.finished - run.started - thread.working, JobStatistics::Clock::duration::zero());
  }
}

}  // namespace detail
}  // namespace ordo
