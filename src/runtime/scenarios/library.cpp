// The boundary with compiled code: each scenario's bug is an access that only the library makes.
#include <emmintrin.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <charconv>
#include <cmath>
#include <condition_variable>
#include <future>
#include <iomanip>
#include <iostream>
#include <memory_resource>
#include <sstream>
#include <thread>
#include <vector>

#include "overlap.h"
#include "scenario.h"

namespace {

// Puts its characters straight into an array.
struct ArrayBuffer : std::streambuf {
  ArrayBuffer() { setp(text, text + sizeof text); }
  char text[16] = {};
};

struct LockedBuffer : std::streambuf {
  int_type overflow(int_type character) override {
    std::unique_lock lock(mutex, std::defer_lock);
    if (locks) lock.lock();
    return ++count, character;
  }
  bool locks = true;
  std::mutex mutex;
  int count = 0;
};

struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {};

}  // namespace

SCENARIO(sine_and_cosine_are_stored, verified, data_race) {
  double sine = 1, cosine = 0;
  overlap(bug, [&] { sincos(0, &sine, &cosine); }, [&] { assert(cosine == 1 || bug); });
}

SCENARIO(long_double_is_split, verified, data_race) {
  int part = 0;
  overlap(bug, [&] { frexpl(8, &part); }, [&] { remquof(7, 2, &part); });
  assert(part == 4 && std::hypot(3.0 + bug, 4) == 5 && (__int128{1} << 100) / (3 + bug) != 0);
}

SCENARIO(sign_of_gamma_is_one_variable, verified, data_race) {
  overlap(bug, [] { lgamma(-0.5); }, [bug] { assert(signgam == -1 || bug); });
}

SCENARIO(rounding_mode_belongs_to_its_thread, verified, error) {
  std::atomic<int> turn{0};
  std::fesetround(FE_UPWARD);
  overlap(
      true,
      [&] {
        assert(std::fegetround() == FE_UPWARD);
        std::fesetround(FE_DOWNWARD);
        _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);
        ++turn;
      },
      [&] { ++turn; });
  assert(std::fegetround() == FE_UPWARD && (_mm_getcsr() & _MM_FLUSH_ZERO_ON) == 0);
  if (bug) std::fetestexcept(FE_INEXACT);
}

SCENARIO(library_variable_starts_afresh, verified, data_race) {
  assert(optind == 1);
  std::atomic<int> turn{0};
  overlap(true, [&] { optind += ++turn; }, [&] { opterr = ++turn + (bug ? optind : 0); });
}

SCENARIO(stream_buffer_is_called_virtually, verified, data_race) {
  std::stringbuf buffer;
  overlap(bug, [&] { buffer.sputn("ab", 2); }, [&] { buffer.sputn("c", 1); });
  assert(buffer.str() == "abc");
}

SCENARIO(stream_buffer_reads_its_argument, verified, data_race) {
  char text[] = "ab";
  overlap(bug, [&] { std::cout.rdbuf()->sputn(text, 2); }, [&] { text[1] = 'c'; });
}

SCENARIO(stream_is_read_while_it_is_written, verified, data_race) {
  std::stringstream text("1 2 3");
  int number = 0;
  overlap(bug, [&] { text << 7; }, [&] { text >> number; });
  assert(number == 7);
}

SCENARIO(stream_flags_are_changed, verified, data_race) {
  std::ostringstream text;
  overlap(bug, [&] { text.setf(std::ios::showpos); }, [&] { text << 1; });
  assert(text.str() == "+1");
}

SCENARIO(two_streams_share_a_buffer, verified, data_race) {
  std::stringbuf buffer;
  std::ostream first(&buffer), second(&buffer);
  overlap(bug, [&] { first << 1; }, [&] { second << std::endl; });
  assert(buffer.str() == "1\n");
}

SCENARIO(standard_output_is_redirected, verified, data_race) {
  std::stringbuf buffer;
  std::streambuf* const before = std::cout.rdbuf(&buffer);
  overlap(bug, [] { std::cout << 1; }, [] { std::cout << 2; });
  std::cout.rdbuf(before);
}

SCENARIO(standard_output_starts_afresh, verified, error) {
  std::atomic<int> turn{0};
  assert(std::cout.precision(3) == 6);
  overlap(true, [&] { ++turn; }, [&] { ++turn; });
  if (bug) std::cin.rdbuf()->sbumpc();
}

