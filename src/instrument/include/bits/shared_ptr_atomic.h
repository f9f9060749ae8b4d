// std::atomic<std::shared_ptr> lets go of its inner lock with a relaxed order after a load, which is a race in the
// C++ model though not on any processor. A model gets what the standard promises.
#pragma once
#include <bits/atomic_base.h>

#pragma push_macro("memory_order_relaxed")
#undef memory_order_relaxed
#define memory_order_relaxed memory_order_seq_cst
#include_next <bits/shared_ptr_atomic.h>
#pragma pop_macro("memory_order_relaxed")
