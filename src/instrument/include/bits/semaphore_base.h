// Semaphores on the POSIX calls, which the runtime models, in place of libstdc++'s spinning.
#pragma once

#define _GLIBCXX_USE_POSIX_SEMAPHORE 1
#include_next <bits/semaphore_base.h>
