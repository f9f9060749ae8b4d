// The server that forks each round, and the start of each thread.
#include "runtime/stress/linked/round.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <initializer_list>

#include "engine/mix.h"
#include "runtime/stress/linked/delays.h"
#include "runtime/stress/linked/findings.h"
#include "runtime/stress/linked/heap.h"
#include "runtime/stress/linked/stale_loads.h"

extern "C" int __interceptor_pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

namespace ordo::stress {
namespace {

struct Start {
  void* (*routine)(void*);
  void* argument;
};
constinit Start starts[Board::records]{};
constinit long (*real_syscall)(long, ...) = nullptr;

void* run_thread(void* number) {
  const Start start = starts[reinterpret_cast<std::uintptr_t>(number) % Board::records];
  enter_thread(reinterpret_cast<std::uintptr_t>(number));
  delay_start();
  return start.routine(start.argument);
}

void begin_round(Board* board) {
  for (const int descriptor : {board_descriptor, orders_descriptor, answers_descriptor}) close(descriptor);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  round.board = board;
  round.seed = board->seed;
  round.stale_loads = engine::mix(round.seed, 0) % 2 == 0;
  board->threads = 1;
  enter_thread(0);
  board->round = getpid();
}

// Returns only in a round. It runs before the program's static constructors, which may start threads.
[[gnu::constructor(101)]] void serve() {
  void* const board = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, board_descriptor, 0);
  if (board == MAP_FAILED) _exit(127);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_TIMERSLACK, 1);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A failing round has no chance to flush.
  catch_signals();
  watch_heap();
  // ThreadSanitizer would take a `read` here for an access that every later use of the descriptor races with.
  for (char order = 0; raw_call(SYS_read, orders_descriptor, reinterpret_cast<long>(&order), 1) == 1;) {
    const pid_t child = fork();
    if (child == 0) return begin_round(static_cast<Board*>(board));
    int status = 0;
    if (child < 0 || raw_call(SYS_wait4, child, reinterpret_cast<long>(&status)) != child) break;
    raw_call(SYS_write, answers_descriptor, reinterpret_cast<long>(&status), sizeof status);
  }
  _exit(0);
}

// Before any constructor, so that `raw_call` is safe in a signal handler or a report.
[[gnu::section(".preinit_array"), gnu::used]] void (*const find_syscall)() = [] {
  real_syscall = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
};

}  // namespace

unsigned random_below(unsigned limit) { return engine::mix(round.seed << 32 | self.number, ++self.draws) % limit; }

void enter_thread(unsigned number) {
  self.number = number;
  self.record = &round.board->record[number % Board::records];
  self.record->id = gettid();
  count(&ThreadRecord::changes);
  use_signal_stack();
  choose_delays();
  see_everything();
}

long raw_call(long number, long a, long b, long c, long d, long e, long f) {
  const int saved = errno;
  const long result = real_syscall(number, a, b, c, d, e, f);
  const long error = errno;
  errno = saved;
  return result == -1 ? -error : result;
}

void SpinLock::lock() {
  while (held_.exchange(true, std::memory_order_acquire)) raw_call(SYS_sched_yield);
}

}  // namespace ordo::stress

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                              void* argument) noexcept {
  using namespace ordo::stress;
  if (round.board == nullptr) return __interceptor_pthread_create(thread, attributes, routine, argument);
  const CalledFrom caller(__builtin_return_address(0));
  const std::uintptr_t number = round.board->threads++;
  starts[number % Board::records] = {routine, argument};
  const int error = __interceptor_pthread_create(thread, attributes, run_thread, reinterpret_cast<void*>(number));
  perturb(__builtin_return_address(0));
  return error;
}

extern "C" const char* __tsan_default_options() {
  // A lock-order inversion need not be a deadlock, and a real one meets the watchdog.
  return "symbolize=0 detect_deadlocks=0 report_thread_leaks=0 report_signal_unsafe=0 atexit_sleep_ms=0 "
         "handle_segv=0 handle_sigbus=0 handle_sigfpe=0 allocator_may_return_null=1";
}
