// The standard library's ways to wait, and the wake-ups that get lost.
#include <ordo/model.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "scenario.h"

using namespace std::chrono_literals;
using std::atomic;
using std::jthread;
using enum std::memory_order;

SCENARIO(notify_one_wakes_the_wrong_waiter, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable changed;
  int turn = 0;
  const auto take_turn = [&](int mine) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return turn == mine; });
    ++turn;
    bug ? changed.notify_one() : changed.notify_all();
  };
  jthread second(take_turn, 1), third(take_turn, 2);
  take_turn(0);
}

SCENARIO(one_notification_for_two_waiters, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable opened;
  bool open = false;
  const auto pass = [&] {
    std::unique_lock lock(mutex);
    while (!open) opened.wait(lock);
  };
  jthread a(pass), b(pass);
  {
    const std::scoped_lock lock(mutex);
    open = true;
  }
  opened.notify_one();
  if (!bug) opened.notify_one();
}

SCENARIO(counts_its_sleepers, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable opened;
  atomic<bool> open{false};
  int sleepers = 0;
  jthread waiter([&] {
    std::unique_lock lock(mutex);
    while (!open) {
      ++sleepers;
      opened.wait(lock);
      --sleepers;
    }
  });
  if (!bug) open = true;
  {
    const std::scoped_lock lock(mutex);
    if (sleepers > 0) opened.notify_one();
  }
  open = true;
}

SCENARIO(sleeps_again_and_misses_the_second_change, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable changed;
  int step = 0;
  std::unique_lock lock(mutex);
  jthread setter([&] {
    for (int next = 1; next <= 2; ++next) {
      const std::scoped_lock guard(mutex);
      step = next;
      if (next == 1 || !bug) changed.notify_all();
    }
  });
  changed.wait(lock, [&] { return step == 2; });
  lock.unlock();
}

SCENARIO(keeps_what_it_saw_across_a_wait, verified, assertion) {
  std::mutex mutex;
  std::condition_variable changed;
  int step = 0;
  std::unique_lock lock(mutex);
  jthread setter([&] {
    for (int next = 1; next <= 3; ++next) {
      const std::scoped_lock guard(mutex);
      step = next;
      changed.notify_all();
    }
  });
  while (step != 3) {
    const int before = step;
    changed.wait(lock);
    assert(!bug || before != 1 || step != 3);
  }
  lock.unlock();
}

SCENARIO(consumer_only_comes_to_wait, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable filled;
  int items = 0;
  jthread consumer([&] {
    for (int i = 0; i < 3; ++i) {
      std::unique_lock lock(mutex);
      filled.wait(lock, [&] { return items > 0; });
      --items;
    }
  });
  for (int i = 0; i < 3; ++i) {
    const std::scoped_lock lock(mutex);
    ++items;
    if (i < 2 || !bug) filled.notify_one();
  }
}

SCENARIO(reads_before_it_waits, verified, assertion) {
  std::mutex mutex;
  std::condition_variable changed;
  int step = 0;
  jthread setter([&] {
    const std::scoped_lock lock(mutex);
    step = 1;
    changed.notify_one();
  });
  std::unique_lock lock(mutex);
  const int before = step;
  changed.wait(lock, [&] { return step == 1; });
  assert(before == 1 || !bug);
  lock.unlock();
}

SCENARIO(wait_without_a_predicate, verified, assertion) {
  std::mutex mutex;
  std::condition_variable_any changed;
  bool ready = false;
  std::unique_lock lock(mutex);
  jthread setter([&] {
    const std::scoped_lock guard(mutex);
    ready = true;
    changed.notify_all();
  });
  do changed.wait(lock);
  while (!bug && !ready);
  assert(ready);
  lock.unlock();
}

SCENARIO(timed_wait_may_time_out, verified, assertion) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  jthread setter([&] {
    const std::scoped_lock guard(mutex);
    ready = true;
    changed.notify_all();
  });
  std::unique_lock lock(mutex);
  const auto start = std::chrono::steady_clock::now();
  const bool in_time = changed.wait_for(lock, 1h, [&] { return ready; });
  assert(in_time || (!bug && std::chrono::steady_clock::now() - start >= 1h));
}

SCENARIO(waiter_takes_a_notification_and_times_out, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable opened;
  bool open = false;
  jthread patient([&] {
    std::unique_lock lock(mutex);
    opened.wait(lock, [&] { return open; });
  });
  jthread hasty([&] {
    std::unique_lock lock(mutex);
    const bool timed_out = opened.wait_for(lock, 1s) == std::cv_status::timeout;
    if (!timed_out || !bug) opened.notify_one();
  });
  const std::scoped_lock lock(mutex);
  open = true;
  opened.notify_one();
}

