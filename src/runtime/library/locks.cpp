// Mutexes, semaphores, barriers and one-time initialisation, each as a word at the start of its object.
#include "runtime/library/locks.h"

#include <semaphore.h>
#include <threads.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/atomics.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"
#include "runtime/time.h"

namespace ordo::runtime {

namespace {

constexpr std::size_t word_size = 4;
constexpr Value writer = Value{1} << 31;  // The lower bits count readers.

HostVector<HeldLock>::iterator find_held(const void* lock) {
  return std::ranges::find(run.current->locks, address_of(lock), &HeldLock::address);
}

bool acquire(void* lock, bool shared, bool blocking, bool optional = false) {
  Thread& thread = *run.current;
  const abi::Site* site = current_site();
  const bool multi_lock = site != nullptr && site->role == abi::Role::multi_lock;
  const Operation operation{.action = Action::update,
                            .order = Order::acquire,
                            .update = Update::add,
                            .blocking = blocking,
                            .lock = true,
                            .optional = optional || (multi_lock && !blocking),
                            .operand = shared ? 1 : writer,
                            .guard = shared ? Guard{writer, 0, true} : equals(0)};
  if (run.image->has_condition_waits()) thread.loops.note_gap();
  if (!perform_at(lock, word_size, operation, "lock").wrote) {
    thread.backing_off = multi_lock;
    return false;
  }
  thread.locks.push_back({address_of(lock), thread.loops.operations(), 1, shared});
  thread.loops.note_lock(address_of(lock));
  if (!run.visits.empty()) follow_visits();
  // std::lock backs off so that it holds nothing while it waits. It might as well have come later.
  if (std::exchange(thread.backing_off, false)) covered();
  return true;
}

void release(void* lock) {
  Thread& thread = *run.current;
  const auto found = find_held(lock);
  if (found == thread.locks.end()) fail(FailureKind::crash, "a thread unlocks a mutex that it does not hold");
  if (--found->depth != 0) return thread.loops.note_recursion(found->address, -1);
  const HeldLock held = *found;
  thread.locks.erase(found);
  perform_at(lock, word_size,
             {.action = held.shared ? Action::update : Action::store,
              .order = Order::release,
              .update = Update::add,
              .lock = true,
              .operand = held.shared ? ~Value{0} : 0},
             "unlock");
  thread.loops.note_unlock(held.address, held.taken_at);
}

int kind_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

int take_mutex(pthread_mutex_t* mutex, bool blocking, bool optional = false) {
  if (const auto held = find_held(mutex); held != run.current->locks.end()) {
    if (kind_of(mutex) == PTHREAD_MUTEX_RECURSIVE)
      return ++held->depth, run.current->loops.note_recursion(held->address, 1), 0;
    if (kind_of(mutex) == PTHREAD_MUTEX_ERRORCHECK && blocking) return EDEADLK;
  }
  return acquire(mutex, false, blocking, optional) ? 0 : EBUSY;
}

// A timed attempt is a try that may come at any time before the deadline.
int until(const timespec* time, auto attempt) {
  const Nanoseconds deadline = to_nanoseconds(time);
  if (attempt(is_forever(deadline))) return 0;
  pass_deadline(deadline);
  return ETIMEDOUT;
}

int take_mutex_until(pthread_mutex_t* mutex, const timespec* time) {
  return until(time, [=](bool blocking) { return take_mutex(mutex, blocking) == 0; });
}

template <bool shared>
void bind_reader_writer(Bindings& bindings, const char* lock, const char* attempt, const char* timed,
                        const char* clocked) {
  static constexpr auto take_until = [](void* object, const timespec* time) {
    return until(time, [=](bool blocking) { return acquire(object, shared, blocking); });
  };
  bindings.add(lock, [](void* object) { return acquire(object, shared, true), 0; });
  bindings.add(attempt, [](void* object) { return acquire(object, shared, false) ? 0 : EBUSY; });
  bindings.add(timed, take_until);
  bindings.add(clocked, [](void* object, clockid_t, const timespec* time) { return take_until(object, time); });
}

template <class T>
int clear(T* object) {
  will_write(object, sizeof(T));
  std::memset(const_cast<std::remove_volatile_t<T>*>(object), 0, sizeof(T));
  return 0;
}

int init_mutex(pthread_mutex_t* mutex, int kind) {
  clear(mutex);
  mutex->__data.__kind = kind;
  return 0;
}

bool take_permit(sem_t* semaphore, bool blocking) {
  const Operation operation{.action = Action::update,
                            .order = Order::acquire,
                            .update = Update::add,
                            .blocking = blocking,
                            .operand = ~Value{0},
                            .guard = differs(0)};
  return perform_at(semaphore, word_size, operation, "wait").wrote;
}

int failing_with(int error) {
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

int take_permit_until(sem_t* semaphore, const timespec* time) {
  return failing_with(until(time, [=](bool blocking) { return take_permit(semaphore, blocking); }));
}

// The object holds the number of parties. The word beside it has the phase in its upper half and the arrivals below.
int arrive_and_wait(Value* barrier) {
  constexpr Value phase = Value{1} << 32;
  will_read(barrier, sizeof *barrier);
  const Value parties = *barrier;
  Operation add{.action = Action::update, .order = Order::acq_rel, .update = Update::add, .operand = 1};
  const Value state = perform_beside(barrier, add, "wait").value;
  if (state % phase + 1 == parties) {
    add.operand = phase - parties;
    perform_beside(barrier, add, "notify");
    return PTHREAD_BARRIER_SERIAL_THREAD;
  }
  const Guard next_phase{~(phase - 1), state / phase * phase, false};
  perform_beside(barrier, {.action = Action::load, .order = Order::acquire, .blocking = true, .guard = next_phase},
                 "wait");
  return 0;
}

enum OnceState : Value { idle, running, done };

// Whether the caller is the one to do the work.
bool begin_once(void* flag) {
  for (;;) {
    const Operation claim{.action = Action::update,
                          .order = Order::acquire,
                          .failure_order = Order::acquire,
                          .operand = running,
                          .guard = equals(idle)};
    const Value state = perform_at(flag, word_size, claim, "lock").value;
    if (state != running) return state == idle;
    perform_at(flag, word_size, {.action = Action::load, .blocking = true, .guard = differs(running)}, "wait");
    covered();
  }
}

void end_once(void* flag, OnceState state) {
  perform_at(flag, word_size, {.action = Action::store, .order = Order::release, .operand = state}, "unlock");
}

int call_once(void* flag, void (*function)()) {
  if (!begin_once(flag)) return 0;
  abi::Frame* const caller = __ordo_frame;
  try {
    function();
  } catch (...) {
    __ordo_frame = caller;
    end_once(flag, idle);
    throw;
  }
  end_once(flag, done);
  return 0;
}

void bind_mutexes(Bindings& bindings) {
  bindings.add({"pthread_mutex_lock", "mtx_lock"}, [](pthread_mutex_t* mutex) { return take_mutex(mutex, true); });
  bindings.add({"pthread_mutex_unlock", "mtx_unlock"}, unlock_mutex);
  bindings.add("pthread_mutex_trylock", [](pthread_mutex_t* mutex) { return take_mutex(mutex, false); });
  bindings.add("mtx_trylock",
               [](pthread_mutex_t* mutex) { return take_mutex(mutex, false) ? thrd_busy : thrd_success; });
  bindings.add("pthread_mutex_timedlock", take_mutex_until);
  bindings.add("pthread_mutex_clocklock",
               [](pthread_mutex_t* mutex, clockid_t, const timespec* time) { return take_mutex_until(mutex, time); });
  bindings.add("mtx_timedlock", [](pthread_mutex_t* mutex, const timespec* time) {
    return take_mutex_until(mutex, time) ? thrd_timedout : thrd_success;
  });
  bindings.add("pthread_mutex_init",
               [](pthread_mutex_t* mutex, const int* kind) { return init_mutex(mutex, kind ? *kind : 0); });
  bindings.add("mtx_init", [](pthread_mutex_t* mutex, int kind) {
    return init_mutex(mutex, kind & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : 0);
  });
  bindings.add({"pthread_mutex_destroy", "mtx_destroy"}, clear<pthread_mutex_t>);
  bindings.add("pthread_mutexattr_init", clear<int>);
  bindings.add("pthread_mutexattr_settype", [](int* attributes, int kind) { return assign(attributes, kind), 0; });
  bindings.add({"pthread_mutexattr_destroy", "pthread_mutexattr_setprotocol", "pthread_rwlockattr_init",
                "pthread_rwlockattr_destroy"},
               [] { return 0; });

  bind_reader_writer<true>(bindings, "pthread_rwlock_rdlock", "pthread_rwlock_tryrdlock", "pthread_rwlock_timedrdlock",
                           "pthread_rwlock_clockrdlock");
  bind_reader_writer<false>(bindings, "pthread_rwlock_wrlock", "pthread_rwlock_trywrlock", "pthread_rwlock_timedwrlock",
                            "pthread_rwlock_clockwrlock");
  bindings.add({"pthread_rwlock_init", "pthread_rwlock_destroy"}, clear<pthread_rwlock_t>);
  bindings.add({"pthread_spin_init", "pthread_spin_destroy"}, clear<pthread_spinlock_t>);
  bindings.add("pthread_spin_lock", [](void* lock) { return acquire(lock, false, true), 0; });
  bindings.add("pthread_spin_trylock", [](void* lock) { return acquire(lock, false, false) ? 0 : EBUSY; });
  bindings.add({"pthread_rwlock_unlock", "pthread_spin_unlock"}, [](void* lock) { return release(lock), 0; });
}

}  // namespace

int lock_mutex(pthread_mutex_t* mutex, bool optional) { return take_mutex(mutex, true, optional); }

int unlock_mutex(pthread_mutex_t* mutex) {
  if (find_held(mutex) == run.current->locks.end() && kind_of(mutex) == PTHREAD_MUTEX_ERRORCHECK) return EPERM;
  release(mutex);
  return 0;
}

void bind_locks(Bindings& bindings) {
  bind_mutexes(bindings);

  bindings.add("sem_init", [](unsigned* semaphore, int, unsigned count) { return assign(semaphore, count), 0; });
  // A std::counting_semaphore, which the overlay builds on these, has no destructor of its own.
  bindings.add("sem_destroy", [](unsigned* semaphore) { return called_directly() ? clear(semaphore) : 0; });
  bindings.add("sem_wait", [](sem_t* semaphore) { return take_permit(semaphore, true), 0; });
  bindings.add("sem_trywait",
               [](sem_t* semaphore) { return failing_with(take_permit(semaphore, false) ? 0 : EAGAIN); });
  bindings.add("sem_timedwait", take_permit_until);
  bindings.add("sem_clockwait",
               [](sem_t* semaphore, clockid_t, const timespec* time) { return take_permit_until(semaphore, time); });
  bindings.add("sem_post", [](sem_t* semaphore) {
    perform_at(semaphore, word_size,
               {.action = Action::update, .order = Order::release, .update = Update::add, .operand = 1}, "notify");
    return 0;
  });
  bindings.add("sem_getvalue", [](sem_t* semaphore, int* count) {
    assign(count, static_cast<int>(perform_at(semaphore, word_size, {.action = Action::load}).value));
    return 0;
  });

  bindings.add("pthread_barrier_init",
               [](Value* barrier, const void*, unsigned parties) { return assign(barrier, parties), 0; });
  bindings.add("pthread_barrier_destroy", clear<Value>);
  bindings.add("pthread_barrier_wait", arrive_and_wait);

  // The atomic functions on a shared_ptr take one of the library's own mutexes.
  static constexpr char pointer_lock = 0;
  bindings.add({"_ZNSt10_Sp_lockerC1EPKv", "_ZNSt10_Sp_lockerC1EPKvS1_"}, [] {
    perform_beside(&pointer_lock,
                   {.action = Action::update,
                    .order = Order::acquire,
                    .blocking = true,
                    .lock = true,
                    .operand = 1,
                    .guard = equals(0)},
                   "lock");
  });
  bindings.add("_ZNSt10_Sp_lockerD1Ev", [] {
    perform_beside(&pointer_lock, {.action = Action::store, .order = Order::release, .lock = true}, "unlock");
  });

  bindings.add({"pthread_once", "call_once"}, call_once);
  // The compiler's own code tests the first byte of a static's guard; the second word is the library's.
  bindings.add("__cxa_guard_acquire", [](char* guard) {
    if (begin_once(guard + word_size)) return 1;
    covered();
    return 0;
  });
  bindings.add("__cxa_guard_release", [](char* guard) {
    perform_at(guard, 1, {.action = Action::store, .order = Order::release, .operand = 1});
    end_once(guard + word_size, done);
  });
  bindings.add("__cxa_guard_abort", [](char* guard) { end_once(guard + word_size, idle); });
}

}  // namespace ordo::runtime
