// Loops that are waits, loops that only look like waits, and loops without end.
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "scenario.h"

using namespace std::chrono_literals;
using std::atomic;
using std::jthread;
using enum std::memory_order;

namespace {

struct Backoff {
  void pause() {
    if (delay > 64) std::this_thread::sleep_for(std::chrono::microseconds(delay));
    for (unsigned i = 0; i < std::min(delay, 64U); ++i) std::this_thread::yield();
    delay *= 3;
  }
  unsigned delay = 1;
};

struct SpinLock {
  void lock() {
    while (held.exchange(true, acquire)) {
      while (held.load(relaxed)) {
      }
    }
  }
  void unlock() { held.store(false, release); }
  atomic<bool> held{false};
};

template <class Lock>
void poll_under(bool bug) {
  Lock lock;
  bool done = false;
  jthread setter([&] {
    const std::scoped_lock guard(lock);
    done = !bug;
  });
  for (;;) {
    const std::scoped_lock guard(lock);
    if (done) break;
  }
}

void spin_while_set(auto round) {
  atomic<bool> set{true};
  const jthread clearer([&] { set = false; });
  while (set) round();
}

struct Node {
  atomic<Node*> next{nullptr};
  Node* plain_next = nullptr;
};

}  // namespace

SCENARIO(back_off_object, verified, livelock) {
  atomic<bool> ready{false};
  jthread setter([&] { ready.store(!bug, release); });
  for (Backoff backoff; !ready.load(acquire);) backoff.pause();
}

SCENARIO(gives_up_after_many_tries, verified, assertion) {
  atomic<bool> ready{false};
  jthread setter([&] { ready = true; });
  int tries = 0;
  while (tries < 200 && !ready) ++tries;
  assert(!bug || tries < 200);
}

SCENARIO(gives_up_by_a_counter_in_memory, verified, assertion) {
  static int tries[2];
  atomic<int> ready{0};
  jthread setter([&] { ready = 1; });
  while (!ready && ++tries[bug] < 20) {
  }
  assert(tries[1] < 20);
}

SCENARIO(gives_up_at_a_deadline, verified, assertion) {
  atomic<bool> ready{false};
  jthread setter([&] { ready = true; });
  const auto deadline = std::chrono::steady_clock::now() + 5min;
  while (!ready) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    assert(!bug);
    break;
  }
}

SCENARIO(gives_up_after_spurious_failures, verified, assertion) {
  atomic<int> value{0};
  bool won = false;
  for (int expected = 0, i = 0; !won && (i < 3 || !bug); i = std::min(i + 1, 3))
    won = value.compare_exchange_weak(expected, 1);
  assert(won);
}

SCENARIO(visits_victims_in_turn, verified, livelock) {
  atomic<int> work[3] = {};
  jthread producer([&] { work[2] = !bug; });
  for (int victim = 0; work[victim].load() == 0;) victim = (victim + 1) % 3;
}

SCENARIO(misses_a_value_that_passes, verified, livelock) {
  atomic<int> phase{0};
  jthread writer([&] {
    phase = 1;
    if (bug) phase = 2;
  });
  while (phase != 1) {
  }
}

SCENARIO(polls_under_a_mutex, verified, livelock) { poll_under<std::mutex>(bug); }
SCENARIO(polls_under_a_spin_lock, verified, livelock) { poll_under<SpinLock>(bug); }

SCENARIO(polls_while_it_holds_the_mutex, verified, livelock) {
  std::mutex mutex;
  atomic<bool> done{false};
  std::unique_lock lock(mutex);
  jthread setter([&] {
    const std::scoped_lock guard(mutex);
    done = !bug;
  });
  while (!done) {
    lock.unlock();
    lock.lock();
  }
  lock.unlock();
}

