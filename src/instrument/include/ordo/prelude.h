// Comes before every source file of a model.
//
// Clang turns consume into acquire, and an order that is not a constant into a switch. So each atomic builtin is
// given the constant `relaxed`, after a call that hands the real order to the pass.
#pragma once
#pragma clang system_header

#define __ORDO_MODEL 1

#ifdef __cplusplus
extern "C" void __ordo_order(int) __attribute__((__nothrow__));
#define __ORDO_ORDER(order) (::__ordo_order(static_cast<int>(order)), 0)
#else
void __ordo_order(int);
#define __ORDO_ORDER(order) (__ordo_order((int)(order)), 0)
#endif

#ifdef __ORDO_DEPENDENCIES
__attribute__((__weak__)) char __ordo_follows_dependencies;
#endif

// The commas in `f<a, b>()` split a macro's arguments, so the orders are found from the end.
#define __ORDO_PICK(a, b, c, d, e, f, g, h, i, j, k, l, pick, ...) pick
#define __ORDO_LAST(...) __ORDO_COUNTED(__ORDO_LAST_, __VA_ARGS__)
#define __ORDO_COUNTED(prefix, ...) \
  __ORDO_JOIN(prefix, __ORDO_PICK(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))(__VA_ARGS__)
#define __ORDO_JOIN(a, b) __ORDO_JOIN_NOW(a, b)
#define __ORDO_JOIN_NOW(a, b) a##b
#define __ORDO_LAST_2(a, order) a, __ORDO_ORDER(order)
#define __ORDO_LAST_3(a, ...) a, __ORDO_LAST_2(__VA_ARGS__)
#define __ORDO_LAST_4(a, ...) a, __ORDO_LAST_3(__VA_ARGS__)
#define __ORDO_LAST_5(a, ...) a, __ORDO_LAST_4(__VA_ARGS__)
#define __ORDO_LAST_6(a, ...) a, __ORDO_LAST_5(__VA_ARGS__)
#define __ORDO_LAST_7(a, ...) a, __ORDO_LAST_6(__VA_ARGS__)
#define __ORDO_LAST_8(a, ...) a, __ORDO_LAST_7(__VA_ARGS__)
#define __ORDO_BOTH(...) __ORDO_COUNTED(__ORDO_BOTH_, __VA_ARGS__)
#define __ORDO_BOTH_5(a, b, c, success, failure) a, b, c, __ORDO_ORDER(success), __ORDO_ORDER(failure)
#define __ORDO_BOTH_6(a, ...) a, __ORDO_BOTH_5(__VA_ARGS__)
#define __ORDO_BOTH_7(a, ...) a, __ORDO_BOTH_6(__VA_ARGS__)
#define __ORDO_BOTH_8(a, ...) a, __ORDO_BOTH_7(__VA_ARGS__)
#define __ORDO_BOTH_9(a, ...) a, __ORDO_BOTH_8(__VA_ARGS__)
#define __ORDO_BOTH_10(a, ...) a, __ORDO_BOTH_9(__VA_ARGS__)
#define __ORDO_BOTH_11(a, ...) a, __ORDO_BOTH_10(__VA_ARGS__)
#define __ORDO_BOTH_12(a, ...) a, __ORDO_BOTH_11(__VA_ARGS__)

#define __atomic_load(...) __atomic_load(__ORDO_LAST(__VA_ARGS__))
#define __atomic_load_n(...) __atomic_load_n(__ORDO_LAST(__VA_ARGS__))
#define __atomic_store(...) __atomic_store(__ORDO_LAST(__VA_ARGS__))
#define __atomic_store_n(...) __atomic_store_n(__ORDO_LAST(__VA_ARGS__))
#define __atomic_exchange(...) __atomic_exchange(__ORDO_LAST(__VA_ARGS__))
#define __atomic_exchange_n(...) __atomic_exchange_n(__ORDO_LAST(__VA_ARGS__))
#define __atomic_test_and_set(...) __atomic_test_and_set(__ORDO_LAST(__VA_ARGS__))
#define __atomic_clear(...) __atomic_clear(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_add(...) __atomic_fetch_add(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_sub(...) __atomic_fetch_sub(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_and(...) __atomic_fetch_and(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_or(...) __atomic_fetch_or(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_xor(...) __atomic_fetch_xor(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_nand(...) __atomic_fetch_nand(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_min(...) __atomic_fetch_min(__ORDO_LAST(__VA_ARGS__))
#define __atomic_fetch_max(...) __atomic_fetch_max(__ORDO_LAST(__VA_ARGS__))
#define __atomic_add_fetch(...) __atomic_add_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_sub_fetch(...) __atomic_sub_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_and_fetch(...) __atomic_and_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_or_fetch(...) __atomic_or_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_xor_fetch(...) __atomic_xor_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_nand_fetch(...) __atomic_nand_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_min_fetch(...) __atomic_min_fetch(__ORDO_LAST(__VA_ARGS__))
#define __atomic_max_fetch(...) __atomic_max_fetch(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_load(...) __c11_atomic_load(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_store(...) __c11_atomic_store(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_exchange(...) __c11_atomic_exchange(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_add(...) __c11_atomic_fetch_add(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_sub(...) __c11_atomic_fetch_sub(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_and(...) __c11_atomic_fetch_and(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_or(...) __c11_atomic_fetch_or(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_xor(...) __c11_atomic_fetch_xor(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_nand(...) __c11_atomic_fetch_nand(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_min(...) __c11_atomic_fetch_min(__ORDO_LAST(__VA_ARGS__))
#define __c11_atomic_fetch_max(...) __c11_atomic_fetch_max(__ORDO_LAST(__VA_ARGS__))
#define __atomic_compare_exchange(...) __atomic_compare_exchange(__ORDO_BOTH(__VA_ARGS__))
#define __atomic_compare_exchange_n(...) __atomic_compare_exchange_n(__ORDO_BOTH(__VA_ARGS__))
#define __c11_atomic_compare_exchange_strong(...) __c11_atomic_compare_exchange_strong(__ORDO_BOTH(__VA_ARGS__))
#define __c11_atomic_compare_exchange_weak(...) __c11_atomic_compare_exchange_weak(__ORDO_BOTH(__VA_ARGS__))

// A relaxed fence would leave no instruction for the pass to find.
#define __atomic_thread_fence(...) __atomic_thread_fence(__ORDO_ORDER((__VA_ARGS__)) + __ATOMIC_SEQ_CST)
#define __c11_atomic_thread_fence(...) __atomic_thread_fence(__VA_ARGS__)
