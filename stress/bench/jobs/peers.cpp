// What ordo is measured against: oneTBB, OpenMP, the usual mutex pool, and a plain loop.
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>

#include "workload.h"

namespace bench {
namespace {

// A mutex, a queue of std::function and two condition variables.
class MutexPool {
 public:
  explicit MutexPool(unsigned threads) {
    while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
  }

  ~MutexPool() {
    change([&] { stopped_ = true; });
    queued_.notify_all();
  }

  void enqueue(std::function<void()> task) {
    change([&] {
      tasks_.push_back(std::move(task));
      ++unfinished_;
    });
    queued_.notify_one();
  }

  void wait_all() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return unfinished_ == 0; });
  }

 private:
  void change(auto action) {
    const std::lock_guard lock(mutex_);
    action();
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      queued_.wait(lock, [&] { return stopped_ || !tasks_.empty(); });
      if (tasks_.empty()) return;
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
      if (--unfinished_ == 0) finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable queued_, finished_;
  std::deque<std::function<void()>> tasks_;
  std::size_t unfinished_ = 0;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

using Jobs = const std::vector<Job>&;

Contender by_phase(std::string name, Role role, auto run_phase) {
  return {std::move(name), role, [run_phase](Phases phases) mutable {
            for (Jobs phase : phases) run_phase(phase);
          }};
}

// A parallel loop needs the jobs in an array, so adding them is a push_back into a reused one.
Contender over_array(std::string name, Role role, auto loop) {
  return by_phase(std::move(name), role, [loop, array = std::vector<Job>()](Jobs phase) mutable {
    array.clear();
    for (const Job& job : phase) array.push_back(job);
    loop(array.data(), array.size());
  });
}

}  // namespace

std::vector<Contender> peers(unsigned threads) {
  // LLVM's OpenMP spins for 200 ms by default: it would never be idle, and would take a core from the next contender.
  setenv("KMP_BLOCKTIME", "1", 0);
  static const tbb::global_control tbb_limit(tbb::global_control::max_allowed_parallelism, threads);
  return {
      over_array("serial", Role::serial,
                 [](const Job* jobs, std::size_t count) {
                   for (std::size_t i = 0; i < count; ++i) jobs[i]();
                 }),
      by_phase("oneTBB task_group", Role::per_job,
               [](Jobs phase) {
                 tbb::task_group group;
                 for (const Job& job : phase) group.run(job);
                 group.wait();
               }),
      by_phase("OpenMP tasks", Role::per_job,
               [threads](Jobs phase) {
#pragma omp parallel num_threads(threads)
#pragma omp single nowait
                 for (const Job job : phase) {
#pragma omp task firstprivate(job)
                   job();
                 }
               }),
      over_array("oneTBB parallel_for", Role::loop,
                 [](const Job* jobs, std::size_t count) {
                   tbb::parallel_for(std::size_t{0}, count, [jobs](std::size_t i) { jobs[i](); });
                 }),
      over_array("OpenMP for, static", Role::loop,
                 [threads](const Job* jobs, std::size_t count) {
#pragma omp parallel for num_threads(threads) schedule(static)
                   for (std::size_t i = 0; i < count; ++i) jobs[i]();
                 }),
      over_array("OpenMP for, dynamic", Role::loop,
                 [threads](const Job* jobs, std::size_t count) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
                   for (std::size_t i = 0; i < count; ++i) jobs[i]();
                 }),
      by_phase("mutex pool", Role::mutex_pool,
               [pool = std::make_shared<MutexPool>(threads)](Jobs phase) {
                 for (const Job& job : phase) pool->enqueue(job);
                 pool->wait_all();
               }),
  };
}

}  // namespace bench
