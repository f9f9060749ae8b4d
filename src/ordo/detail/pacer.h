// Decides from a list's earlier runs whether its owner should start the next one alone.
//
// Two costs can outweigh a brief list: waking a worker, and handing jobs to one that is awake. The second depends on
// where the threads happen to run, so a list that is run over and over times both ways now and then.
#pragma once

#include <algorithm>
#include <cstddef>

#include <ordo/detail/work.h>
#include <ordo/job_options.h>

namespace ordo::detail {

// What the submitter knows of how long its work takes.
enum class Pace {
  untimed,  // Nothing, and it does not want to know.
  unknown,  // Nothing yet, or that it takes longer than a wake-up.
  brief,
  alone,  // That it is faster alone even if the workers are awake.
};

class Pacer {
 public:
  // Calls run(pace) for a list of that many jobs.
  template <class Run, class Now>
  void pace(const Tuning& tuning, std::size_t jobs, Run run, Now now) {
    if (tuning.wake_cost.count() <= 0) return run(Pace::untimed);
    if (tuning.trial_runs == 0 || jobs == 0) return run(expected(tuning, jobs));

    // A period begins with shared runs, the first of which may have to wake the workers. Then come a few alone.
    const std::size_t shared = tuning.trial_runs, samples = (shared + 7) / 8;
    const std::size_t turn = runs_++ % (shared * period);
    if (turn == 0) shared_ = alone_ = {};
    const bool tries_alone = turn >= shared && shared_.is_brief(tuning, jobs);
    const bool is_sample = turn < shared ? turn + samples >= shared : tries_alone && turn < shared + samples;
    if (!is_sample) return run(tries_alone && alone_.beats(shared_) ? Pace::alone : expected(tuning, jobs));

    const Clock::time_point start = now();
    run(tries_alone ? Pace::alone : expected(tuning, jobs));
    Sample& sum = tries_alone ? alone_ : shared_;
    sum = {sum.time + (now() - start), sum.jobs + jobs};
  }

  // The scheduler has timed a run: this is how long all threads together were in it.
  void note_busy(const Tuning& tuning, Clock::duration time, std::size_t jobs) noexcept {
    last_ = {time, jobs};
    if (!last_.is_brief(tuning, jobs)) shared_ = {};
  }

 private:
  static constexpr std::size_t period = 16;  // In trials.

  struct Sample {
    Clock::duration time{};
    std::size_t jobs = 0;

    bool is_brief(const Tuning& tuning, std::size_t next_jobs) const noexcept {
      return jobs > 0 && time * next_jobs < tuning.wake_cost * jobs;
    }
    bool beats(const Sample& other) const noexcept { return time * other.jobs < other.time * jobs; }
  };

  // It takes as long as the last timed run, or longer in proportion if there are more jobs.
  Pace expected(const Tuning& tuning, std::size_t jobs) const noexcept {
    return last_.is_brief(tuning, std::max(jobs, last_.jobs)) ? Pace::brief : Pace::unknown;
  }

  Sample last_, shared_, alone_;
  std::size_t runs_ = 0;
};

}  // namespace ordo::detail
