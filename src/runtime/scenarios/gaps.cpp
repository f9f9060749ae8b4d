// Races of an access that only a futile round of a loop makes. The search leaves such rounds out; see ../gaps.h.
#include <ordo/model.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "scenario.h"

using namespace std::chrono_literals;
using std::atomic;
using std::jthread;
using enum std::memory_order;

namespace {

// `waits` goes on until `ends` has run, and says so. Only then does `follows` run, with the bug unordered after it.
void hand_back(bool bug, auto waits, auto ends, auto follows) {
  atomic<bool> left{false};
  const jthread waiter([&] {
    waits();
    left.store(true, bug ? relaxed : release);
  });
  const jthread ender(ends);
  while (!left.load(acquire)) {
  }
  follows();
}

struct Monitor {
  void set_ready() {
    const std::scoped_lock lock(mutex);
    ready = true;
    condition.notify_all();
  }
  bool may_go() const { return ready || data > 1; }

  std::mutex mutex;
  std::condition_variable condition;
  bool ready = false;
  int data = 0;
};

}  // namespace

SCENARIO(written_while_another_spins, verified, data_race) {
  atomic<int> stop{0}, other{0};
  int data = 1;
  const jthread spinner([&] {
    while (other.load() + stop.load() == 0) assert(data > 0);
  });
  const jthread stopper([&] {
    if (bug) data = 2;
    stop = 1;
  });
}

SCENARIO(written_while_another_polls, verified, data_race) {
  Monitor shared;
  const jthread poller([&] {
    for (;;) {
      const std::scoped_lock lock(shared.mutex);
      if (shared.may_go()) return;
    }
  });
  const jthread setter([&] {
    if (bug) shared.data = 1;
    shared.set_ready();
  });
}

SCENARIO(read_between_two_polls, verified, data_race) {
  Monitor shared;
  const jthread poller([&] {
    for (std::unique_lock lock(shared.mutex); !shared.ready; lock.lock()) {
      if (bug) lock.unlock();
      assert(shared.data < 2);
      if (!bug) lock.unlock();
    }
  });
  const jthread setter([&] {
    const std::scoped_lock lock(shared.mutex);
    shared.ready = true;
    shared.data = 1;
  });
}

SCENARIO(written_under_a_shared_lock, verified, data_race) {
  std::shared_mutex mutex;
  bool ready = false;
  int data = 0;
  const jthread poller([&] {
    for (;;) {
      const std::shared_lock lock(mutex);
      if (ready || data > 1) return;
    }
  });
  const jthread setter([&] {
    if (const std::shared_lock lock(mutex); bug) data = 1;
    const std::scoped_lock lock(mutex);
    ready = true;
  });
}

SCENARIO(written_after_a_spin, verified, data_race) {
  atomic<int> stop{0}, other{0};
  std::vector<char> data(4096);
  const auto spin = [&] {
    while (stop.load(relaxed) == 0) assert(data[2000] + other.load(relaxed) == 0);
  };
  hand_back(bug, spin, [&] { stop.store(1, relaxed); }, [&] { memset(data.data(), 0, data.size()); });
}

SCENARIO(freed_after_a_spin, verified, data_race) {
  atomic<int> stop{0};
  const auto* other = new atomic<int>(0);
  const auto spin = [&] {
    while (stop.load(relaxed) == 0) other->load(relaxed);
  };
  hand_back(bug, spin, [&] { stop.store(1, relaxed); }, [&] { delete other; });
}

SCENARIO(written_after_a_retry, verified, data_race) {
  int first = 0, second = 0;
  atomic<int*> top{&first};
  const auto take = [&] {
    for (int* old = top.load(relaxed); *old == 0 && !top.compare_exchange_strong(old, nullptr, relaxed);) {
    }
  };
  hand_back(bug, take, [&] { ordo_assume(top.exchange(&second, relaxed) == &first); }, [&] { first = 1; });
}

SCENARIO(written_after_a_wait, verified, data_race) {
  Monitor shared;
  const auto wait = [&] {
    std::unique_lock lock(shared.mutex);
    shared.condition.wait(lock, [&] { return shared.may_go(); });
  };
  hand_back(bug, wait, [&] { shared.set_ready(); }, [&] { shared.data = 1; });
}