SCENARIO(polls_with_a_timed_wait, verified, livelock) {
  std::mutex mutex;
  std::condition_variable never_notified;
  bool done = false;
  jthread setter([&] {
    const std::scoped_lock guard(mutex);
    done = !bug;
  });
  std::unique_lock lock(mutex);
  while (!done) never_notified.wait_for(lock, 10ms);
}

SCENARIO(try_lock_sees_a_polling_round, verified, assertion) {
  std::mutex mutex;
  atomic<bool> stop{false};
  jthread poller([&] {
    while (!stop) const std::scoped_lock guard(mutex);
  });
  const bool free = mutex.try_lock();
  if (free) mutex.unlock();
  stop = true;
  assert(free || !bug);
}

SCENARIO(sees_three_rounds_of_a_blinking_flag, verified, assertion) {
  atomic<int> light{0};
  atomic<bool> stop{false};
  jthread blinker([&] {
    while (!stop) {
      light = 1;
      light = 0;
    }
  });
  const bool blinked = light == 1 && light == 0 && light == 1 && light == 0 && light == 1;
  stop = true;
  assert(!blinked || !bug);
}

SCENARIO(one_round_sees_four_of_another_loop, verified, assertion) {
  atomic<int> light{0}, looking{0};
  atomic<bool> stop{false};
  jthread blinker([&] {
    while (!stop) ++light, --light;
  });
  jthread watcher([&] {
    while (!stop) {
      ++looking;
      const bool blinked = light == 1 && light == 0 && light == 1;
      assert(!(blinked && bug && light == 0 && light == 1 && light == 0 && light == 1));
      --looking;
    }
  });
  stop = true;
}

SCENARIO(sees_a_store_that_the_last_round_overwrites, verified, assertion) {
  atomic<int> source{1}, copy{0};
  jthread copier([&] {
    int seen = 0;
    do {
      copy = seen = source;
    } while (source != seen);
  });
  source = 2;
  const int first = copy;
  copier.join();
  assert(!bug || first != 1 || copy != 2);
}

SCENARIO(reader_backs_out_of_a_counted_lock, verified, data_race) {
  constexpr int writing = 100;
  atomic<int> state{0};
  int data = 0;
  jthread writer([&] {
    for (int idle = 0; !state.compare_exchange_weak(idle, writing, acquire);) idle = 0;
    data = 1;
    state.fetch_sub(writing, bug ? relaxed : release);
  });
  while (state.fetch_add(1, acquire) >= writing) state.fetch_sub(1, relaxed);
  assert(data <= 1);
  state.fetch_sub(1, release);
}

SCENARIO(two_threads_turn_each_other_away, verified, livelock) {
  std::mutex first, second;
  const auto both = [bug](std::mutex& one, std::mutex& other) {
    if (!bug) std::lock(one, other);
    while (bug) {
      one.lock();
      if (other.try_lock()) break;
      one.unlock();
    }
    one.unlock();
    other.unlock();
  };
  jthread rival([&] { both(first, second); });
  both(second, first);
}

SCENARIO(retries_a_compare_exchange, verified, none) {
  atomic<int> total{0};
  const auto add = [&] {
    int old = total.load(relaxed);
    while (!total.compare_exchange_weak(old, old + 1, relaxed)) {
    }
  };
  {
    jthread a(add), b(add), c(add);
  }
  assert(total == 3);
}

SCENARIO(sees_a_store_before_a_spurious_failure, verified, assertion) {
  atomic<int> mark{0}, count{0};
  jthread marker([&] {
    for (int seen = 0;;) {
      mark = 1;
      if (bug ? count.compare_exchange_weak(seen, 1) : count.compare_exchange_strong(seen, 1)) break;
    }
  });
  const bool cleared = mark.exchange(0) == 1;
  marker.join();
  assert(!cleared || mark == 0);
}

SCENARIO(counts_its_retries, verified, assertion) {
  atomic<int> total{0};
  const auto add = [&] {
    int old = total.load(relaxed), retries = 0;
    while (!total.compare_exchange_strong(old, old + 1, relaxed)) ++retries;
    assert(retries < 3 - bug);
  };
  jthread a(add), b(add), c(add);
}

