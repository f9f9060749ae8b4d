// Worker threads that run job lists and parallel loops.
//
// Any thread may call any member, from inside a job too (wait_all() and the destructor excepted). Workers with nothing
// to do sleep. The destructor finishes every submitted list; no other thread may be in a call on the system, or on a
// list that is submitted to it, by then. A list may outlive the system.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <ordo/detail/indexed_work.h>
#include <ordo/detail/scheduler.h>
#include <ordo/job_list.h>
#include <ordo/job_options.h>

namespace ordo {

class JobSystem {
 public:
  // One fewer than there are processors, since a waiting thread helps; at least one.
  static unsigned default_worker_count() noexcept { return std::max(detail::processor_count() - 1, 1U); }

  // With no workers, everything runs inline.
  explicit JobSystem(unsigned workers = default_worker_count(), const Tuning& tuning = {})
      : scheduler_(workers, tuning) {}

  unsigned worker_count() const noexcept { return scheduler_.worker_count(); }

  // Starts the list and returns without waiting, unless it runs inline. Either way, wait for it or poll it afterwards.
  void submit(JobList& list, const SubmitOptions& options = {}) { list.launch(scheduler_, options, false); }

  // submit() and wait() in one, and faster: since the caller is sure to help, a small list need not wake a worker.
  void run(JobList& list, const SubmitOptions& options = {}) { list.collect(list.launch(scheduler_, options, true)); }

  // Calls body(i) for each i in [first, last), or body(begin, end) for pieces of that range, on several threads at
  // once, and returns when all calls have. It allocates nothing. If a call throws, the pieces that have not begun are
  // skipped and the first exception is thrown here.
  template <std::integral First, std::integral Last, class Body>
    requires std::invocable<Body&, std::common_type_t<First, Last>> ||
             std::invocable<Body&, std::common_type_t<First, Last>, std::common_type_t<First, Last>>
  void parallel_for(First first, Last last, Body&& body, const LoopOptions& options = {}) {
    using Index = std::common_type_t<First, Last>;
    if (std::cmp_greater_equal(+first, +last)) return;
    if (std::is_unsigned_v<Index> && std::cmp_less(+first, 0)) {
      throw std::invalid_argument("ordo::JobSystem: a loop with an unsigned end cannot start below zero");
    }
    Loop<Index, std::remove_reference_t<Body>> loop(static_cast<Index>(first), body);
    detail::Stage stage{0, static_cast<std::size_t>(last) - static_cast<std::size_t>(first), 0};
    detail::LaneCounters counters[detail::IndexedWork::max_lanes];
    loop.configure(worker_count(), options.priority, options.parallelism, 1);
    loop.prepare(scheduler_.tuning(), {&stage, 1}, counters, options.grain);
    scheduler_.run(loop, detail::Pace::untimed);
    loop.error.rethrow();
  }

  // Helps until no list is running. Each list keeps its outcome for its own wait(), which then returns at once.
  void wait_all() { scheduler_.wait_all(); }

 private:
  template <class Index, class Body>
  class Loop final : public detail::IndexedWork {
   public:
    Loop(Index first, Body& body) noexcept : first_(first), body_(body) {}

   private:
    Index index(std::size_t offset) const noexcept {
      return static_cast<Index>(static_cast<std::size_t>(first_) + offset);
    }

    void execute(std::size_t first, std::size_t last, unsigned) noexcept override {
      const bool returned = error.guard([&] {
        if constexpr (std::invocable<Body&, Index>) {
          for (Index i = index(first), end = index(last); i != end; ++i) body_(Index{i});
        } else {
          body_(index(first), index(last));
        }
      });
      if (!returned) cancel();
    }

    const Index first_;
    Body& body_;
  };

  detail::Scheduler scheduler_;
};

}  // namespace ordo
