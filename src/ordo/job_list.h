// A reusable list of jobs, with sync points, for a JobSystem to run.
//
// One thread at a time owns a list: it adds jobs, submits the list, and then waits or polls. Only cancel() may be
// called by others. What the owner did before submitting is visible to every job, and what the jobs did is visible
// once wait() has returned or poll() has said true; the list is then empty and can be filled again. Jobs of one list
// may run in any order that the sync points allow, or all on one thread, so they must not block on each other.
// Destroying a submitted list waits for it. Misuse throws std::logic_error and changes nothing.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ordo/detail/indexed_work.h>
#include <ordo/detail/job_store.h>
#include <ordo/detail/pacer.h>
#include <ordo/detail/scheduler.h>
#include <ordo/job_options.h>
#include <ordo/job_statistics.h>

namespace ordo {

class JobList final : private detail::IndexedWork {
 public:
  enum class Statistics { off, on };

  JobList() = default;
  explicit JobList(Statistics statistics)
      : recorder_(statistics == Statistics::on ? std::make_unique<Recorder>() : nullptr) {}

  // An exception that wait() would have thrown is dropped.
  ~JobList() {
    if (scheduler_ && !has_finished()) scheduler_->wait(*this);
  }

  // The job is copied or moved into the list, called once, and destroyed by the owner when the list is emptied.
  template <class Job>
    requires std::invocable<std::decay_t<Job>&>
  void add(Job&& job) {
    refuse_if_submitted("add to");
    jobs_.add(std::forward<Job>(job));
  }

  // The name appears in statistics(), and is ignored while they are off.
  template <class Job>
    requires std::invocable<std::decay_t<Job>&>
  void add(std::string_view name, Job&& job) {
    if (!recorder_) return add(std::forward<Job>(job));
    refuse_if_submitted("add to");
    std::string copy(name);
    recorder_->current.jobs.resize(size() + 1);
    add(std::forward<Job>(job));
    recorder_->current.jobs.back().name = std::move(copy);
  }

  // Marks the jobs so far as the group that the next synchronize() waits for. It holds nothing back.
  void signal() {
    refuse_if_submitted("add a sync point to");
    end_stage();
    signalled_ = stages_.size();
  }

  // Holds back all later jobs until those before the last signal() are done, and shows them their results.
  // With no signal() since the last synchronize(), it is a barrier().
  void synchronize() {
    refuse_if_submitted("add a sync point to");
    end_stage();
    needed_ = std::exchange(signalled_, std::nullopt).value_or(stages_.size());
  }

  // Holds back all later jobs until all earlier ones are done.
  void barrier() {
    signal();
    synchronize();
  }

  // Helps with the list's jobs until all are done, empties the list, and throws the first exception that a job threw.
  // A job may wait for another list. Returns at once if the list is not submitted.
  void wait() {
    if (!scheduler_) return;
    const detail::Clock::time_point start = now_if_recording();
    if (!has_finished()) scheduler_->wait(*this);
    collect(now_if_recording() - start);
  }

  // Never blocks. False while jobs remain; otherwise the same as wait().
  [[nodiscard]] bool poll() {
    if (scheduler_ && !has_finished()) return false;
    wait();
    return true;
  }

  // Skips the jobs of the current run that no thread has claimed yet. The owner still waits or polls.
  using IndexedWork::cancel;

  // Discards the jobs and sync points of a list that is not submitted.
  void clear() {
    refuse_if_submitted("clear");
    jobs_.clear();
    stages_.clear();
    needed_ = 0;
    signalled_.reset();
    if (recorder_) recorder_->current.jobs.clear();
  }

  std::size_t size() const noexcept { return jobs_.size(); }
  bool empty() const noexcept { return size() == 0; }

  // True from submission until wait() or a successful poll().
  bool submitted() const noexcept { return scheduler_ != nullptr; }

  // The last run that was waited for.
  const JobStatistics& statistics() const {
    if (!recorder_) throw std::logic_error("ordo::JobList: construct the list with Statistics::on to get statistics");
    return recorder_->last;
  }

 private:
  friend class JobSystem;

  struct Recorder {
    JobStatistics current, last;
  };

  void refuse_if_submitted(const char* action) const {
    if (scheduler_) [[unlikely]] {
      refuse(action);
    }
  }

