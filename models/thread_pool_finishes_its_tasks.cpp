// Every task that the pool accepts runs once, and wait_all(), stop() and the destructor return only after it.
#include <cassert>
#include <stdexcept>

#include <ordo/signal.h>
#include <ordo/thread_pool.h>

#include "job_models.h"

namespace {

// The first task cannot end until the second has a thread of its own.
void tasks_run_side_by_side() {
  ordo::Signal second_ran;
  int made = 0, seen = 0;
  {
    ordo::ThreadPool pool(2, models::no_spinning);
    pool.enqueue([&] { second_ran.wait(), seen += made; });
    pool.enqueue([&] { made = 1, second_ran.raise(); });
  }
  assert(seen == 1);
}

// Whichever enqueue woke the worker, each thread's wait covers its own task.
void two_threads_enqueue_and_wait() {
  ordo::ThreadPool pool(1, models::no_spinning);
  const auto use = [&] {
    int runs = 0;
    pool.enqueue([&] { ++runs; });
    pool.wait_all();
    assert(runs == 1);
  };
  const std::jthread other(use);
  use();
}

void task_enqueues_and_throws() {
  ordo::ThreadPool pool(1, {.idle_spins = models::zero_to_two(), .lock_spins = 0});
  int runs = 0;
  pool.enqueue([&] {
    pool.enqueue([&] { ++runs; });
    throw 1;
  });
  const bool thrown = models::throws<int>([&] { pool.wait_all(); });
  assert(thrown && runs == 1);
}

// However the two halves of the queue change places.
void tasks_start_in_order() {
  int runs = 0;
  {
    ordo::ThreadPool pool(1, models::no_spinning);
    for (int task = 0; task < 3; ++task) pool.enqueue([&runs, task] { assert(runs == task), ++runs; });
  }
  assert(runs == 3);
}

void stop_races_with_enqueue() {
  ordo::ThreadPool pool(1, models::no_spinning);
  int runs = 0;
  bool refused = false;
  std::jthread other([&] { refused = models::throws<std::runtime_error>([&] { pool.enqueue([&] { ++runs; }); }); });
  pool.stop();
  const int runs_at_stop = runs;
  other.join();
  assert(runs_at_stop == (refused ? 0 : 1));
}

}  // namespace

int main() {
  models::choose(tasks_run_side_by_side, two_threads_enqueue_and_wait, task_enqueues_and_throws, tasks_start_in_order,
                 stop_races_with_enqueue);
}
