// Atomic waits as the standard describes them, in place of libstdc++'s spinning and shared futex table.
#pragma once

#define __atomic_wait_address_v __ordo_replaced_wait_for_change
#define __atomic_wait_address __ordo_replaced_wait_for_condition
#define __atomic_notify_address __ordo_replaced_notify
#include_next <bits/atomic_wait.h>
#undef __atomic_wait_address_v
#undef __atomic_wait_address
#undef __atomic_notify_address

extern "C" {
void __ordo_enter_wait(const volatile void*) noexcept;
void __ordo_finish_wait(const volatile void*, bool sleep) noexcept;
void __ordo_notify(const volatile void*, bool all) noexcept;
void __ordo_blocked() noexcept;
}

namespace std {

// A waiter that reads the old value again after it has made itself known sleeps until a notification.
template <typename _Tp, typename _Load>
void __atomic_wait_address_v(const _Tp* __address, _Tp __old, _Load __load) noexcept {
  const auto __unchanged = [&] {
    const _Tp __now = __load();
    return __builtin_memcmp(__builtin_addressof(__old), __builtin_addressof(__now), sizeof(_Tp)) == 0;
  };
  while (__unchanged()) {
    ::__ordo_enter_wait(__address);
    ::__ordo_finish_wait(__address, __unchanged());
  }
}

// Latches and barriers lose no notification, so they wait for the condition itself.
template <typename _Tp, typename _Condition>
void __atomic_wait_address(const _Tp*, _Condition __condition) noexcept {
  while (!__condition()) ::__ordo_blocked();
}

template <typename _Tp>
void __atomic_notify_address(const _Tp* __address, bool __all) noexcept {
  ::__ordo_notify(__address, __all);
}

}  // namespace std
