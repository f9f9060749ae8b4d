// shared_ptr reads its two 32-bit counts with one 64-bit load, which has no meaning in the C++ memory model.
// libstdc++ leaves that short cut out for ThreadSanitizer, and for this one header a model asks the same.
#pragma once
#include <bits/allocated_ptr.h>
#include <ext/atomicity.h>
#include <ext/concurrence.h>

#pragma push_macro("_GLIBCXX_TSAN")
#undef _GLIBCXX_TSAN
#define _GLIBCXX_TSAN 1
#include_next <bits/shared_ptr_base.h>
#pragma pop_macro("_GLIBCXX_TSAN")
