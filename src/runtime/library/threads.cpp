// Threads, their own data, and the ways in which a program ends.
#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <thread>

#include "runtime/atomics.h"
#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

// How the compiler describes a variable under -femulated-tls.
struct ThreadLocal {
  std::size_t size;
  std::size_t alignment;
  void* unused;
  const void* initial;
};

// std::call_once passes its callable through two variables that the compiled library defines in the native way.
ThreadLocal once_callable asm("__emutls_v._ZSt15__once_callable") = {sizeof(void*), alignof(void*), nullptr, nullptr};
ThreadLocal once_call asm("__emutls_v._ZSt11__once_call") = {sizeof(void*), alignof(void*), nullptr, nullptr};

namespace {

// shared_ptr uses plain arithmetic while the C library says that there is one thread.
constexpr char single_threaded = 0;

void* data_of(const ThreadLocal* variable) {
  return thread_local_data(variable, variable->size, variable->alignment, variable->initial);
}

pthread_t handle_of(const Thread& thread) { return thread.id + 1; }

Thread& thread_of(pthread_t handle) {
  const auto found = std::ranges::find(run.live, handle, [](const Thread* thread) { return handle_of(*thread); });
  if (found == run.live.end() || (*found)->detached) {
    fail(FailureKind::crash, "a thread that is not joinable is joined or detached");
  }
  return **found;
}

// The handle is written before the thread starts, as the C library does it.
void start(pthread_t* handle, void* (*entry)(void*), void* argument, std::uint64_t input) {
  will_write(handle, sizeof *handle);
  *handle = handle_of(spawn(entry, argument, engine::mix(reinterpret_cast<Address>(entry), input)));
}

int create(pthread_t* handle, void* (*entry)(void*), void* argument) {
  start(handle, entry, argument, address_of(argument));
  return 0;
}

pthread_t own_handle() {
  run.symmetry.note_identity_used(run.current->id);
  return handle_of(*run.current);
}

int join(pthread_t handle, void** result) {
  Thread& thread = thread_of(handle);
  if (&thread == run.current) return EDEADLK;
  thread.detached = true;
  for (std::uint64_t left = run.symmetry.threads_to_join(thread.id); left != 0; left &= left - 1) {
    Operation operation{.action = Action::join, .operand = Value(std::countr_zero(left))};
    if (run.recorder != nullptr) run.recorder->announce_join(operation.operand);
    perform(operation);
    if (run.recorder != nullptr) run.recorder->note_thread("join", operation.operand, 0);
  }
  if (result != nullptr) run.symmetry.note_identity_used(thread.id);
  if (result != nullptr) assign(result, thread.result);
  return 0;
}

int detach(pthread_t handle) { return thread_of(handle).detached = true, 0; }

// A std::thread is nothing but its handle.
void let_go(pthread_t* thread, int (*how)(pthread_t)) {
  will_read(thread, sizeof *thread);
  if (const int error = *thread == 0 ? EINVAL : how(*thread)) std::__throw_system_error(error);
  assign(thread, 0);
}

void* run_state(void* argument) {
  // A twin starts from before its own state was made, so that has to be handed to it.
  if (run.symmetry.has_earlier_twin(run.current->id)) begin_scope(argument, allocated_size(argument), nullptr, false);
  const std::thread::_State_ptr state(static_cast<std::thread::_State*>(argument));
  state->_M_run();
  return nullptr;
}

int add_handler(HostVector<Callback>& handlers, Callback handler) {
  run.current->loops.note_effect();
  handlers.push_back(handler);
  return 0;
}

// A key must not depend on the schedule, so it is made from its thread's number.
int create_key(pthread_key_t* key, void (*destructor)(void*)) {
  const auto key_of = [](const Callback& entry) { return address_of(entry.argument); };
  Address number = run.current->id + engine::max_threads;
  while (std::ranges::count(run.key_destructors, number, key_of) != 0) number += engine::max_threads;
  add_handler(run.key_destructors, {destructor, pointer_to(number)});
  assign(key, number);
  return 0;
}

void** value_of(pthread_key_t key) {
  return static_cast<void**>(thread_local_data(pointer_to(key), sizeof(void*), alignof(void*), nullptr));
}

// What a pthread_attr_t holds here. Only the first has any effect.
struct Attributes {
  int detach_state = PTHREAD_CREATE_JOINABLE;
  std::size_t stack = stack_size;
};

template <auto member, class T>
void bind_attribute(Bindings& bindings, const char* set, const char* get) {
  bindings.add(set, [](Attributes* attributes, T value) { return assign(&(attributes->*member), value), 0; });
  bindings.add(get, [](const Attributes* attributes, T* value) {
    will_read(attributes, sizeof *attributes);
    return assign(value, attributes->*member), 0;
  });
}

void bind_attributes(Bindings& bindings) {
  bindings.add({"pthread_attr_init", "pthread_attr_destroy"},
               [](Attributes* attributes) { return assign(attributes, {}), 0; });
  bind_attribute<&Attributes::detach_state, int>(bindings, "pthread_attr_setdetachstate",
                                                 "pthread_attr_getdetachstate");
  bind_attribute<&Attributes::stack, std::size_t>(bindings, "pthread_attr_setstacksize", "pthread_attr_getstacksize");
  bindings.add({"pthread_attr_setguardsize", "pthread_attr_setscope", "pthread_attr_setinheritsched",
                "pthread_attr_setschedpolicy", "pthread_attr_setschedparam"},
               [](Attributes* attributes) { return will_write(attributes, sizeof *attributes), 0; });
}

void fail_assertion(const char* condition) {
  run.in_model = false;
  fail(FailureKind::assertion, "assertion `" + std::string(condition), "` failed");
}

}  // namespace

