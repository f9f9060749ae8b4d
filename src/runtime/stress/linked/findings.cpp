// Catches ThreadSanitizer's reports, failed assertions and fatal signals.
#include "runtime/stress/linked/findings.h"

#include <sys/syscall.h>
#include <unwind.h>

#include <csignal>
#include <initializer_list>
#include <iterator>

#include "runtime/stress/linked/round.h"

// ThreadSanitizer's `sigaction` would put a signal off until the thread next calls it.
extern "C" int __sigaction(int, const struct sigaction*, struct sigaction*);

namespace ordo::stress {
namespace {

constexpr unsigned long frames = std::extent_v<Stack> - 1;

constinit std::atomic<bool> opened{false};
constinit thread_local bool opened_here = false;
constinit thread_local char signal_stack[32 << 10]{};

void capture(Stack& stack) {
  struct Cursor {
    void** next;
    void** end;
  } cursor{stack, stack + frames};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* state) {
        Cursor& at = *static_cast<Cursor*>(state);
        int interrupted = 0;
        const _Unwind_Ptr address = _Unwind_GetIPInfo(context, &interrupted);
        if (address != 0) *at.next++ = reinterpret_cast<void*>(address + interrupted);
        return at.next == at.end ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &cursor);
  *cursor.next = nullptr;
}

void set_text(Finding& finding, const char* text) {
  for (std::size_t i = 0; i + 1 < sizeof finding.text && text[i] != '\0'; ++i) finding.text[i] = text[i];
}

void on_fatal_signal(int number, siginfo_t* information, void*) {
  Finding& finding = open_finding_here();
  finding.number = number;
  finding.address = information->si_addr;
  close_finding(Found::signal);
}

void on_stack_signal(int, siginfo_t*, void*) {
  if (self.record == nullptr) return;
  capture(self.record->stack);
  self.record->has_stack = true;
}

void handle(int number, void (*handler)(int, siginfo_t*, void*)) {
  static constinit struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  __sigaction(number, &action, nullptr);
}

}  // namespace

void catch_signals() {
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) handle(number, on_fatal_signal);
  handle(stack_signal, on_stack_signal);
}

void use_signal_stack() {
  const stack_t stack{.ss_sp = signal_stack, .ss_flags = 0, .ss_size = sizeof signal_stack};
  raw_call(SYS_sigaltstack, reinterpret_cast<long>(&stack));
}

Finding& open_finding() {
  // A process that the program forked, or one that fails while it reports, just dies.
  if (round.board == nullptr || round.board->round != raw_call(SYS_getpid) || opened_here) raw_call(SYS_exit_group, 1);
  opened_here = true;
  for (const timespec second{1, 0}; opened.exchange(true);) raw_call(SYS_nanosleep, reinterpret_cast<long>(&second));
  return round.board->finding;
}

Finding& open_finding_here() {
  Finding& finding = open_finding();
  finding.accesses = 1;
  finding.access[0].thread = static_cast<int>(self.number);
  capture(finding.access[0].stack);
  return finding;
}

void close_finding(Found what) {
  round.board->finding.what = what;
  raw_call(SYS_exit_group, 1);
  __builtin_unreachable();
}

void fail_test(const char* message) {
  set_text(open_finding_here(), message);
  close_finding(Found::test);
}

extern "C" void __tsan_on_report(void* report) {
  Finding& finding = open_finding();
  const char* text = nullptr;
  int stacks = 0;
  int accesses = 0;
  int locations = 0;
  int unused = 0;
  void* no_stack = nullptr;
  __tsan_get_report_data(report, &text, &unused, &stacks, &accesses, &locations, &unused, &unused, &unused, &no_stack,
                         1);
  set_text(finding, text);
  for (; finding.accesses < accesses && finding.accesses < std::ssize(finding.access); ++finding.accesses) {
    Access& access = finding.access[finding.accesses];
    __tsan_get_report_mop(report, finding.accesses, &access.thread, &finding.address, &unused, &access.writes,
                          &access.atomic, access.stack, frames);
  }
  if (accesses == 0 && stacks > 0) {
    finding.access[finding.accesses++].thread = static_cast<int>(self.number);
    __tsan_get_report_stack(report, 0, finding.access[0].stack, frames);
  }
  if (locations > 0) {
    void* start = nullptr;
    unsigned long size = 0;
    __tsan_get_report_loc(report, 0, &text, &start, &start, &size, &finding.allocation.thread, &unused, &unused,
                          finding.allocation.stack, frames);
  }
  close_finding(Found::report);
}

extern "C" [[noreturn]] void __assert_fail(const char* condition, const char*, unsigned, const char*) noexcept {
  set_text(open_finding_here(), condition);
  close_finding(Found::assertion);
}

}  // namespace ordo::stress
