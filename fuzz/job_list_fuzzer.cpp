// Runs a program of job-list calls on a real job system, beside a sequential reference.
//
// Each job sums the results of all the jobs that the sync points and dependencies put before it. The reference works
// out the same sums on one thread, so a job that runs early, twice or never gives a different result.
#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <thread>

#include <ordo/job_system.h>

#include "oracle.h"

namespace ordo::fuzz {
namespace {

constexpr std::size_t max_jobs = 192;
constexpr int list_count = 4;

using JobSet = std::bitset<max_jobs>;
using Results = std::array<std::uint64_t, max_jobs>;

struct Thrown {
  std::size_t job;
};

// What the contract says about one list.
struct ListReference {
  JobSet jobs;
  JobSet throwing;
  JobSet needed;  // By the next job to be added.
  std::optional<JobSet> signalled;
  bool submitted = false;
};

template <class Call>
bool is_refused(Call call) {
  try {
    call();
  } catch (const std::logic_error&) {
    return true;
  }
  return false;
}

class Program {
 public:
  explicit Program(FuzzedDataProvider& data) : data_(data) { restart_system(); }

  void run() {
    while (data_.remaining_bytes() > 0) step(pick(list_count - 1));
    for (int list = 0; list < list_count; ++list) finish(list, [&] { lists_[list].wait(); });
    expect(actual_ == expected_, "no job runs late, or without being submitted");
  }

 private:
  unsigned pick(unsigned most) { return data_.ConsumeIntegralInRange<std::uint8_t>(0, most); }

  void restart_system() {
    system_.emplace(pick(3), Tuning{.idle_spins = pick(2),
                                    .lock_spins = pick(2),
                                    .batch = pick(3),
                                    .lane_batches = pick(4),
                                    .wake_cost = std::chrono::milliseconds(pick(1))});
  }

  void step(int list) {
    JobList& real = lists_[list];
    ListReference& reference = references_[list];
    const auto signal = [&] { reference.signalled = reference.jobs; };
    const auto synchronize = [&] {
      reference.needed = std::exchange(reference.signalled, {}).value_or(reference.jobs);
    };
    switch (pick(11)) {
      case 0:
        return edit(list, [&] { real.signal(); }, signal);
      case 1:
        return edit(list, [&] { real.synchronize(); }, synchronize);
      case 2:
        return edit(list, [&] { real.barrier(); }, [&] { signal(), synchronize(); });
      case 3:
        return edit(list, [&] { real.clear(); }, [&] { reference = {}; });
      case 4:
      case 5:
        return submit(list);
      case 6:
        return finish(list, [&] { real.wait(); });
      case 7:
        return finish(list, [&] {
          while (!real.poll()) std::this_thread::yield();
        });
      case 8:
        pick(3) == 0 ? restart_with_lists_running() : system_->wait_all();
        for (const ListReference& each : references_) {
          if (each.submitted) expect_done(each.jobs);
        }
        return;
      default:
        for (unsigned count = 1 + pick(15); count > 0 && next_job_ < max_jobs; --count) add(list);
    }
  }

  void restart_with_lists_running() {
    restart_system();
    for (int list = 0; list < list_count; ++list) finish(list, [&] { lists_[list].wait(); });
  }

  template <class Real, class Reference>
  void edit(int list, Real real, Reference reference) {
    expect(is_refused(real) == references_[list].submitted, "exactly the submitted lists refuse changes");
    if (!references_[list].submitted) reference();
    expect(lists_[list].size() == references_[list].jobs.count(), "a list counts its jobs");
  }

  void evaluate(std::size_t job, Results& results) const {
    std::uint64_t sum = job + 1;
    for (std::size_t other = 0; other < max_jobs; ++other) {
      if (before_[job][other]) sum = sum * 31 + results[other];
    }
    results[job] += sum | 1;
  }

  void add(int list) {
    const std::size_t job = next_job_++;
    const unsigned kind = pick(31);
    const bool throws = kind == 31;
    const auto work = [this, job, kind, throws] {
      if (kind % 4 == 1) std::this_thread::yield();
      evaluate(job, actual_);
      if (throws) throw Thrown{job};
    };
    // The string makes a callable that is too large to be stored in place, and that leaks if it is not destroyed.
    const auto real = [&] {
      kind % 8 == 2 ? lists_[list].add("large", [work, load = std::string(99, 'x')] { work(); })
                    : lists_[list].add(work);
    };
    edit(list, real, [&] {
      before_[job] = references_[list].needed;
      references_[list].jobs.set(job);
      references_[list].throwing[job] = throws;
    });
  }

  void submit(int list) {
    ListReference& reference = references_[list];
    SubmitOptions options{static_cast<Priority>(pick(2)), std::array{all_threads, 0U, 1U, 2U}[pick(3)]};
    bool misuse = reference.submitted;
    JobSet awaited;
    for (unsigned count = pick(2); count > 0; --count) {
      const int other = static_cast<int>(pick(list_count - 1));
      options.after.push_back(&lists_[other]);
      misuse |= other == list || (!references_[other].submitted && references_[other].jobs.any());
      awaited |= references_[other].jobs;
    }
    if (misuse) return expect(is_refused([&] { system_->submit(lists_[list], options); }), "misuse is refused");

    for (std::size_t job = 0; job < max_jobs; ++job) {
      if (!reference.jobs[job]) continue;
      before_[job] |= awaited;
      evaluate(job, expected_);
    }
    reference.submitted = true;
    if (pick(3) == 0) return finish(list, [&] { system_->run(lists_[list], options); });
    system_->submit(lists_[list], options);
    if (options.parallelism == 0) expect_done(reference.jobs);
  }

  template <class Wait>
  void finish(int list, Wait wait) {
    ListReference& reference = references_[list];
    try {
      wait();
      expect(!reference.submitted || reference.throwing.none(), "a job's exception reaches the waiter");
    } catch (const Thrown& thrown) {
      expect(reference.submitted && reference.throwing[thrown.job], "an exception comes from this run of the list");
    }
    if (!reference.submitted) return;
    expect_done(reference.jobs);
    expect(lists_[list].empty() && !lists_[list].submitted(), "a finished list is empty");
    reference = {};
  }

  void expect_done(const JobSet& jobs) const {
    for (std::size_t job = 0; job < max_jobs; ++job) {
      if (jobs[job]) expect(actual_[job] == expected_[job], "each job runs once, after all that it must follow");
    }
  }

  FuzzedDataProvider& data_;
  std::size_t next_job_ = 0;
  std::array<JobSet, max_jobs> before_;
  Results actual_{};
  Results expected_{};
  std::array<ListReference, list_count> references_;
  std::array<JobList, list_count> lists_{JobList(), JobList(), JobList(), JobList(JobList::Statistics::on)};
  std::optional<JobSystem> system_;
};

}  // namespace
}  // namespace ordo::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  FuzzedDataProvider data(bytes, size);
  ordo::fuzz::Program(data).run();
  return 0;
}
