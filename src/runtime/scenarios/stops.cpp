// Waits that a stop token or a timeout can end, and waits with other locks than a mutex.
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "scenario.h"

using namespace std::chrono_literals;
using std::atomic;
using std::jthread;

SCENARIO(stop_token_ends_a_wait, verified, none) {
  std::mutex mutex;
  std::condition_variable_any changed;
  const jthread worker([&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    assert(!changed.wait(lock, stop, [] { return false; }));
  });
}

SCENARIO(stop_tokens_end_a_pool, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable_any changed;
  int queued = 0, done = 0;
  const auto work = [&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (bug        ? changed.wait(lock, [&] { return queued > 0 || stop.stop_requested(); }),
           queued > 0 : changed.wait(lock, stop, [&] { return queued > 0; })) {
      --queued, ++done;
    }
  };
  {
    jthread first(work), second(work);
    const std::scoped_lock lock(mutex);
    ++queued;
    changed.notify_one();
    first.request_stop();
  }
  assert(done == 1);
}

SCENARIO(any_lock_can_wait, verified, deadlock) {
  std::shared_mutex mutex;
  std::condition_variable_any changed;
  bool ready = false;
  const auto read = [&] {
    std::shared_lock lock(mutex);
    changed.wait(lock, [&] { return ready; });
  };
  const jthread first(read), second(read);
  const std::scoped_lock lock(mutex);
  ready = true;
  bug ? changed.notify_one() : changed.notify_all();
}

SCENARIO(stoppable_sleep_ends_either_way, verified, assertion) {
  std::mutex mutex;
  std::condition_variable_any never;
  const jthread worker([&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    assert(!never.wait_for(lock, stop, 1h, [] { return false; }));
    assert(stop.stop_requested() || !bug);
  });
}

SCENARIO(workers_poll_with_timed_waits, verified, assertion) {
  std::mutex mutex;
  std::condition_variable changed;
  atomic<bool> stop{false};
  int queued = 0, done = 0;
  const auto work = [&] {
    for (;;) {
      std::unique_lock lock(mutex);
      if (changed.wait_for(lock, 10ms, [&] { return queued > 0; })) {
        --queued, ++done;
      } else if (stop || bug) {
        return;
      }
    }
  };
  {
    const jthread first(work), second(work);
    for (int i = 0; i < 2; ++i, changed.notify_one()) {
      const std::scoped_lock lock(mutex);
      ++queued;
    }
    stop = true;
  }
  assert(done == 2);
}

SCENARIO(timed_waits_follow_each_other, verified, livelock) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  const jthread setter([&] {
    const std::scoped_lock lock(mutex);
    ready = !bug;
  });
  std::unique_lock lock(mutex);
  while (!changed.wait_for(lock, 1s, [&] { return ready; })) {
  }
}

SCENARIO(second_timed_wait_lets_others_in, verified, assertion) {
  std::mutex mutex;
  std::condition_variable changed;
  int stage = 0;
  const jthread setter([&] {
    const std::scoped_lock lock(mutex);
    stage = 1;
  });
  std::unique_lock lock(mutex);
  changed.wait_for(lock, 1s, [] { return false; });
  const int before = stage;
  changed.wait_for(lock, 1s, [] { return false; });
  assert(stage == before || !bug);
}

SCENARIO(timed_attempts_are_repeated, verified, livelock) {
  std::binary_semaphore permit(0);
  std::timed_mutex mutex;
  mutex.lock();
  const jthread taker([&] {
    while (!permit.try_acquire_for(1ms)) {
    }
    while (!mutex.try_lock_for(1ms)) {
    }
    mutex.unlock();
  });
  if (!bug) permit.release();
  mutex.unlock();
}

SCENARIO(timed_wait_may_succeed_late, verified, assertion) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  const jthread setter([&] {
    const std::scoped_lock lock(mutex);
    ready = true;
    changed.notify_one();
  });
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex);
  if (changed.wait_for(lock, 1s, [&] { return ready; })) assert(std::chrono::steady_clock::now() < start + 1s || !bug);
}

// The timed waiter may take the only notification and still give up, if the time passes before it has the lock again.
SCENARIO(timed_waiter_with_a_loop_in_its_lock, verified, deadlock) {
  struct Lock {
    void lock() {
      while (pthread_mutex_lock(&mutex) != 0) {
      }
    }
    void unlock() { pthread_mutex_unlock(&mutex); }
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  } lock;
  std::condition_variable_any changed;
  bool ready = false;
  const jthread patient([&] {
    const std::scoped_lock guard(lock);
    changed.wait(lock, [&] { return ready; });
  });
  const jthread hasty([&] {
    const std::scoped_lock guard(lock);
    if (!ready && changed.wait_for(lock, 1s) == std::cv_status::no_timeout) changed.notify_all();
  });
  const std::scoped_lock guard(lock);
  ready = true;
  bug ? changed.notify_one() : changed.notify_all();
}
