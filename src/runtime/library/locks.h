// The mutex, for the waits that let go of one.
#pragma once

#include <pthread.h>

namespace ordo::runtime {

// See `Operation::optional`.
int lock_mutex(pthread_mutex_t* mutex, bool optional);
int unlock_mutex(pthread_mutex_t* mutex);

}  // namespace ordo::runtime