SCENARIO(stream_fills_an_array, verified, data_race) {
  ArrayBuffer buffer;
  std::ostream stream(&buffer);
  overlap(bug, [&] { stream << 12; }, [&] { assert(buffer.text[1] == '2' || bug); });
}

SCENARIO(stream_goes_on_in_a_second_array, verified, data_race) {
  struct DoubleBuffer : ArrayBuffer {
    int_type overflow(int_type) override { return setp(spare, spare + sizeof spare), 0; }
    char spare[16] = {};
  } buffer;
  std::ostream stream(&buffer);
  overlap(bug, [&] { stream << std::string(20, 'x'); }, [&] { assert(buffer.spare[1] == 'x' || bug); });
}

SCENARIO(stream_buffer_has_its_own_lock, verified, data_race) {
  LockedBuffer buffer;
  buffer.locks = !bug;
  std::ostream first(&buffer), second(&buffer);
  overlap(true, [&] { first << 1; }, [&] { second << 'x'; });
  assert(buffer.count == 2);
}

SCENARIO(manipulator_is_called_through_a_pointer, verified, data_race) {
  std::ostringstream text;
  std::ostream& (*volatile end)(std::ostream&) = std::endl;
  overlap(bug, [&] { end(text); }, [&] { end(text); });
}

SCENARIO(line_is_read_into_a_string, verified, data_race) {
  std::istringstream text("line\n");
  std::string line(40, 'x');
  const char* const characters = line.data();
  overlap(bug, [&] { std::getline(text, line); }, [&] { assert(characters[0] == 'l' || bug); });
}

SCENARIO(facet_changes_a_range, verified, data_race) {
  char text[] = "abc";
  const auto& letters = std::use_facet<std::ctype<char>>(std::locale());
  overlap(bug, [&] { letters.toupper(text, text + 3); }, [&] { assert(text[2] == 'C' || bug); });
}

SCENARIO(facet_of_the_user_outlasts_many_executions, verified, none) {
  struct Commas : std::numpunct<char> {
    std::string do_grouping() const override { return "\3"; }
  };
  std::ostringstream text;
  text.imbue(std::locale(std::locale::classic(), new Commas));
  std::atomic<int> turn{0};
  const auto take_turns = [&] { ++turn, ++turn, ++turn; };
  overlap(true, take_turns, take_turns);
  text << 1000 * turn;
  assert(text.str() == "6,000");
}

SCENARIO(number_is_converted_in_place, verified, data_race) {
  char text[8] = "2.5";
  double number = 0;
  overlap(bug, [&] { std::to_chars(text, text + 8, 1.5); }, [&] { std::from_chars(text, text + 3, number); });
  assert(number == 1.5);
}

SCENARIO(error_is_explained, verified, data_race) {
  std::error_code code = std::make_error_code(std::errc::timed_out);
  const std::error_condition condition = std::errc::timed_out;
  overlap(bug, [&] { code.assign(ETIMEDOUT, std::system_category()); }, [&] { assert(code == condition); });
  assert(!code.message().empty());
}

SCENARIO(copies_of_an_exception_are_independent, verified, data_race) {
  auto first = std::make_unique<std::runtime_error>("text");
  auto second = std::make_unique<std::runtime_error>(*first);
  const auto use = [](auto& error) {
    assert(error->what()[0] == 't');
    error.reset();
  };
  overlap(true, [&] { use(first); }, [&] { use(bug ? first : second); });
}

SCENARIO(cast_reads_its_object, verified, use_after_free) {
  Base* const object = new Derived;
  if (bug) delete object;
  assert(dynamic_cast<Derived*>(object) != nullptr);
  if (!bug) delete object;
}

SCENARIO(length_of_a_text_goes_unused, verified, data_race) {
  char text[] = "ab";
  overlap(bug, [&] { static_cast<void>(strlen(text)); }, [&] { text[1] = 'c'; });
}

SCENARIO(precision_limits_a_printed_text, verified, data_race) {
  char text[] = "abcdef";
  overlap(true, [&] { std::printf("%2$.*1$s %2$.2s", 3 + bug, text); }, [&] { text[3] = 'x'; });
}

SCENARIO(printed_length_is_stored, verified, data_race) {
  int length = 0;
  overlap(bug, [&] { std::printf("%Lf%*d%n", 1.0L, 2, 3, &length); }, [&] { assert(length == 10 || bug); });
}

