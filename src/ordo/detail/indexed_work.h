// Work that consists of numbered jobs, divided into stages by sync points. Job lists and loops are both this.
//
// Threads enter the stages in order, under the scheduler's lock. A stage is cut into units, the fewest jobs that are
// claimed at a time, and the units are dealt into lanes. A thread claims a batch of units with one fetch_add on a
// lane's counter: first from its own lane, whose counter stays in its cache, and then from the others.
//
// A stage has a ticket for each unit. Every visitor takes one, and claims at least one unit or finds none left. So when
// there are no tickets and no visitors, all of the stage's jobs have run, and nobody needs to count them.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>

#include <ordo/detail/first_error.h>
#include <ordo/detail/processor.h>
#include <ordo/detail/work.h>
#include <ordo/job_options.h>

namespace ordo::detail {

struct Stage {
  std::size_t first;
  std::size_t count;
  std::size_t needs;  // This many stages, from the first, must be complete before this one starts.
  std::size_t tickets = 0;
  unsigned visitors = 0;
};

// One lane's counters for a run of consecutive stages.
struct alignas(cache_line) LaneCounters {
  static constexpr std::size_t stages = cache_line / sizeof(std::size_t);
  std::atomic<std::size_t> claimed[stages];
};

class IndexedWork : public Work {
 public:
  // Any more threads share lanes: a thread that runs dry has to look at them all.
  static constexpr unsigned max_lanes = 8;

  // The first step of a submission. Returns how many LaneCounters prepare() needs.
  std::size_t configure(unsigned workers, Priority urgency, unsigned threads, std::size_t stages) noexcept {
    const bool is_inline = threads == 0 || workers == 0;
    reset(urgency, is_inline ? 1 : std::min(threads, workers + 1), is_inline ? Audience::submitter : Audience::anyone);
    return ((stages - 1) / LaneCounters::stages + 1) * std::min(parallelism, max_lanes);
  }

  // The second. There is at least one stage.
  void prepare(const Tuning& tuning, std::span<Stage> stages, LaneCounters* counters, std::size_t grain) noexcept {
    plan_ = {.stages = stages,
             .counters = counters,
             .unit = std::max({grain, tuning.batch, std::size_t{1}}),
             .lane_units = std::max(tuning.lane_batches, std::size_t{1}),
             .threads = parallelism,
             .fixed_batch = tuning.batch > 0};
    cancelled_.store(false, std::memory_order_relaxed);  // Relaxed: the scheduler's lock publishes it.
  }

  // The last, unless serve_alone() does everything. Jobs before `first_job` have already run.
  void open_stages(std::size_t first_job = 0) noexcept {
    open_ = complete_ = 0;
    for (Stage& stage : plan_.stages) {
      const std::size_t done = std::clamp(first_job, stage.first, stage.first + stage.count) - stage.first;
      stage.first += done;
      stage.count -= done;
      const std::size_t units = plan_.units(stage);
      stage.tickets = std::max(units, std::size_t{1});
      for (unsigned lane = plan_.lanes(units); lane-- > 0;) {
        plan_.counter(stage, lane).store(0, std::memory_order_relaxed);  // Relaxed: as above.
      }
    }
  }

  // Runs the jobs in order, which satisfies every sync point, and says whether all were done. It stops at the first
  // batch that ends more than `budget` after `start`. No other thread may be in the work.
  bool serve_alone(unsigned thread, Clock::time_point start, Clock::duration budget) noexcept {
    const std::size_t count = plan_.stages.back().first + plan_.stages.back().count;
    const std::size_t size = plan_.largest_batch(count) * plan_.unit;
    for (std::size_t next = 0; next < count && !is_cancelled();) {
      if (busy > budget) return open_stages(next), false;
      const std::size_t first = std::exchange(next, next + std::min(size, count - next));
      execute(first, next, thread);
      busy = Clock::now() - start;
    }
    return true;
  }

  // Relaxed: it carries no data, and a thread that misses it only runs one more batch.
  void cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }

 protected:
  ~IndexedWork() = default;

  virtual void execute(std::size_t first, std::size_t last, unsigned thread) noexcept = 0;

