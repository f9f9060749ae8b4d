// Has std::string compiled into the model in every language version, where its accesses are seen.
#pragma once
#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