SCENARIO(remembers_the_first_value_it_loaded, verified, assertion) {
  atomic<int> total{0};
  const auto add = [&] {
    int old = total.load(relaxed);
    const int first = old;
    while (!total.compare_exchange_strong(old, old + 1, relaxed)) {
    }
    assert(first == old || !bug);
  };
  jthread a(add), b(add);
}

SCENARIO(builds_a_temporary_in_each_round, verified, livelock) {
  atomic<bool> room{false};
  const auto try_push = [&](const std::string& item) { return room && !item.empty(); };
  jthread consumer([&] { room = !bug; });
  while (!try_push(std::string(40, 'x'))) {
  }
}

SCENARIO(failed_compare_exchange_must_acquire, verified, data_race) {
  int data[2] = {};
  atomic<int> index{0};
  jthread writer([&] {
    data[1] = 1;
    index.store(1, release);
  });
  int seen = index.load(acquire);
  while (!index.compare_exchange_weak(seen, seen, relaxed, bug ? relaxed : acquire)) {
  }
  assert(data[seen] == seen);
}

SCENARIO(pushes_on_a_stack, verified, none) {
  Node nodes[3];
  atomic<Node*> top{nullptr};
  const auto push = [&](Node* node) {
    Node* old = top.load(relaxed);
    do {
      node->plain_next = old;
    } while (!top.compare_exchange_weak(old, node, release, relaxed));
  };
  {
    jthread a(push, nodes), b(push, nodes + 1), c(push, nodes + 2);
  }
  assert(top.load()->plain_next->plain_next->plain_next == nullptr);
}

SCENARIO(spins_on_a_plain_flag, data_race, livelock) {
  static bool ready;
  jthread setter([bug] {
    if (!bug) ready = true;
  });
  while (!ready) {
  }
}

SCENARIO(counts_without_end, incomplete, assertion) {
  atomic<bool> stop{false};
  atomic<long> count{0};
  jthread counter([&] {
    while (!stop) ++count;
  });
  stop = true;
  counter.join();
  assert(!bug || count != 3);
}

SCENARIO(counts_its_rounds_without_end, incomplete, data_race) {
  static long rounds = 0;
  atomic<bool> ready{false};
  int data = 0;
  const jthread writer([&] { data = 1, ready.store(true, bug ? relaxed : release); });
  while (!ready.load(acquire)) ++rounds;
  assert(data == 1);
}

SCENARIO(retries_after_an_exception, verified, livelock) {
  atomic<bool> ready{false};
  const jthread setter([&] { ready = !bug; });
  for (;;) {
    try {
      if (!ready) throw std::bad_optional_access();
      return;
    } catch (const std::exception&) {
      std::this_thread::yield();
    }
  }
}

// These keep their state where no plain access of the program's shows it.
SCENARIO(counts_in_errno, verified, assertion) {
  errno = 0;
  spin_while_set([] { errno = std::min(errno + 1, 4); });
  assert(errno < 4 || !bug);
}

SCENARIO(counts_in_a_standard_stream, verified, assertion) {
  spin_while_set([] { std::cout.precision(std::min<long>(std::cout.precision() + 1, 10)); });
  assert(std::cout.precision() < 10 || !bug);
}

SCENARIO(counts_in_exit_handlers, incomplete, assertion) {
  static int left = bug ? 3 : 1000000;
  spin_while_set([] { std::atexit([] { --left, assert(left > 0); }); });
}

SCENARIO(counts_in_a_recursive_mutex, incomplete, deadlock) {
  std::recursive_mutex mutex;
  mutex.lock();
  spin_while_set([&] { mutex.lock(); });
  mutex.unlock();
  if (bug) jthread([&] { const std::scoped_lock lock(mutex); });
}