SCENARIO(last_of_many_arguments_is_printed, verified, data_race) {
#define TIMES_8(x) x x x x x x x x
#define NUMBERS_8 0, 0, 0, 0, 0, 0, 0, 0
#define NUMBERS_32 NUMBERS_8, NUMBERS_8, NUMBERS_8, NUMBERS_8
  char text[] = "a";
  overlap(bug, [&] { std::printf(TIMES_8(TIMES_8("%d")) "%s", NUMBERS_32, NUMBERS_32, text); }, [&] { text[0] = 'b'; });
}

SCENARIO(text_is_scanned, verified, data_race) {
  char word[8] = "zzzzzzz";
  short number = 0;
  double real = 0;
  int length = 0, missing = 5;
  overlap(
      true,
      [&] { assert(sscanf("7 x ab]1.5", "%hd %*s %[^]]]%lf%n %d", &number, word, &real, &length, &missing) == 3); },
      [&] { assert(word[3 - bug] != 'y' && missing == 5); });
  assert(number == 7 && strcmp(word, "ab") == 0 && real == 1.5 && length == 10);
}

SCENARIO(tokens_are_split, verified, data_race) {
  const auto count = [bug] {
    char text[] = ",a,,b";
    char* rest = nullptr;
    const auto next = [&](char* start) { return bug ? strtok(start, ",") : strtok_r(start, ",", &rest); };
    assert(strcmp(next(text), "a") == 0 && strcmp(next(nullptr), "b") == 0 && next(nullptr) == nullptr);
    assert(bug || rest == text + 5);
  };
  overlap(true, count, count);
}

SCENARIO(random_numbers_are_drawn, verified, data_race) {
  const auto draw = [bug] { return bug ? lrand48() : rand(); };
  overlap(true, draw, draw);
}

SCENARIO(date_is_formatted, verified, data_race) {
  const auto format = [bug] {
    const std::time_t time = 86400;
    std::tm own;
    std::tm* const parts = bug ? std::localtime(&time) : localtime_r(&time, &own);
    std::ostringstream text;
    text << std::put_time(parts, "%F");
    char hour[4];
    assert(text.str() == "1970-01-02" && std::strftime(hour, 4, "%H", parts) == 2 && std::mktime(parts) == time);
  };
  overlap(true, format, format);
}

SCENARIO(sort_waits_in_its_comparison, verified, data_race) {
  static std::atomic<int> comparisons;
  int numbers[] = {3, 1, 2};
  const auto compare = [](const void* left, const void* right) {
    return ++comparisons, *static_cast<const int*>(left) - *static_cast<const int*>(right);
  };
  overlap(true, [&] { qsort(numbers, 3, sizeof(int), compare); }, [&] { comparisons += bug ? numbers[0] : 1; });
  assert(numbers[0] == 1 && numbers[2] == 3);
}

