// Plain memory, the compiled parts of the library, crashes, and what cannot be modelled.
#include <sys/socket.h>

#include <atomic>
#include <coroutine>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <thread>
#include <unordered_map>
#include <vector>

#include "overlap.h"
#include "scenario.h"

using std::atomic;
using std::jthread;
using enum std::memory_order;

namespace {

[[gnu::noinline]] int recurse(volatile int* depth) {
  volatile int next = *depth + 1;
  return next == 0 ? 0 : recurse(&next) + next;
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Task count_twice(int& count) {
  ++count;
  co_await std::suspend_always();
  ++count;
}

}  // namespace

SCENARIO(neighbouring_bytes_do_not_race, verified, data_race) {
  char bytes[8] = {};
  overlap(true, [&] { bytes[2] = 1; }, [&] { memset(bytes + 3 - bug, 1, 2); });
}

SCENARIO(map_is_walked_while_it_grows, verified, data_race) {
  std::map<int, int> map{{1, 1}, {2, 2}, {3, 3}};
  auto second = map.find(2);
  overlap(bug, [&] { map[9] = 9; }, [&] { --second; });
}

SCENARIO(unordered_map_grows, verified, data_race) {
  std::unordered_map<std::string, int> map;
  overlap(bug, [&] { map["a"] = 1; }, [&] { map["b"] = 2; });
  assert(map.size() == 2);
}

SCENARIO(string_stream_is_shared, verified, data_race) {
  std::ostringstream text;
  overlap(bug, [&] { text << 1.5 << std::string(600, 'x'); }, [&] { text << 2; });
  assert(text.str().size() == 604);
}

SCENARIO(standard_output_is_shared_safely, verified, data_race) {
  char name[8] = "name";
  overlap(
      true, [&] { std::cout << std::hex << 255 << ' ' << name << std::endl; },
      [&] {
        std::printf("%d %s\n", 1, name);
        if (bug) std::snprintf(name, sizeof name, "%d", 5);
      });
}

SCENARIO(reads_numbers_until_the_stream_ends, verified, assertion) {
  std::istringstream text("7 7 7 8");
  for (int number = 0; text >> number;) assert(number == 7 || !bug);
}

SCENARIO(shared_and_weak_pointers, verified, data_race) {
  auto owner = std::make_shared<int>(1);
  const std::weak_ptr<int> weak = owner;
  jthread other([&] {
    if (const auto locked = bug ? owner : weak.lock()) assert(*locked == 1);
  });
  owner.reset();
}

SCENARIO(atomic_shared_pointer, verified, none) {
  atomic<std::shared_ptr<int>> current(std::make_shared<int>(1));
  jthread writer([&] { current = std::make_shared<int>(2); });
  assert(current.load() != nullptr);
}

SCENARIO(shared_pointer_is_replaced_atomically, verified, data_race) {
  auto current = std::make_shared<int>(1);
  jthread writer([&] { std::atomic_store(&current, std::make_shared<int>(2)); });
  assert(*(bug ? current : std::atomic_load(&current)) > 0);
}

SCENARIO(thread_locals_end_with_their_thread, verified, use_after_free) {
  static thread_local std::vector<int> mine{1, 2};
  const std::vector<int>* theirs = nullptr;
  jthread([&] { theirs = &mine; }).join();
  assert((bug ? *theirs : mine).size() == 2);
}

SCENARIO(frees_twice, verified, double_free) {
  void* volatile block = malloc(8);
  free(block);
  if (bug) free(block);
}

SCENARIO(block_is_lost_or_kept, verified, leak) {
  static atomic<std::uintptr_t> tagged;
  tagged = reinterpret_cast<std::uintptr_t>(new int*(new int)) | std::uintptr_t{5} << 48 | 1;
  if (bug) tagged = 0;
}

SCENARIO(atomic_is_never_written, verified, uninitialized) {
  int* cell = static_cast<int*>(malloc(sizeof(int)));
  overlap(bug, [&] { __atomic_store_n(cell, 1, __ATOMIC_RELAXED); }, [&] { __atomic_load_n(cell, __ATOMIC_RELAXED); });
  free(cell);
}

SCENARIO(atomic_is_used_before_it_is_published, verified, data_race) {
  atomic<atomic<int>*> slot{nullptr};
  jthread maker([&] { slot.store(new atomic<int>(0), bug ? relaxed : release); });
  if (atomic<int>* counter = slot.load(acquire)) ++*counter;
  maker.join();
  delete slot.load();
}

SCENARIO(atomic_begins_anew_at_one_address, verified, none) {
  for (int i = 0; i < 300; ++i) {
    atomic<int> local{i};
    assert(local.fetch_add(7) == i);
  }
}

SCENARIO(atomics_of_odd_sizes, verified, assertion) {
  struct Three {
    char part[3];
  };
  struct Large {
    long part[5];
  };
  atomic<Three> three{Three{{1, 2, 3}}};
  atomic<Large> large{Large{{1, 2, 3, 4, 5}}};
  atomic<double> real{0.5};
  atomic<short> narrow{-1};
  overlap(
      true,
      [&] {
        three = Three{{4, 5, 6}};
        large.exchange({{6, 7, 8, 9, 10}});
        real += 1;
      },
      [&] {
        real -= 2;
        ++narrow;
      });
  const Three seen = three;
  assert(seen.part[2] == 6 && large.load().part[4] == 10 && real == -0.5 && narrow == bug);
}

SCENARIO(atomics_of_two_sizes_overlap, verified, error) {
  alignas(8) std::uint32_t halves[2] = {};
  overlap(
      bug, [&] { __atomic_store_n(halves + 1, 1, __ATOMIC_RELAXED); },
      [&] { assert(__atomic_load_n(reinterpret_cast<std::uint64_t*>(halves), __ATOMIC_RELAXED) != 1); });
}

SCENARIO(coroutine_is_resumed_elsewhere, verified, data_race) {
  int count = 0;
  const Task task = count_twice(count);
  task.handle.resume();
  overlap(bug, [&] { task.handle.resume(); }, [&] { assert(count == 2 || bug); });
  task.handle.destroy();
}

SCENARIO(overflows_the_stack, crash, none) {
  int depth = 0;
  jthread([&] { recurse(&depth); });
}

SCENARIO(follows_a_null_pointer, crash, none) {
  static int* volatile pointer;
  *pointer = 1;
}

SCENARIO(counts_for_ever_alone, incomplete, none) {
  for (static long count;;) ++count;
}

SCENARIO(destroys_a_joinable_thread, verified, crash) {
  std::thread thread([] {});
  if (!bug) thread.join();
}

SCENARIO(exits_with_a_status, verified, crash) { exit(bug); }

SCENARIO(draws_the_same_numbers_each_time, verified, none) {
  atomic<int> shared{0};
  const unsigned number = std::random_device()() % 4;
  overlap(
      true,
      [&] {
        for (unsigned i = 0; i <= number; ++i) ++shared;
      },
      [&] { ++shared; });
}

SCENARIO(opens_a_socket, verified, error) {
  if (bug) socket(AF_UNIX, SOCK_STREAM, 0);
}

SCENARIO(opens_a_file, verified, error) {
  if (bug) std::ifstream("no such file");
}

SCENARIO(uses_inline_assembly, verified, error) {
  int value = 0;
  asm volatile("" ::: "memory");
  if (bug) asm volatile("nop /* %0 */" : "+m"(value));
}

SCENARIO(starts_many_threads, verified, error) {
  for (int i = 0; i < 63 + bug; ++i) jthread([] {});
}