SCENARIO(written_after_a_timed_wait, verified, data_race) {
  Monitor shared;
  const auto wait = [&] {
    std::unique_lock lock(shared.mutex);
    ordo_assume(shared.condition.wait_for(lock, 1s, [&] { return shared.may_go(); }));
  };
  hand_back(bug, wait, [&] { shared.set_ready(); }, [&] { shared.data = 1; });
}

// Only a look after the first finds the stage at which `data` is read.
SCENARIO(written_after_a_second_look, verified, data_race) {
  Monitor shared;
  int stage = 0;
  const auto wait = [&] {
    std::unique_lock lock(shared.mutex);
    if (stage == 0) shared.condition.wait(lock, [&] { return stage == 1 ? shared.data > 1 : stage == 2; });
  };
  const auto advance = [&] {
    for (int i = 0; i < 2; ++i) {
      const std::scoped_lock lock(shared.mutex);
      ++stage;
      shared.condition.notify_all();
    }
  };
  hand_back(bug, wait, advance, [&] { shared.data = 1; });
}

// Twins take the mutex in one order only, and either may be the one that has to wait.
SCENARIO(written_after_twins_wait, verified, data_race) {
  static Monitor shared;
  static atomic<int> left{0};
  static std::memory_order order = bug ? relaxed : release;
  const auto wait = [] {
    std::unique_lock lock(shared.mutex);
    shared.condition.wait(lock, [] { return shared.may_go(); });
    lock.unlock();
    left.fetch_add(1, order);
  };
  std::thread first(wait), second(wait);
  const jthread setter([] { shared.set_ready(); });
  while (left.load(acquire) != 2) {
  }
  shared.data = 1;
  first.join();
  second.join();
}

// More gaps lie between the round and the write than have names of their own.
SCENARIO(written_after_many_loops, verified, data_race) {
  atomic<int> stop{0}, other{0};
  int data = 0;
  const auto spin = [&] {
    while (stop.load(relaxed) == 0) assert(data + other.load(relaxed) == 0);
    for (int i = 0; i < 20; ++i) {
      while (other.load(relaxed) != 0) {
      }
    }
  };
  hand_back(bug, spin, [&] { stop.store(1, relaxed); }, [&] { data = 1; });
}

// The write follows the notifier, and not the waiter.
SCENARIO(written_after_a_notification, verified, data_race) {
  Monitor shared;
  const jthread waiter([&] {
    std::unique_lock lock(shared.mutex);
    shared.condition.wait(lock, [&] { return shared.may_go(); });
  });
  hand_back(bug, [&] { shared.set_ready(); }, [] {}, [&] { shared.data = 1; });
}

SCENARIO(written_after_a_wait_that_did_not_time_out, verified, data_race) {
  Monitor shared;
  bool gave_up = false;
  const jthread waiter([&] {
    std::unique_lock lock(shared.mutex);
    gave_up = !shared.condition.wait_for(lock, 1s, [&] { return shared.may_go(); });
  });
  const auto set_in_time = [&] {
    const std::scoped_lock lock(shared.mutex);
    ordo_assume(!gave_up);
    shared.ready = true;
  };
  hand_back(bug, set_in_time, [] {}, [&] { shared.data = 1; });
}

// Relaxed reference counts put many accesses near gaps. None of them may be taken for a conflict.
SCENARIO(pool_with_futures_keeps_no_round, verified, none) {
  Monitor shared;
  std::vector<std::shared_ptr<std::packaged_task<void()>>> tasks;
  const auto work = [&] {
    for (;;) {
      std::unique_lock lock(shared.mutex);
      shared.condition.wait(lock, [&] { return shared.ready || !tasks.empty(); });
      if (tasks.empty()) return;
      const auto task = std::move(tasks.back());
      tasks.pop_back();
      lock.unlock();
      (*task)();
    }
  };
  const jthread first(work), second(work), third(work);
  std::future<void> results[2];
  for (std::future<void>& result : results) {
    const auto task = std::make_shared<std::packaged_task<void()>>([] {});
    result = task->get_future();
    const std::scoped_lock lock(shared.mutex);
    tasks.push_back(task);
    shared.condition.notify_one();
  }
  for (std::future<void>& result : results) result.get();
  shared.set_ready();
}
