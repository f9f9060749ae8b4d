// Threads that look alike, and the ways in which they may still differ. Each bug needs the later twin to go first.
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "scenario.h"

using std::atomic;
using std::jthread;

SCENARIO(twins_take_a_mutex, verified, data_race) {
  std::mutex mutex;
  int count = 0;
  const auto add = [&] {
    std::unique_lock lock(mutex);
    if (bug && count == 2) lock.unlock();
    ++count;
  };
  std::vector<jthread> threads;
  for (int i = 0; i < 5; ++i) threads.emplace_back(add);
}

SCENARIO(twins_draw_tickets, verified, none) {
  atomic<int> next{0};
  int taken[4] = {};
  const auto draw = [&] { ++taken[next++]; };
  {
    jthread a(draw), b(draw), c(draw), d(draw);
  }
  assert(taken[3] == 1);
}

SCENARIO(parent_writes_between_the_spawns, verified, data_race) {
  atomic<int> next{0};
  int late = 0;
  const auto draw = [&] { assert(next.fetch_add(1, std::memory_order_relaxed) == 0 || !bug || late == 1); };
  const jthread a(draw);
  late = 1;
  const jthread b(draw);
}

SCENARIO(parent_reads_between_the_joins, verified, data_race) {
  atomic<int> next{0};
  int first = 0;
  const auto draw = [&] {
    if (next++ == 0) first = 1;
  };
  jthread a(draw), b(draw);
  a.join();
  if (!bug) b.join();
  assert(first <= 1);
}

SCENARIO(parent_signals_between_the_joins, verified, deadlock) {
  atomic<int> next{0}, go{0};
  const auto draw = [&] {
    if (next++ == 1) go.wait(0);
  };
  jthread a(draw), b(draw);
  if (bug) a.join();
  go = 1;
  go.notify_all();
}

SCENARIO(twins_know_their_ids, verified, assertion) {
  atomic<int> next{0};
  std::thread::id winner;
  const auto draw = [&] {
    if (next++ == 0) winner = std::this_thread::get_id();
  };
  jthread a(draw), b(draw);
  const std::thread::id first = a.get_id();
  a.join();
  b.join();
  assert(winner == first || !bug);
}
