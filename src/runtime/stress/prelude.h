// Comes before every source file of a stressed program.
#pragma once
#pragma clang system_header

// The program must compile as it ships, not as it would under ThreadSanitizer.
#undef __SANITIZE_THREAD__
#undef __has_feature
#define __has_feature(name) __ORDO_SECOND(__ORDO_HIDDEN_##name, __has_extension(name), ~)
#define __ORDO_HIDDEN_thread_sanitizer ~, 0
#define __ORDO_SECOND(...) __ORDO_SECOND_OF(__VA_ARGS__)
#define __ORDO_SECOND_OF(first, second, ...) second

// ThreadSanitizer makes every compare-exchange strong. `__ordo_weak` marks the next one as weak and returns 0;
// `__ordo_exchanged` gives its result, which is false if it was made to fail.
#ifdef __cplusplus
extern "C" int __ordo_weak(bool) __attribute__((__nothrow__));
extern "C" bool __ordo_exchanged(bool) __attribute__((__nothrow__));
#else
int __ordo_weak(_Bool);
_Bool __ordo_exchanged(_Bool);
#endif

// The commas in `f<a, b>()` split a macro's arguments, so `weak` is found from the end.
#define __ORDO_ELEVENTH(a, b, c, d, e, f, g, h, i, j, eleventh, ...) eleventh
#define __ORDO_MARK(...) __ORDO_ELEVENTH(__VA_ARGS__, __ORDO_10, __ORDO_9, __ORDO_8, __ORDO_7, __ORDO_6, ~)(__VA_ARGS__)
#define __ORDO_6(object, expected, desired, weak, ...) object, expected, desired, __ordo_weak(weak), __VA_ARGS__
#define __ORDO_7(first, ...) first, __ORDO_6(__VA_ARGS__)
#define __ORDO_8(first, ...) first, __ORDO_7(__VA_ARGS__)
#define __ORDO_9(first, ...) first, __ORDO_8(__VA_ARGS__)
#define __ORDO_10(first, ...) first, __ORDO_9(__VA_ARGS__)

#define __atomic_compare_exchange(...) __ordo_exchanged(__atomic_compare_exchange(__ORDO_MARK(__VA_ARGS__)))
#define __atomic_compare_exchange_n(...) __ordo_exchanged(__atomic_compare_exchange_n(__ORDO_MARK(__VA_ARGS__)))
#define __c11_atomic_compare_exchange_weak(...) \
  __ordo_exchanged(__c11_atomic_compare_exchange_weak(__VA_ARGS__ | __ordo_weak(1)))
