// The ways of running jobs on ordo, all with the default tuning.
#include <ctime>
#include <memory>
#include <thread>

#include <ordo/job_system.h>
#include <ordo/thread_pool.h>

#include "workload.h"

namespace bench {
namespace {

struct Schedulers {
  explicit Schedulers(unsigned threads) : system(threads - 1), pool(threads) {}

  ordo::JobSystem system;
  ordo::ThreadPool pool;
  ordo::JobList list;
  std::vector<Job> array;
};

ordo::JobList& fill(ordo::JobList& list, Phases phases) {
  for (const std::vector<Job>& phase : phases) {
    list.barrier();
    for (const Job& job : phase) list.add(job);
  }
  return list;
}

}  // namespace

std::vector<Contender> ordo_contenders(unsigned threads) {
  const auto on = std::make_shared<Schedulers>(threads);
  return {
      {"ordo run", Role::ordo, [on](Phases phases) { on->system.run(fill(on->list, phases)); }},
      {"ordo submit, wait", Role::ordo_submit,
       [on](Phases phases) {
         on->system.submit(fill(on->list, phases));
         on->list.wait();
       }},
      {"ordo parallel_for", Role::ordo_loop,
       [on](Phases phases) {
         for (const std::vector<Job>& phase : phases) {
           on->array.clear();
           for (const Job& job : phase) on->array.push_back(job);
           on->system.parallel_for(0, phase.size(), [jobs = on->array.data()](std::size_t i) { jobs[i](); });
         }
       }},
      {"ordo ThreadPool", Role::ordo_pool,
       [on](Phases phases) {
         for (const std::vector<Job>& phase : phases) {
           for (const Job& job : phase) on->pool.enqueue(job);
           on->pool.wait_all();
         }
       }},
  };
}

double idle_load(unsigned threads) {
  const std::vector<Contender> contenders = ordo_contenders(threads);
  const std::vector<Job> jobs = make_jobs(1000, [](std::uint32_t) { return 1000; });
  for (const Contender& contender : contenders) contender.run({&jobs, 1});
  constexpr std::chrono::duration<double> rest(0.5);
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(rest);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / rest.count();
}

}  // namespace bench
