// Relacy's memory model, and the least `rl::context` that it runs in: one that answers `rand` and nothing else.
#pragma once

#include <cstdlib>

// Keeps out <relacy/context.hpp>, which would replace the global operator new.
#define RL_CONTEXT_HPP

// Each of these needs the one before it and does not include it.
// clang-format off
#include <relacy/thread_local_ctx.hpp>
#include <relacy/thread.hpp>
#include <relacy/atomic.hpp>
// clang-format on

namespace ordo::engine::relacy {

class BareContext : public rl::context {
 protected:
  BareContext(int width, rl::test_params& parameters) : rl::context(width, parameters) {}

  // Relacy finds its context through one global.
  void make_current() { rl::context_holder<>::instance_ = this; }

 private:
  using Info = rl::debug_info_param;
  using Size = std::size_t;

  // Relacy's own locks, heap, threads and reports are never used.
  int thread_local_alloc(void (*)(intptr_t)) final { std::abort(); }
  void thread_local_free(int) final { std::abort(); }
  void thread_local_set(int, intptr_t) final { std::abort(); }
  intptr_t thread_local_get(int) final { std::abort(); }
  Size get_addr_hash(const void*) final { std::abort(); }
  rl::atomic_data* atomic_ctor(void*) final { std::abort(); }
  void atomic_dtor(rl::atomic_data*) final { std::abort(); }
  rl::var_data* var_ctor() final { std::abort(); }
  void var_dtor(rl::var_data*) final { std::abort(); }
  rl::generic_mutex_data* mutex_ctor(bool, bool, bool, bool) final { std::abort(); }
  void mutex_dtor(rl::generic_mutex_data*) final { std::abort(); }
  rl::condvar_data* condvar_ctor(bool) final { std::abort(); }
  void condvar_dtor(rl::condvar_data*) final { std::abort(); }
  rl::sema_data* sema_ctor(bool, unsigned, unsigned) final { std::abort(); }
  void sema_dtor(rl::sema_data*) final { std::abort(); }
  rl::event_data* event_ctor(bool, bool) final { std::abort(); }
  void event_dtor(rl::event_data*) final { std::abort(); }
  void rl_global_fence() final { std::abort(); }
  void sched() final { std::abort(); }
  void yield(unsigned, Info) final { std::abort(); }
  void fail_test(const char*, rl::test_result_e, Info) final { std::abort(); }
  void rl_until(const char*, Info) final { std::abort(); }
  void* alloc(Size, bool, Info) final { std::abort(); }
  void* alloc(Size) final { std::abort(); }
  void free(void*, bool, Info) final { std::abort(); }
  void free(void*) final { std::abort(); }
  Size prev_alloc_size() final { std::abort(); }
  void set_debug_info(Info) final { std::abort(); }
  void fiber_proc_impl(int) final { std::abort(); }
  rl::unpark_reason park_current_thread(bool, bool, bool, Info) final { std::abort(); }
  void unpark_thread(rl::thread_id_t, bool, Info) final { std::abort(); }
  void switch_back(Info) final { std::abort(); }
  void atomic_thread_fence_acquire() final { std::abort(); }
  void atomic_thread_fence_release() final { std::abort(); }
  void atomic_thread_fence_acq_rel() final { std::abort(); }
  void atomic_thread_fence_seq_cst() final { std::abort(); }
  rl::win_waitable_object* create_thread(void* (*)(void*), void*) final { std::abort(); }
  rl::unpark_reason wfmo_park(void**, rl::win_waitable_object**, Size, bool, bool, Info) final { std::abort(); }
  rl::thread_id_t get_thread_count() const final { std::abort(); }
};

}  // namespace ordo::engine::relacy
