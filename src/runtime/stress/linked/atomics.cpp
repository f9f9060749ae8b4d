// Stands between the program and ThreadSanitizer's atomic operations, which the linker renames to `__real_*`.
#include <utility>

#include "engine/order.h"
#include "runtime/stress/linked/delays.h"
#include "runtime/stress/linked/fences.h"
#include "runtime/stress/linked/round.h"
#include "runtime/stress/linked/stale_loads.h"

namespace ordo::stress {
namespace {

constexpr unsigned odds_against_failure = 8;

constinit thread_local bool next_is_weak = false;
constinit thread_local bool made_to_fail = false;

// The compiler has already turned consume into acquire. Higher bits are hints for the processor.
Order order_of(int order) { return static_cast<Order>(order & 7); }

// The common start and end of every operation.
template <class T>
class Operation {
 public:
  Operation(const volatile T* address, void* place)
      : caller_((perturb(place), place)), address_(address), history_(address, sizeof(T)) {}

  T read(T latest, int order, bool may_be_stale = false) {
    const T seen = static_cast<T>(history_.load(latest, order_of(order), may_be_stale));
    note_read(address_, order_of(order), may_be_stale && round.stale_loads);
    return seen;
  }

  void wrote(T before, T after, int order, bool is_update) {
    history_.store(before, after, order_of(order), is_update);
    if (before != after) count(&ThreadRecord::changes);
  }

 private:
  CalledFrom caller_;
  const volatile T* address_;
  History history_;
};

template <class T>
T load(T (*real)(const volatile T*, int), const volatile T* address, int order, void* place) {
  Operation operation(address, place);
  return operation.read(real(address, order), order, /*may_be_stale=*/true);
}

template <class T>
void store(void (*real)(volatile T*, T, int), volatile T* address, T value, int order, void* place) {
  Operation<T> operation(address, place);
  note_write(address, order_of(order));
  const T before = *address;
  real(address, value, order);
  operation.wrote(before, value, order, /*is_update=*/false);
}

template <class T>
T update(T (*real)(volatile T*, T, int), volatile T* address, T operand, int order, void* place) {
  Operation<T> operation(address, place);
  note_write(address, order_of(order));
  const T before = operation.read(real(address, operand, order), order);
  operation.wrote(before, *address, order, /*is_update=*/true);
  return before;
}

template <class T>
T compare_exchange(T (*real)(volatile T*, T, T, int, int), T (*real_load)(const volatile T*, int), volatile T* address,
                   T expected, T desired, int order, int failure_order, void* place) {
  const bool fails = std::exchange(next_is_weak, false) && one_in(odds_against_failure);
  Operation<T> operation(address, place);
  if (fails) {
    const T seen = operation.read(real_load(address, failure_order), failure_order);
    made_to_fail = true;
    return seen;
  }
  note_write(address, order_of(order));
  const T before = real(address, expected, desired, order, failure_order);
  operation.read(before, before == expected ? order : failure_order);
  if (before == expected) operation.wrote(before, desired, order, /*is_update=*/true);
  return before;
}

}  // namespace

#define ORDO_WRAP_UPDATE(bits, T, name)                                                                       \
  T __real___tsan_atomic##bits##_##name(volatile T*, T, int);                                                 \
  T __wrap___tsan_atomic##bits##_##name(volatile T* address, T operand, int order) {                          \
    return update(__real___tsan_atomic##bits##_##name, address, operand, order, __builtin_return_address(0)); \
  }

#define ORDO_WRAP_SIZE(bits, T)                                                                                   \
  T __real___tsan_atomic##bits##_load(const volatile T*, int);                                                    \
  T __wrap___tsan_atomic##bits##_load(const volatile T* address, int order) {                                     \
    return load(__real___tsan_atomic##bits##_load, address, order, __builtin_return_address(0));                  \
  }                                                                                                               \
  void __real___tsan_atomic##bits##_store(volatile T*, T, int);                                                   \
  void __wrap___tsan_atomic##bits##_store(volatile T* address, T value, int order) {                              \
    store(__real___tsan_atomic##bits##_store, address, value, order, __builtin_return_address(0));                \
  }                                                                                                               \
  T __real___tsan_atomic##bits##_compare_exchange_val(volatile T*, T, T, int, int);                               \
  T __wrap___tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected, T desired, int order,      \
                                                      int failure) {                                              \
    return compare_exchange(__real___tsan_atomic##bits##_compare_exchange_val, __real___tsan_atomic##bits##_load, \
                            address, expected, desired, order, failure, __builtin_return_address(0));             \
  }                                                                                                               \
  ORDO_WRAP_UPDATE(bits, T, exchange)                                                                             \
  ORDO_WRAP_UPDATE(bits, T, fetch_add)                                                                            \
  ORDO_WRAP_UPDATE(bits, T, fetch_sub)                                                                            \
  ORDO_WRAP_UPDATE(bits, T, fetch_and)                                                                            \
  ORDO_WRAP_UPDATE(bits, T, fetch_or)                                                                             \
  ORDO_WRAP_UPDATE(bits, T, fetch_xor)                                                                            \
  ORDO_WRAP_UPDATE(bits, T, fetch_nand)

extern "C" {

ORDO_WRAP_SIZE(8, std::uint8_t)
ORDO_WRAP_SIZE(16, std::uint16_t)
ORDO_WRAP_SIZE(32, std::uint32_t)
ORDO_WRAP_SIZE(64, std::uint64_t)
ORDO_WRAP_SIZE(128, unsigned __int128)

void __wrap___tsan_atomic_thread_fence(int order) {
  perturb(__builtin_return_address(0));
  std::atomic_thread_fence(std::memory_order_seq_cst);
  note_fence(order_of(order));
  stale_fence(order_of(order));
}

int __ordo_weak(bool weak) {
  next_is_weak = weak;
  return 0;
}

bool __ordo_exchanged(bool exchanged) {
  next_is_weak = false;  // An atomic too wide for the processor never gets here.
  return !std::exchange(made_to_fail, false) && exchanged;
}

}  // extern "C"

}  // namespace ordo::stress