  [[noreturn]] static void refuse(const char* action) {
    throw std::logic_error(std::string("ordo::JobList: cannot ") + action + " a submitted list; wait() for it first");
  }

  bool has_finished() const noexcept {
    // Acquire: we must see what every job did, as Scheduler::retire() released it.
    // Weakening it fails models/job_list_polls.cpp.
    return finished.load(std::memory_order_acquire);
  }

  detail::Clock::time_point now_if_recording() const noexcept {
    return recorder_ ? detail::Clock::now() : detail::Clock::time_point();
  }

  void end_stage() {
    const std::size_t first = stages_.empty() ? 0 : stages_.back().first + stages_.back().count;
    if (size() > first) stages_.push_back({first, size() - first, needed_});
  }

  void depend_on(const JobList* other, const detail::Scheduler& scheduler) {
    if (!other) throw std::invalid_argument("ordo::JobList: `after` holds a null pointer");
    if (other == this) throw std::logic_error("ordo::JobList: dependency cycle: a list cannot come after itself");
    if (other->scheduler_ == &scheduler) {
      // The scheduler's links in `other` are no part of its value.
      dependencies.push_back({this, const_cast<JobList*>(other)});
    } else if (other->scheduler_) {
      throw std::logic_error("ordo::JobList: `after` names a list that was submitted to another job system");
    } else if (!other->empty()) {
      throw std::logic_error("ordo::JobList: `after` names a list that has not been submitted; submit it first");
    }
  }

  // Submits the list. If `stay`, or if it runs inline, returns when its jobs are done, and says how long that took.
  detail::Clock::duration launch(detail::Scheduler& scheduler, const SubmitOptions& options, bool stay) {
    refuse_if_submitted("submit");
    dependencies.clear();
    for (const JobList* other : options.after) depend_on(other, scheduler);
    end_stage();
    if (stages_.empty()) stages_.push_back({0, 0, 0});
    const detail::Clock::time_point start = now_if_recording();
    if (recorder_) {
      recorder_->current.jobs.resize(size());
      recorder_->current.threads.assign(scheduler.worker_count() + 1, {});
      recorder_->current.submitted = start;
    }
    const std::size_t counters =
        configure(scheduler.worker_count(), options.priority, options.parallelism, stages_.size());
    if (counters > counters_.size()) counters_ = std::vector<detail::LaneCounters>(counters);
    prepare(scheduler.tuning(), stages_, counters_.data(), 1);

    scheduler_ = &scheduler;
    if (!stay && audience != detail::Audience::submitter) {
      scheduler.submit(*this);
      return {};
    }
    try {
      const auto run = [&](detail::Pace pace) { scheduler.run(*this, pace); };
      pacer_.pace(scheduler.tuning(), size(), run, [] { return detail::Clock::now(); });
      if (timed) pacer_.note_busy(scheduler.tuning(), busy, size());
    } catch (...) {
      scheduler_ = nullptr;
      throw;
    }
    return now_if_recording() - start;
  }

  void collect(detail::Clock::duration waited) {
    scheduler_ = nullptr;
    if (recorder_) {
      recorder_->current.waited = waited;
      detail::summarise(recorder_->current);
      std::swap(recorder_->current, recorder_->last);
    }
    clear();
    error.rethrow();
  }

  void execute(std::size_t first, std::size_t last, unsigned thread) noexcept override {
    detail::Job* const jobs = jobs_.data();
    if (!recorder_) {
      for (std::size_t index = first; index < last; ++index) error.guard(jobs[index]);
      return;
    }
    for (std::size_t index = first; index < last; ++index) {
      JobStatistics::Job& record = recorder_->current.jobs[index];
      record.ran = true;
      record.thread = thread;
      record.started = detail::Clock::now();
      error.guard(jobs[index]);
      record.finished = detail::Clock::now();
    }
  }

  detail::Scheduler* scheduler_ = nullptr;  // Set while the list is submitted.
  std::unique_ptr<Recorder> recorder_;
  detail::JobStore jobs_;
  std::vector<detail::Stage> stages_;
  std::vector<detail::LaneCounters> counters_;
  std::size_t needed_ = 0;                // The stages that the jobs being added must wait for.
  std::optional<std::size_t> signalled_;  // The stages before the last signal(), until synchronize().
  detail::Pacer pacer_;
};

}  // namespace ordo
