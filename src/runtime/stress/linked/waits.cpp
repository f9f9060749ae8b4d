// Locks, waits and other library calls through which threads may synchronise.
//
// ThreadSanitizer defines each of these weakly, as a jump to `__interceptor_NAME`. The definitions here take their
// place in the whole process. All take up to six integers or pointers, so one signature serves.
#include <linux/futex.h>
#include <sys/syscall.h>

#include <cerrno>
#include <ctime>

#include "runtime/stress/linked/delays.h"
#include "runtime/stress/linked/round.h"
#include "runtime/stress/linked/stale_loads.h"

#define ORDO_PARAMETERS long a, long b, long c, long d, long e, long f
#define ORDO_ARGUMENTS a, b, c, d, e, f

// Defines NAME as `how(interceptor, caller, arguments)`, whatever the headers declare it as.
#define ORDO_INTERPOSE(how, name)                                                  \
  extern "C" long __interceptor_##name(ORDO_PARAMETERS);                           \
  long interposed_##name(ORDO_PARAMETERS) __asm__(#name);                          \
  long interposed_##name(ORDO_PARAMETERS) {                                        \
    return how(__interceptor_##name, __builtin_return_address(0), ORDO_ARGUMENTS); \
  }

namespace ordo::stress {

long interposed_pthread_mutex_lock(ORDO_PARAMETERS) __asm__("pthread_mutex_lock");
long interposed_pthread_mutex_unlock(ORDO_PARAMETERS) __asm__("pthread_mutex_unlock");

namespace {

constexpr unsigned odds_against_waking = 8;

using Call = long (*)(ORDO_PARAMETERS);

// The caller may have learnt what another thread did, or waited long enough to see it.
long observes(Call real, void* place, ORDO_PARAMETERS) {
  if (round.board == nullptr) return real(ORDO_ARGUMENTS);
  const CalledFrom caller(place);
  const long result = real(ORDO_ARGUMENTS);
  see_everything();
  return result;
}

// The same, where it may also have brought news, so that the thread is not merely spinning.
long informs(Call real, void* place, ORDO_PARAMETERS) {
  count(&ThreadRecord::changes);
  return observes(real, place, ORDO_ARGUMENTS);
}

long acquires(Call real, void* place, ORDO_PARAMETERS) {
  perturb(place);
  return informs(real, place, ORDO_ARGUMENTS);
}

long releases(Call real, void* place, ORDO_PARAMETERS) {
  if (round.board == nullptr) return real(ORDO_ARGUMENTS);
  const CalledFrom caller(place);
  const long result = real(ORDO_ARGUMENTS);
  perturb(place);
  return result;
}

long notifies(Call real, void* place, ORDO_PARAMETERS) {
  perturb(place);
  return releases(real, place, ORDO_ARGUMENTS);
}

// `b` is the mutex.
long waits(Call real, void* place, ORDO_PARAMETERS) {
  if (!one_in(odds_against_waking)) return acquires(real, place, ORDO_ARGUMENTS);
  const CalledFrom caller(place);
  const int error = static_cast<int>(interposed_pthread_mutex_unlock(b, 0, 0, 0, 0, 0));
  return error != 0 ? error : interposed_pthread_mutex_lock(b, 0, 0, 0, 0, 0);
}

long joins(Call real, void* place, ORDO_PARAMETERS) {
  const long error = acquires(real, place, ORDO_ARGUMENTS);
  if (static_cast<int>(error) == 0) ++round.joined;
  return error;
}

// ThreadSanitizer does not know the rwlock calls that name a clock (`b`), so they become the ones that do not.
template <Call Timed>
long acquires_by_clock(long lock, long clock, const timespec& deadline) {
  timespec then{};
  timespec wall{};
  clock_gettime(static_cast<clockid_t>(clock), &then);
  clock_gettime(CLOCK_REALTIME, &wall);
  constexpr long billion = 1'000'000'000;
  const long nanoseconds = wall.tv_nsec + deadline.tv_nsec - then.tv_nsec + billion;
  wall = {wall.tv_sec + deadline.tv_sec - then.tv_sec - 1 + nanoseconds / billion, nanoseconds % billion};
  return Timed(lock, reinterpret_cast<long>(&wall), 0, 0, 0, 0);
}

}  // namespace

#define ORDO_EACH_2(how, first, second) ORDO_INTERPOSE(how, first) ORDO_INTERPOSE(how, second)
#define ORDO_EACH_4(how, first, second, ...) ORDO_EACH_2(how, first, second) ORDO_EACH_2(how, __VA_ARGS__)

// clang-format off
ORDO_EACH_4(acquires, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_timedlock, pthread_mutex_clocklock)
ORDO_EACH_4(acquires, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, pthread_rwlock_wrlock, pthread_rwlock_trywrlock)
ORDO_EACH_4(acquires, pthread_rwlock_timedrdlock, pthread_rwlock_timedwrlock, pthread_spin_lock, pthread_spin_trylock)
ORDO_EACH_4(acquires, sem_wait, sem_trywait, sem_timedwait, sem_getvalue)
ORDO_EACH_2(acquires, pthread_barrier_wait, pthread_once)
ORDO_EACH_4(releases, pthread_mutex_unlock, pthread_rwlock_unlock, pthread_spin_unlock, sem_post)
ORDO_EACH_2(notifies, pthread_cond_signal, pthread_cond_broadcast)
ORDO_EACH_2(waits, pthread_cond_wait, pthread_cond_timedwait)
ORDO_INTERPOSE(waits, pthread_cond_clockwait)
ORDO_EACH_2(joins, pthread_join, pthread_tryjoin_np)
ORDO_INTERPOSE(joins, pthread_timedjoin_np)
ORDO_EACH_4(informs, read, readv, pread, pread64)
ORDO_EACH_4(informs, recv, recvfrom, recvmsg, eventfd_read)
ORDO_EACH_4(informs, poll, ppoll, epoll_wait, epoll_pwait)
ORDO_EACH_4(informs, accept, accept4, sigwait, sigtimedwait)
ORDO_EACH_2(informs, clock_gettime, gettimeofday)
ORDO_EACH_4(observes, sleep, usleep, nanosleep, fread)
// clang-format on

long clock_read_lock(long lock, long clock, const timespec& deadline) __asm__("pthread_rwlock_clockrdlock");
long clock_read_lock(long lock, long clock, const timespec& deadline) {
  return acquires_by_clock<interposed_pthread_rwlock_timedrdlock>(lock, clock, deadline);
}

long clock_write_lock(long lock, long clock, const timespec& deadline) __asm__("pthread_rwlock_clockwrlock");
long clock_write_lock(long lock, long clock, const timespec& deadline) {
  return acquires_by_clock<interposed_pthread_rwlock_timedwrlock>(lock, clock, deadline);
}

// The standard library's atomic waits, latches, barriers, semaphores and futures end in a futex.
long interposed_syscall(long number, ORDO_PARAMETERS) __asm__("syscall");
long interposed_syscall(long number, ORDO_PARAMETERS) {
  if (number == SYS_futex) {
    const long command = b & FUTEX_CMD_MASK & 0xff;
    perturb(__builtin_return_address(0));
    if ((command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && one_in(odds_against_waking)) return 0;
  }
  const long result = raw_call(number, ORDO_ARGUMENTS);
  see_everything();
  if (result >= 0 || result < -4095) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace ordo::stress
