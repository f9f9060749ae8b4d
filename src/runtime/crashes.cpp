#include "runtime/crashes.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <exception>

#include "runtime/execution.h"
#include "runtime/library/library.h"

namespace ordo::runtime {

namespace {

constexpr std::size_t signal_stack_size = 1 << 20;
constexpr Address null_page = 4096;

// The handler never returns: it leaves for the search's stack, as any failure does.
void on_signal(int signal, siginfo_t* information, void*) {
  const Address address = address_of(information->si_addr);
  const bool overflow = signal == SIGSEGV && in_regions(address) && address < stack_bottom(owner_of(address)) &&
                        run.current != nullptr && owner_of(address) == run.current->id;
  if (!run.in_model && !overflow) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  run.in_model = false;
  run.trap_at_failure = false;  // The debugger has seen the signal itself.
  if (overflow) fail(FailureKind::crash, "stack overflow");
  if (signal == SIGSEGV) {
    // The processor names no address for a pointer that is not canonical.
    const bool unnamed = information->si_code == SI_KERNEL;
    const auto [last_address, last_site] = run.foreign_access;
    const bool known = unnamed ? last_address >> 47 != 0 : address - last_address < null_page;
    stop({.message = fmt::format("segmentation fault: a {} pointer is dereferenced",
                                 !unnamed && address < null_page ? "null" : "wild")},
         known ? last_site : nullptr);
  }
  fail(FailureKind::crash, "fatal signal: ", strsignal(signal));
}

[[noreturn]] void on_terminate() {
  if (!std::exchange(run.in_model, false)) std::abort();
  const std::type_info* type = __cxxabiv1::__cxa_current_exception_type();
  if (type == nullptr) fail(FailureKind::crash, "std::terminate is called (was a joinable std::thread destroyed?)");
  const char* text = nullptr;
  run.in_model = true;
  try {
    throw;
  } catch (const std::exception& exception) {
    text = exception.what();
  } catch (...) {
    text = nullptr;
  }
  run.in_model = false;
  fail(FailureKind::crash, "uncaught exception of type " + demangle(type->name()),
       text ? fmt::format(": {}", text) : "");
}

}  // namespace

void catch_crashes() {
  const stack_t stack{.ss_sp = reserve(signal_stack_size), .ss_flags = 0, .ss_size = signal_stack_size};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigaction(signal, &action, nullptr);
  std::set_terminate(on_terminate);
}

}  // namespace ordo::runtime
