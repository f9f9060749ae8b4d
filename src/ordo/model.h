// Two optional helpers for models, in C and C++. A model that uses them still compiles and runs natively.
#pragma once

#ifdef __ORDO_MODEL

#ifdef __cplusplus
extern "C" {
#endif
void __ordo_assume(int condition);
int __ordo_choose(int count);
#ifdef __cplusplus
}
#endif

#define ordo_assume(condition) __ordo_assume((condition) ? 1 : 0)
#define ordo_choose(count) __ordo_choose(count)

#else

#include <stdlib.h>
#include <time.h>

// Executions in which `condition` is false are of no interest. Natively the program ends there, successfully.
#define ordo_assume(condition) ((condition) ? (void)0 : _Exit(0))

// Any number from 0 to `count` - 1; the exhaustive search tries them all. Natively the clock picks one.
static inline int ordo_choose(int count) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (int)(((unsigned long long)now.tv_nsec * 2654435761U >> 16) % (unsigned)count);
}

#endif
