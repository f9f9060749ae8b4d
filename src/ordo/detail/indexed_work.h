// Work that consists of numbered jobs, divided into stages by sync points. Job lists and loops are both this.
//
// Threads enter the stages in order, under the scheduler's lock, and claim batches of a stage with one fetch_add each.
// A stage has one ticket for every batch that it could be cut into, and each visitor takes one and claims at least
// once. So with no tickets left and no visitors, all its jobs have run, and nobody needs to count them.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <span>

#include <ordo/detail/first_error.h>
#include <ordo/detail/processor.h>
#include <ordo/detail/scheduler.h>
#include <ordo/detail/work.h>

namespace ordo::detail {

struct alignas(cache_line) Stage {
  Stage(std::size_t first_job, std::size_t job_count, std::size_t stages_needed) noexcept
      : first(first_job), count(job_count), needs(stages_needed) {}
  // For growing a vector of stages that no thread has entered.
  Stage(const Stage& other) noexcept : Stage(other.first, other.count, other.needs) {}

  std::size_t first;
  std::size_t count;
  std::size_t needs;  // This many stages, from the first, must be complete before this one starts.
  std::size_t tickets = 0;
  unsigned visitors = 0;
  std::atomic<std::size_t> claimed{0};
};

class IndexedWork : public Work {
 public:
  // Readies the work for submission. There is at least one stage.
  void prepare(const Scheduler& scheduler, std::span<Stage> stages, std::size_t grain, Priority urgency,
               unsigned threads) noexcept {
    const bool is_inline = threads == 0 || scheduler.worker_count() == 0;
    priority = urgency;
    parallelism = is_inline ? 1 : std::min(threads, scheduler.worker_count() + 1);
    audience = is_inline ? Audience::submitter : Audience::anyone;
    timed = false;
    busy = {};
    solo_until = Clock::time_point::max();
    dependencies_met = 0;
    // Relaxed, both: the scheduler's lock publishes them.
    finished.store(false, std::memory_order_relaxed);
    cancelled_.store(false, std::memory_order_relaxed);

    stages_ = stages;
    open_ = complete_ = 0;
    fixed_batch_ = scheduler.tuning().batch > 0;
    grain_ = std::max({grain, scheduler.tuning().batch, std::size_t{1}});
    for (Stage& stage : stages) stage.tickets = stage.count == 0 ? 1 : (stage.count - 1) / grain_ + 1;
  }

  // Relaxed: it carries no data, and a thread that misses it only runs one more batch.
  void cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }

  FirstError error;

 protected:
  ~IndexedWork() = default;

  virtual void execute(std::size_t first, std::size_t last, unsigned thread) noexcept = 0;

 private:
  std::size_t openings() const noexcept final {
    return open_ < stages_.size() && stages_[open_].needs <= complete_ ? stages_[open_].tickets : 0;
  }

  void enter(Visit& visit) noexcept final {
    Stage& stage = stages_[open_];
    visit.part = &stage;
    ++stage.visitors;
    if (--stage.tickets == 0) ++open_;
  }

  void serve(Visit& visit) noexcept final {
    Stage& stage = *static_cast<Stage*>(visit.part);
    const std::size_t offset = stage.first, count = stage.count;
    for (std::size_t seen = 0; seen < count && !cancelled_.load(std::memory_order_relaxed);) {
      if (seen > 0 && visit.should_leave()) return;
      const std::size_t size = batch_size(count, count - seen);
      // Relaxed: the counter only shares out numbers. The scheduler's lock carries the jobs in and their results out.
      const std::size_t first = stage.claimed.fetch_add(size, std::memory_order_relaxed);
      if (first >= count) break;
      seen = first + std::min(size, count - first);
      execute(offset + first, offset + seen, visit.thread);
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
    while (complete_ < open_ && stages_[complete_].visitors == 0) ++complete_;
    return complete_ == stages_.size();
  }

  // Claims cost count / size and uneven jobs cost size, so about the square root is best. Towards the end batches
  // shrink, so that the threads finish together.
  std::size_t batch_size(std::size_t count, std::size_t left) const noexcept {
    if (fixed_batch_) return std::min(grain_, count);
    const std::size_t root = std::size_t{1} << (std::bit_width(count) - 1) / 2;
    return std::min(std::max(std::min(root, left / (2 * std::size_t{parallelism})), grain_), count);
  }

  std::span<Stage> stages_;
  std::size_t grain_ = 1;
  bool fixed_batch_ = false;
  std::atomic<bool> cancelled_{false};
  std::size_t open_ = 0;      // The first stage with tickets left.
  std::size_t complete_ = 0;  // The first stage that is not complete.
};

}  // namespace ordo::detail
