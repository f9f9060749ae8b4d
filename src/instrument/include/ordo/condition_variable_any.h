// std::condition_variable_any as a plain condition variable that takes any lock. The library's has a mutex and a
// reference count of its own, whose orders multiply the search and order more than the standard promises.
#pragma once
#pragma clang system_header

// As `ordo::runtime::AnyLock`.
struct __ordo_any_lock {
  void (*__unlock)(void*);
  void (*__lock)(void*);
  void (*__stoppably)(const void* __token, void* __condition, void (*__sleep)(void*), void* __argument);
};
extern "C" void __ordo_condition_variable_wait(void* __condition, const __ordo_any_lock*, void* __lock,
                                               const void* __token, const timespec* __deadline);

namespace std {

class condition_variable_any {
 public:
  void notify_one() noexcept { _M_condition.notify_one(); }
  void notify_all() noexcept { _M_condition.notify_all(); }

  template <class _Lock>
  __attribute__((__always_inline__)) void wait(_Lock& __lock) {
    _M_wait(__lock, nullptr, nullptr);
  }
  template <class _Lock, class _Predicate>
  void wait(_Lock& __lock, _Predicate __predicate) {
    while (!__predicate()) wait(__lock);
  }
  template <class _Lock, class _Clock, class _Duration>
  cv_status wait_until(_Lock& __lock, const chrono::time_point<_Clock, _Duration>& __deadline) {
    return _M_times_out(__lock, nullptr, __deadline) ? cv_status::timeout : cv_status::no_timeout;
  }
  template <class _Lock, class _Clock, class _Duration, class _Predicate>
  bool wait_until(_Lock& __lock, const chrono::time_point<_Clock, _Duration>& __deadline, _Predicate __predicate) {
    while (!__predicate()) {
      if (_M_times_out(__lock, nullptr, __deadline)) return __predicate();
    }
    return true;
  }
  template <class _Lock, class _Rep, class _Period>
  cv_status wait_for(_Lock& __lock, const chrono::duration<_Rep, _Period>& __time) {
    return wait_until(__lock, _S_after(__time));
  }
  template <class _Lock, class _Rep, class _Period, class _Predicate>
  bool wait_for(_Lock& __lock, const chrono::duration<_Rep, _Period>& __time, _Predicate __predicate) {
    return wait_until(__lock, _S_after(__time), std::move(__predicate));
  }

#ifdef __cpp_lib_jthread
  // The tokens are not copied, since each copy would be two more operations.
  template <class _Lock, class _Predicate>
  bool wait(_Lock& __lock, const stop_token& __token, _Predicate __predicate) {
    while (!__token.stop_requested()) {
      if (__predicate()) return true;
      _M_wait(__lock, &__token, nullptr);
    }
    return __predicate();
  }
  template <class _Lock, class _Clock, class _Duration, class _Predicate>
  bool wait_until(_Lock& __lock, const stop_token& __token, const chrono::time_point<_Clock, _Duration>& __deadline,
                  _Predicate __predicate) {
    while (!__token.stop_requested()) {
      if (__predicate()) return true;
      if (_M_times_out(__lock, &__token, __deadline)) break;
    }
    return __predicate();
  }
  template <class _Lock, class _Rep, class _Period, class _Predicate>
  bool wait_for(_Lock& __lock, const stop_token& __token, const chrono::duration<_Rep, _Period>& __time,
                _Predicate __predicate) {
    return wait_until(__lock, __token, _S_after(__time), std::move(__predicate));
  }
#endif

 private:
  using _Steady = chrono::steady_clock;

  template <class _Rep, class _Period>
  static _Steady::time_point _S_after(const chrono::duration<_Rep, _Period>& __time) {
    return _Steady::now() + chrono::duration_cast<_Steady::duration>(__time);
  }

  static void _S_stoppably(const void* __token, void* __condition, void (*__sleep)(void*), void* __argument) {
#ifdef __cpp_lib_jthread
    const stop_callback __notifies(*static_cast<const stop_token*>(__token),
                                   [__condition] { static_cast<condition_variable*>(__condition)->notify_all(); });
#endif
    __sleep(__argument);
  }
  template <class _Lock>
  static void _S_unlock(void* __lock) {
    static_cast<_Lock*>(__lock)->unlock();
  }
  template <class _Lock>
  static void _S_lock(void* __lock) noexcept {
    static_cast<_Lock*>(__lock)->lock();
  }

  template <class _Lock>
  __attribute__((__always_inline__)) void _M_wait(_Lock& __lock, const void* __token, const timespec* __deadline) {
    static constexpr __ordo_any_lock __any = {_S_unlock<_Lock>, _S_lock<_Lock>, _S_stoppably};
    ::__ordo_condition_variable_wait(&_M_condition, &__any, std::addressof(__lock), __token, __deadline);
  }
  __attribute__((__always_inline__)) void _M_wait(unique_lock<mutex>& __lock, const void* __token,
                                                  const timespec* __deadline) {
    static constexpr __ordo_any_lock __plain = {nullptr, nullptr, _S_stoppably};
    if (!__lock.owns_lock()) __throw_system_error(int(errc::operation_not_permitted));
    ::__ordo_condition_variable_wait(&_M_condition, &__plain, __lock.mutex(), __token, __deadline);
  }

  // The steady clock and the system's are the same in a model.
  template <class _Lock, class _Clock, class _Duration>
  __attribute__((__always_inline__)) bool _M_times_out(_Lock& __lock, const void* __token,
                                                       const chrono::time_point<_Clock, _Duration>& __deadline) {
    const timespec __time = is_same<_Clock, _Steady>::value || is_same<_Clock, chrono::system_clock>::value
                                ? _S_timespec(__deadline.time_since_epoch())
                                : _S_timespec(_S_after(__deadline - _Clock::now()).time_since_epoch());
    _M_wait(__lock, __token, &__time);
    return !(_Clock::now() < __deadline);
  }
  template <class _Duration>
  __attribute__((__always_inline__)) static timespec _S_timespec(_Duration __time) {
    const auto __seconds = chrono::duration_cast<chrono::seconds>(__time);
    return {__seconds.count(), chrono::__detail::ceil<chrono::nanoseconds>(__time - __seconds).count()};
  }

  condition_variable _M_condition;
};

}  // namespace std