void bind_threads(Bindings& bindings) {
  bindings.add("pthread_create",
               [](pthread_t* handle, const Attributes* attributes, void* (*entry)(void*), void* argument) {
                 if (attributes != nullptr) will_read(attributes, sizeof *attributes);
                 const bool detached = attributes != nullptr && attributes->detach_state == PTHREAD_CREATE_DETACHED;
                 create(handle, entry, argument);
                 return detached ? detach(*handle) : 0;
               });
  bindings.add("thrd_create", create);
  bindings.add("pthread_join", join);
  bindings.add("thrd_join", [](thrd_t handle, int* result) {
    if (join(handle, nullptr) != 0) return thrd_error;
    if (result != nullptr) run.symmetry.note_identity_used(handle - 1);
    if (result != nullptr) assign(result, static_cast<int>(address_of(run.threads[handle - 1].result)));
    return thrd_success;
  });
  bindings.add({"pthread_detach", "thrd_detach"}, detach);
  bindings.add({"pthread_self", "thrd_current", "gettid"}, own_handle);
  bindings.add({"pthread_exit", "thrd_exit"}, [](void* result) { throw ThreadExit{result}; });
  bindings.add("pthread_atfork", [] { return 0; });  // No model forks.
  bind_attributes(bindings);

  bindings.add("_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
               [](pthread_t* thread, void** state) {
                 will_write(state, sizeof *state);
                 const std::string_view bytes(static_cast<char*>(*state), allocated_size(*state));
                 start(thread, run_state, std::exchange(*state, nullptr), std::hash<std::string_view>()(bytes));
               });
  bindings.add("_ZNSt6thread4joinEv",
               [](pthread_t* thread) { let_go(thread, [](pthread_t handle) { return join(handle, nullptr); }); });
  bindings.add("_ZNSt6thread6detachEv", [](pthread_t* thread) { let_go(thread, detach); });
  bindings.add_variable("__libc_single_threaded", &single_threaded);

  bindings.add("__emutls_get_address", data_of);
  bindings.add("__once_proxy", [] { (*static_cast<void (**)()>(data_of(&once_call)))(); });
  bindings.add({"pthread_key_create", "tss_create"}, create_key);
  bindings.add({"pthread_key_delete", "tss_delete"}, [](pthread_key_t key) {
    for (Callback& entry : run.key_destructors) {
      if (address_of(entry.argument) == key) entry.function = nullptr;
    }
    return 0;
  });
  bindings.add({"pthread_getspecific", "tss_get"}, [](pthread_key_t key) { return *value_of(key); });
  bindings.add({"pthread_setspecific", "tss_set"},
               [](pthread_key_t key, void* value) { return assign(value_of(key), value), 0; });

  bindings.add({"__cxa_thread_atexit", "__cxa_thread_atexit_impl"}, [](void (*function)(void*), void* argument) {
    return add_handler(run.current->exit_handlers, {function, argument});
  });
  bindings.add({"__cxa_atexit", "atexit"}, [](void (*function)(void*), void* argument) {
    return add_handler(run.exit_handlers, {function, argument});
  });
  bindings.add("exit", [](int status) { exit_process(status, true); });
  bindings.add({"_exit", "_Exit", "quick_exit"}, [](int status) { exit_process(status, false); });
  bindings.add("abort", [] { fail(FailureKind::crash, "abort is called"); });
  bindings.add("__assert_fail", fail_assertion);
  bindings.add("_ZSt21__glibcxx_assert_failPKciS0_S0_",
               [](const char*, int, const char*, const char* condition) { fail_assertion(condition); });
}

}  // namespace ordo::runtime

// For the library's headers. The function runs after the thread's own variables have been destroyed.
extern "C" void __ordo_at_thread_exit(void (*function)(void*), void* argument) {
  auto& handlers = ordo::runtime::run.current->exit_handlers;
  handlers.insert(handlers.begin(), {function, argument});
}
extern "C" unsigned __ordo_thread_number() { return ordo::runtime::run.current->id; }
