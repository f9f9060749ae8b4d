// Threads that run tasks one by one, starting them in the order in which they were enqueued.
//
// Any thread may enqueue, a task included. What it did before is visible to the task, and what the tasks did is visible
// once wait_all(), stop() or the destructor has returned; a task may call none of those three. Tasks run only on the
// pool's threads, which sleep when there are none. The destructor finishes the queue.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <ordo/detail/first_error.h>
#include <ordo/detail/scheduler.h>
#include <ordo/detail/work.h>
#include <ordo/job_options.h>

namespace ordo {

class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads = detail::processor_count(), const Tuning& tuning = {})
      : scheduler_(threads, tuning) {
    if (threads == 0) throw std::invalid_argument("ordo::ThreadPool: the pool needs at least one thread");
  }

  unsigned thread_count() const noexcept { return scheduler_.worker_count(); }

  // Throws std::runtime_error once stop() or the destructor has begun. Otherwise the task will run, and be destroyed.
  template <class Callable>
    requires std::invocable<std::decay_t<Callable>&>
  void enqueue(Callable&& callable) {
    std::unique_ptr<Task> task = std::make_unique<TaskOf<std::decay_t<Callable>>>(std::forward<Callable>(callable));
    if (!scheduler_.feed(queue_, [&] { queue_.push(task.release()); })) {
      throw std::runtime_error("ordo::ThreadPool: cannot enqueue on a stopped pool");
    }
  }

  // Returns when no task is queued or running. Throws the first exception that a task threw since the last call.
  void wait_all() {
    scheduler_.wait(queue_);
    queue_.error.rethrow();
  }

  // Refuses further tasks, and does wait_all().
  void stop() {
    scheduler_.close();
    wait_all();
  }

 private:
  struct Task {
    virtual ~Task() = default;
    virtual void run() = 0;
    Task* next = nullptr;
  };

  template <class Callable>
  struct TaskOf final : Task {
    template <class Source>
    explicit TaskOf(Source&& source) : callable(std::forward<Source>(source)) {}
    void run() override { static_cast<void>(std::invoke(callable)); }
    Callable callable;
  };

  // A task leaves the queue and becomes a visit in one step under the scheduler's lock, so no wait can miss it.
  class Queue final : public detail::Work {
   public:
    Queue() noexcept { audience = detail::Audience::workers; }

    void push(Task* task) noexcept {
      (size_++ == 0 ? first_ : last_->next) = task;
      last_ = task;
    }

    detail::FirstError error;

   private:
    std::size_t openings() const noexcept override { return size_; }

    void enter(detail::Visit& visit) noexcept override {
      visit.part = std::exchange(first_, first_->next);
      --size_;
    }

    void serve(detail::Visit& visit) noexcept override {
      const std::unique_ptr<Task> task(static_cast<Task*>(visit.part));
      try {
        task->run();
      } catch (...) {
        error.keep_current();
      }
    }

    bool leave(const detail::Visit&) noexcept override { return size_ == 0 && visitors == 0; }

    Task* first_ = nullptr;
    Task* last_ = nullptr;
    std::size_t size_ = 0;
  };

  Queue queue_;
  detail::Scheduler scheduler_;  // Destroyed first, which finishes the queue.
};

}  // namespace ordo
