// Names, priorities, processors and signal masks of threads. None has any bearing on which executions there are, so
// what is set is only read, and what is asked for is fixed.
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstring>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

int set_affinity(long, std::size_t size, const cpu_set_t* set) { return will_read(set, size), 0; }

int get_affinity(long, std::size_t size, cpu_set_t* set) {
  will_write(set, size);
  std::memset(set, 0, size);
  for (int i = 0; i < processors(); ++i) CPU_SET_S(i, size, set);
  return 0;
}

int set_priority(long, int, const sched_param* priority) { return will_read(priority, sizeof *priority), 0; }

int mask_signals(int, const sigset_t* set, sigset_t* old) {
  if (set != nullptr) will_read(set, sizeof *set);
  if (old != nullptr) assign(old, {});
  return 0;
}

template <auto function, class... Signal>
int change_signals(sigset_t* set, Signal... signal) {
  will_write(set, sizeof *set);
  return function(set, signal...);
}

}  // namespace

void bind_scheduling(Bindings& bindings) {
  bindings.add({"sched_yield", "pthread_yield", "thrd_yield", "setpriority", "pthread_setschedprio"}, [] { return 0; });
  bindings.add("pthread_setname_np", [](pthread_t, const char* name) { return will_read_text(name), 0; });
  bindings.add("prctl", [](int option, const char* name) {
    if (option != PR_SET_NAME) refuse("this use of `prctl`");
    return will_read_text(name, 15), 0;
  });

  bindings.add({"pthread_setaffinity_np", "sched_setaffinity", "pthread_attr_setaffinity_np"}, set_affinity);
  bindings.add({"pthread_getaffinity_np", "sched_getaffinity"}, get_affinity);
  bindings.add("__sched_cpucount",
               [](std::size_t size, const cpu_set_t* set) { return will_read(set, size), CPU_COUNT_S(size, set); });
  bindings.add("sched_getcpu", [] { return note_fixed_input("the processor that a thread runs on (0)"), 0; });

  bindings.add({"pthread_setschedparam", "sched_setscheduler"}, set_priority);
  bindings.add("pthread_getschedparam", [](pthread_t, int* policy, sched_param* priority) {
    note_fixed_input("the priority of a thread");
    assign(policy, SCHED_OTHER);
    return assign(priority, {}), 0;
  });

  // A model is one process, so it makes no difference whether others could use a lock.
  bindings.add({"pthread_mutexattr_setpshared", "pthread_condattr_setpshared", "pthread_rwlockattr_setpshared",
                "pthread_barrierattr_init", "pthread_barrierattr_setpshared", "pthread_barrierattr_destroy"},
               [] { return 0; });

  bindings.add({"pthread_sigmask", "sigprocmask"}, mask_signals);
  bindings.add("sigemptyset", change_signals<sigemptyset>);
  bindings.add("sigfillset", change_signals<sigfillset>);
  bindings.add("sigaddset", change_signals<sigaddset, int>);
  bindings.add("sigdelset", change_signals<sigdelset, int>);
}

}  // namespace ordo::runtime
