// A stream buffer of the user's inherits xsputn and xsgetn, which go on copying after its overflow or underflow has
// changed the area. Compiled into the model, their accesses are seen when they happen.
#pragma once

#pragma push_macro("_GLIBCXX_EXTERN_TEMPLATE")
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
#include_next <bits/streambuf.tcc>
#pragma pop_macro("_GLIBCXX_EXTERN_TEMPLATE")
