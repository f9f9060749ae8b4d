// Threads that run tasks one by one, starting them in the order in which they were enqueued.
//
// Any thread may enqueue, a task included. What it did before is visible to the task, and what the tasks did is visible
// once wait_all(), stop() or the destructor has returned; a task may call none of those three. Tasks run only on the
// pool's threads, which sleep when there are none. The destructor finishes the queue.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <ordo/detail/job.h>
#include <ordo/detail/scheduler.h>
#include <ordo/detail/task_queue.h>
#include <ordo/job_options.h>

namespace ordo {

class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads = detail::processor_count(), const Tuning& tuning = {})
      : scheduler_(threads, tuning) {
    if (threads == 0) throw std::invalid_argument("ordo::ThreadPool: the pool needs at least one thread");
  }

  // An exception that wait_all() would have thrown is dropped.
  ~ThreadPool() { queue_.close(); }

  unsigned thread_count() const noexcept { return scheduler_.worker_count(); }

  // Throws std::runtime_error once stop() or the destructor has begun. Otherwise the task will run, and be destroyed.
  template <class Task>
    requires std::invocable<std::decay_t<Task>&>
  void enqueue(Task&& task) {
    using Callable = std::decay_t<Task>;
    if constexpr (detail::Job::fits<Callable>) {
      if (!queue_.push(scheduler_, detail::Job(std::in_place, std::forward<Task>(task)))) {
        throw std::runtime_error("ordo::ThreadPool: cannot enqueue on a stopped pool");
      }
    } else {
      auto box = std::make_unique<Callable>(std::forward<Task>(task));
      enqueue([owned = box.get()] { static_cast<void>(std::invoke(*std::unique_ptr<Callable>(owned))); });
      static_cast<void>(box.release());
    }
  }

  // Returns when no task is queued or running. Throws the first exception that a task threw since the last call.
  void wait_all() {
    scheduler_.wait(queue_);
    queue_.error.rethrow();
  }

  // Refuses further tasks, and does wait_all().
  void stop() {
    scheduler_.refuse_inside_job();
    queue_.close();
    wait_all();
  }

 private:
  detail::TaskQueue queue_;
  detail::Scheduler scheduler_;  // Destroyed first, which finishes the queue.
};

}  // namespace ordo