 private:
  // How the stages are cut up. It does not change during a run.
  struct Plan {
    std::span<Stage> stages;
    LaneCounters* counters;
    std::size_t unit;
    std::size_t lane_units;
    unsigned threads;
    bool fixed_batch;

    std::size_t units(const Stage& stage) const noexcept {
      return unit == 1 || stage.count == 0 ? stage.count : (stage.count - 1) / unit + 1;
    }

    unsigned lanes(std::size_t units) const noexcept {
      return static_cast<unsigned>(std::clamp<std::size_t>(units / lane_units, 1, std::min(threads, max_lanes)));
    }

    // Uneven jobs cost up to one batch, and claims one step for each batch, so about the square root is best.
    std::size_t largest_batch(std::size_t units) const noexcept {
      return fixed_batch ? 1 : std::size_t{1} << (std::bit_width(units | 1) - 1) / 2;
    }

    std::atomic<std::size_t>& counter(const Stage& stage, unsigned lane) const noexcept {
      const auto index = static_cast<std::size_t>(&stage - stages.data());
      return counters[index / LaneCounters::stages * std::min(threads, max_lanes) + lane]
          .claimed[index % LaneCounters::stages];
    }
  };

  bool is_cancelled() const noexcept { return cancelled_.load(std::memory_order_relaxed); }  // Relaxed: see cancel().

  std::size_t openings() const noexcept final {
    return open_ < plan_.stages.size() && plan_.stages[open_].needs <= complete_ ? plan_.stages[open_].tickets : 0;
  }

  void enter(Visit& visit) noexcept final {
    Stage& stage = plan_.stages[open_];
    visit.part = &stage;
    ++stage.visitors;
    if (--stage.tickets == 0) ++open_;
  }

  void serve(Visit& visit) noexcept final {
    const Stage& stage = *static_cast<const Stage*>(visit.part);
    const std::size_t first_job = stage.first, job_count = stage.count, units = plan_.units(stage);
    const unsigned lanes = plan_.lanes(units);
    const std::size_t largest = plan_.largest_batch(units);
    // Batches shrink to this share of what is left in the lane, so that the threads finish together.
    const std::size_t share = 2 * ((plan_.threads - 1) / lanes + 1);
    bool has_claimed = false;
    for (unsigned step = 0; step < lanes; ++step) {
      const unsigned lane = (visit.thread + step) % lanes;
      const std::size_t start = units / lanes * lane, length = lane + 1 < lanes ? units / lanes : units - start;
      std::atomic<std::size_t>& counter = plan_.counter(stage, lane);
      for (std::size_t seen = 0; seen < length && !is_cancelled();) {
        if (has_claimed && visit.is_recalled()) return;
        const bool is_probe = step > 0 && seen == 0;  // Another thread's lane is probably near its end.
        const std::size_t size = is_probe ? 1 : std::clamp<std::size_t>((length - seen) / share, 1, largest);
        // The scheduler's lock carries the jobs in and their results out. Acquire and release are here only so that
        // what we read before a claim cannot come from a thread that claimed after it (load buffering).
        // Weakening either opens such a pair in models/job_list_reports_its_outcome.cpp.
        const std::size_t claimed = counter.fetch_add(size, std::memory_order_acq_rel);
        if (claimed >= length) break;
        has_claimed = true;
        seen = std::min(claimed + size, length);
        const std::size_t end = start + seen == units ? job_count : (start + seen) * plan_.unit;
        execute(first_job + (start + claimed) * plan_.unit, first_job + end, visit.thread);
      }
    }
    visit.drained = true;
  }

  bool leave(const Visit& visit) noexcept final {
    Stage& stage = *static_cast<Stage*>(visit.part);
    --stage.visitors;
    if (visit.drained && stage.tickets > 0) {
      stage.tickets = 0;
      ++open_;
    }
    while (complete_ < open_ && plan_.stages[complete_].visitors == 0) ++complete_;
    return complete_ == plan_.stages.size();
  }

  std::size_t open_ = 0;      // The first stage with tickets left.
  std::size_t complete_ = 0;  // The first stage that is not complete.
  alignas(cache_line) Plan plan_{};
  std::atomic<bool> cancelled_{false};

 public:
  FirstError error;
};

}  // namespace ordo::detail
