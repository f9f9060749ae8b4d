// fails: assertion
// The pool's worker takes a task, drops the queue's lock, and only then counts the task as active. In between the
// queue is empty and nothing is active, so waiting for all tasks returns before this one has run.
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <thread>

int main() {
  std::mutex mutex;
  std::condition_variable finished;
  int queued = 1;
  std::atomic<int> active{0};
  std::atomic<bool> task_ran{false};
  const std::jthread worker([&] {
    std::unique_lock lock(mutex);
    --queued;
    lock.unlock();
    ++active;
    task_ran = true;
    lock.lock();
    --active;
    finished.notify_all();
  });
  std::unique_lock lock(mutex);
  finished.wait(lock, [&] { return queued == 0 && active == 0; });
  assert(task_ran);
}