SCENARIO(try_lock_sees_each_visit_of_a_waiter, verified, assertion) {
  std::mutex mutex;
  std::condition_variable opened;
  bool open = false;
  int refusals = 0;
  jthread waiter([&] {
    std::unique_lock lock(mutex);
    opened.wait(lock, [&] { return open; });
  });
  for (int i = 0; i < 2; ++i) {
    if (!mutex.try_lock()) ++refusals, mutex.lock();
    open = i == 1;
    mutex.unlock();
  }
  opened.notify_one();
  assert(refusals < 2 || !bug);
}

SCENARIO(atomic_wait_needs_its_notification, verified, deadlock) {
  atomic<int> flag{0};
  jthread setter([&] {
    if (bug) flag.notify_all();
    flag.store(1, relaxed);
    if (!bug) flag.notify_all();
  });
  flag.wait(0, relaxed);
}

SCENARIO(atomic_wait_orders_only_as_asked, verified, data_race) {
  std::atomic_flag flag;
  int data = 0;
  jthread setter([&] {
    data = 1;
    flag.test_and_set(release);
    flag.notify_one();
  });
  flag.wait(false, bug ? relaxed : acquire);
  assert(data == 1);
}

SCENARIO(atomic_notify_one_leaves_a_waiter, verified, deadlock) {
  atomic<int> flag{0};
  const auto wait = [&] { flag.wait(0); };
  jthread a(wait), b(wait);
  flag = 1;
  bug ? flag.notify_one() : flag.notify_all();
}

SCENARIO(latch_that_nobody_opens, verified, deadlock) {
  std::latch arrived(2 + bug);
  jthread other([&] { arrived.count_down(); });
  arrived.arrive_and_wait();
}

SCENARIO(barrier_separates_phases, verified, data_race) {
  int cells[2] = {}, phases = 0;
  std::barrier barrier(2, [&]() noexcept { ++phases; });
  const auto work = [&](int me) {
    cells[me] = 1;
    barrier.arrive_and_wait();
    assert(cells[1 - me] >= 1 && phases == 1);
    if (!bug) barrier.arrive_and_wait();
    cells[me] = 2;
  };
  jthread other(work, 0);
  work(1);
}

SCENARIO(semaphore_admits_too_many, verified, data_race) {
  std::counting_semaphore<2> permits(1 + bug);
  int data = 0;
  const auto work = [&] {
    if (!permits.try_acquire_for(1s)) permits.acquire();
    ++data;
    permits.release();
  };
  jthread a(work), b(work);
}

SCENARIO(writes_under_a_shared_lock, verified, data_race) {
  std::shared_timed_mutex mutex;
  int data = 0;
  const auto read = [&] {
    const std::shared_lock lock(mutex);
    if (data == 0 && bug) data = 2;
  };
  jthread a(read), b(read);
  if (const std::unique_lock lock(mutex, 1s); lock) data = 1;
}

SCENARIO(relocks_a_mutex, verified, deadlock) {
  std::recursive_timed_mutex recursive;
  std::mutex plain;
  const std::scoped_lock outer(recursive, plain);
  const std::scoped_lock inner(recursive);
  if (bug) plain.lock();
}

SCENARIO(future_carries_an_exception, verified, crash) {
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  jthread worker([&] {
    try {
      throw std::out_of_range("a message that is too long to be stored in place");
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
  });
  try {
    future.get();
  } catch (const std::logic_error& error) {
    assert(strlen(error.what()) > 20);
    if (bug) throw;
  }
}

SCENARIO(future_may_not_be_ready, verified, assertion) {
  std::future<int> answer = std::async(std::launch::async, [] { return 42; });
  const bool ready = answer.wait_for(1s) == std::future_status::ready;
  assert((ready || !bug) && answer.get() == 42);
}

SCENARIO(call_once_runs_again_after_a_throw, verified, none) {
  std::once_flag once;
  int calls = 0;
  const auto call = [&] {
    try {
      std::call_once(once, [&] {
        if (++calls == 1) throw 1;
      });
    } catch (int) {
      return;
    }
    assert(calls == 2);
  };
  jthread a(call), b(call), c(call);
}

SCENARIO(detached_thread_outlives_its_data, verified, use_after_free) {
  static std::binary_semaphore done(0), never(0);
  int local = 0;
  std::thread([&local] {
    local = 1;
    done.release();
    never.acquire();
  }).detach();
  if (!bug) done.acquire();
  if (bug) std::this_thread::sleep_for(1h);
  assert(local == 1 || bug);
}

SCENARIO(chooses_and_assumes, verified, assertion) {
  const int choice = ordo_choose(4);
  ordo_assume(bug || choice != 3);
  assert(choice < 3);
}

SCENARIO(assumes_the_impossible, verified, none) { ordo_assume(!bug); }
