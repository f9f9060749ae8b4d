// The formats of printf, for the functions that print to a file.
#pragma once

#include <cstdarg>

namespace ordo::runtime {

// Marks all that formatting touches apart from its output, and returns the length of that. Leaves `arguments` unused.
int measure_formatted(const char* format, va_list arguments);

}  // namespace ordo::runtime

// The body of a function whose last parameters are `format` and an ellipsis.
#define ORDO_WITH_ARGUMENTS(call) \
  va_list arguments;              \
  va_start(arguments, format);    \
  const int result = call;        \
  va_end(arguments);              \
  return result