SCENARIO(pages_are_mapped, verified, use_after_free) {
  auto* const pages =
      static_cast<char*>(mmap(nullptr, 5000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  assert(pages[8191] == 0 && munmap(pages, 5000) == 0);
  if (bug) pages[0] = 1;
}

SCENARIO(thread_starts_detached, verified, crash) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (bug) pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  pthread_create(&thread, &attributes, [](void* nothing) { return nothing; }, nullptr);
  pthread_attr_destroy(&attributes);
  pthread_join(thread, nullptr);
}

SCENARIO(threads_are_pinned_and_named, verified, data_race) {
  cpu_set_t processors;
  assert(sched_getaffinity(0, sizeof processors, &processors) == 0 && CPU_COUNT(&processors) == 2);
  overlap(
      bug, [&] { pthread_setaffinity_np(pthread_self(), sizeof processors, &processors); },
      [&] { CPU_CLR(1, &processors); });
  assert(pthread_setname_np(pthread_self(), "main") == 0);
}

SCENARIO(monotonic_buffer_is_shared, verified, data_race) {
  std::pmr::monotonic_buffer_resource buffer(16);
  const auto fill = [&] { assert(std::pmr::vector<long>(40, 7, &buffer).back() == 7); };
  overlap(bug, fill, fill);
}

SCENARIO(pool_is_shared, verified, data_race) {
  std::pmr::monotonic_buffer_resource upstream;
  std::pmr::synchronized_pool_resource synchronized(&upstream);
  std::pmr::unsynchronized_pool_resource plain;
  std::pmr::set_default_resource(bug ? static_cast<std::pmr::memory_resource*>(&plain) : &synchronized);
  const auto fill = [] { assert(std::pmr::vector<int>(4, 7).back() == 7); };
  overlap(true, fill, fill);
  assert(std::pmr::set_default_resource(nullptr) == &synchronized);
}

SCENARIO(default_resource_is_no_leak, verified, leak) {
  std::pmr::set_default_resource(new std::pmr::monotonic_buffer_resource);
  if (bug) std::pmr::set_default_resource(nullptr);
}

SCENARIO(pool_orders_nothing, verified, data_race) {
  std::pmr::synchronized_pool_resource pool;
  std::atomic<void*> block{nullptr};
  overlap(
      true, [&] { block.store(pool.allocate(8), bug ? std::memory_order_relaxed : std::memory_order_release); },
      [&] {
        if (void* given = block.load(std::memory_order_acquire)) pool.deallocate(given, 8);
      });
}

SCENARIO(promise_is_kept_at_thread_exit, verified, data_race) {
  static int last;
  struct Farewell {
    ~Farewell() { last = 1; }
  };
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  overlap(
      true,
      [&] {
        [[maybe_unused]] thread_local const Farewell farewell;
        bug ? promise.set_value(7) : promise.set_value_at_thread_exit(7);
      },
      [&] { assert(future.get() == 7 && (last == 1 || bug)); });
}

SCENARIO(waiter_is_notified_at_thread_exit, verified, deadlock) {
  std::mutex mutex;
  std::condition_variable condition;
  bool done = false;
  const std::jthread worker([&] {
    std::unique_lock lock(mutex);
    done = true;
    if (!bug) std::notify_all_at_thread_exit(condition, std::move(lock));
  });
  std::unique_lock lock(mutex);
  condition.wait(lock, [&] { return done; });
}

SCENARIO(spins_on_the_cycle_counter, verified, error) {
  const unsigned long long start = __builtin_ia32_rdtsc();
  for (unsigned low = 0, high = 0; ((0ULL + high) << 32 | low) < start + 5000;)
    asm volatile("rdtsc" : "=a"(low), "=d"(high));
  unsigned long word = 1;
  asm("bswap %0; rolq $8, %0" : "+r"(word));
  assert(word == 1);
  if (bug) asm("mov %%fs:0, %0" : "=r"(word));
}

SCENARIO(machine_fences_order_stores_and_loads, verified, assertion) {
  std::atomic<int> left{0}, right{0};
  int seen_left = 0, seen_right = 0;
  overlap(
      true,
      [&] {
        left.store(1, std::memory_order_relaxed);
        _mm_mfence();
        seen_right = right.load(std::memory_order_relaxed);
      },
      [&] {
        right.store(1, std::memory_order_relaxed);
        if (!bug) asm volatile("lock; addl $0, -4(%%rsp)" ::: "memory", "cc");
        seen_left = left.load(std::memory_order_relaxed);
      });
  assert(seen_left + seen_right != 0);
}

SCENARIO(stores_past_the_cache, verified, error) {
  int value = 0;
  if (bug) __builtin_nontemporal_store(1, &value);
}

SCENARIO(environment_is_only_read, verified, error) {
  char* path = std::getenv("PATH");
  assert(strlen(path) != 0);
  if (bug) strtok(path, "/");
}

SCENARIO(arguments_race_like_other_memory, verified, data_race) {
  overlap(bug, [] { ++scenario_arguments[0][0]; }, [bug] { assert(scenario_arguments[0][0] == 'n' || bug); });
}

// Most of these executions begin at a snapshot, which must undo what the one before did after it.
SCENARIO(executions_leave_nothing_behind, verified, none) {
  static int global = 0;
  std::atomic<int> count{0};
  std::vector<int> seen;
  std::exception_ptr thrown;
  std::jthread other([&] {
    for (int i = 0; i < 5; ++i) ++count;
  });
  for (int i = 0; i < 5; ++i) {
    assert(global == i && std::ssize(seen) == i && std::cout.precision() == 6 + i && std::uncaught_exceptions() == 0);
    try {
      throw std::runtime_error(std::string(100, static_cast<char>('a' + i)));
    } catch (const std::exception& error) {
      errno = i;
      seen.push_back(++count);
      assert(errno == i && error.what()[99] == 'a' + i);
      thrown = std::current_exception();
    }
    ++global;
    std::cout.precision(7 + i);
  }
  assert(std::ranges::is_sorted(seen));
}
