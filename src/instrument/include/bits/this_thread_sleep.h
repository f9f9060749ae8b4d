// A sleep as one call that takes a number, so that the pass can tell a back-off from the state of a loop.
#pragma once
#include <bits/chrono.h>

#define sleep_for __ordo_replaced_sleep_for
#include_next <bits/this_thread_sleep.h>
#undef sleep_for

extern "C" void __ordo_sleep(long long nanoseconds) noexcept;

namespace std::this_thread {

template <typename _Rep, typename _Period>
__attribute__((__always_inline__)) inline void sleep_for(const chrono::duration<_Rep, _Period>& __time) {
  const double __nanoseconds = chrono::duration<double, nano>(__time).count();
  ::__ordo_sleep(static_cast<long long>(__builtin_fmin(__nanoseconds, 1e17)));
}

}  // namespace std::this_thread
