// libm and the compiler's arithmetic helpers. Those that take and give only numbers are let through, those with a
// pointer or a variable are modelled, and the rest are refused.
#include <fnmatch.h>

#include <cfenv>
#include <cmath>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

// For a function each of whose pointers takes one result.
template <class Result, class... Arguments>
struct Shape {
  template <Result (*function)(Arguments...)>
  static Result model(Arguments... arguments) {
    const auto mark = []<class Argument>([[maybe_unused]] Argument argument) {
      if constexpr (std::is_same_v<Argument, const char*>) {
        will_read_text(argument);
      } else if constexpr (std::is_pointer_v<Argument>) {
        will_write(argument, sizeof *argument);
      }
    };
    (mark(arguments), ...);
    return function(arguments...);
  }
};

// Only a program that looks at `signgam` can tell that two calls write it.
template <class Number, Number (*function)(Number, int*)>
Number log_gamma(Number number) {
  int sign = 0;
  const Number result = function(number, &sign);
  if (void* variable = run.image->copy_of(&signgam)) assign(static_cast<int*>(variable), sign);
  return result;
}

}  // namespace

bool is_arithmetic(const char* symbol) {
  constexpr char functions[] =
      "@(?(c)?(a)@(sin|cos|tan)?(h)|atan2|?(c)@(exp|log|log10|pow|sqrt)|exp2|exp10|expm1|log1p|log2|?(i|l)logb|cbrt|"
      "hypot|erf?(c)|tgamma|[jy][01n]|ceil|floor|trunc|?(l|ll)@(round|rint)|roundeven|nearbyint|fmod|remainder|drem|"
      "fabs|fdim|fma|@(fmax|fmin)?(mag)|copysign|next@(after|toward|up|down)|ldexp|scalb?(n|ln)|significand|"
      "c@(abs|arg|imag|real|onj|proj)|?(__)@(isnan|isinf|finite)|__@(fpclassify|signbit|issignaling))"
      "?(f|l|f32|f64|f128|f32x|f64x)";
  // The last letters name the types. No helper with four operands is listed, because the fourth is a pointer.
  constexpr char helpers[] = "__@(+([a-z])[sdtxhb][ifc][23]|@(fix|float)+([a-z]))";
  return fnmatch(functions, symbol, FNM_EXTMATCH) == 0 || fnmatch(helpers, symbol, FNM_EXTMATCH) == 0;
}

void bind_numbers(Bindings& bindings) {
#define ORDO_BIND_FOR(T, suffix)                                                       \
  bindings.add("frexp" #suffix, Shape<T, T, int*>::model<::frexp##suffix>);            \
  bindings.add("modf" #suffix, Shape<T, T, T*>::model<::modf##suffix>);                \
  bindings.add("remquo" #suffix, Shape<T, T, T, int*>::model<::remquo##suffix>);       \
  bindings.add("sincos" #suffix, Shape<void, T, T*, T*>::model<::sincos##suffix>);     \
  bindings.add("nan" #suffix, Shape<T, const char*>::model<::nan##suffix>);            \
  bindings.add("lgamma" #suffix "_r", Shape<T, T, int*>::model<::lgamma##suffix##_r>); \
  bindings.add("lgamma" #suffix, log_gamma<T, ::lgamma##suffix##_r>)
  ORDO_BIND_FOR(float, f);
  ORDO_BIND_FOR(double, );
  ORDO_BIND_FOR(long double, l);
#undef ORDO_BIND_FOR

  // A fiber has a rounding mode of its own, and inherits its maker's. It shares some of the exception flags with the
  // others, so the functions on those are refused.
  bindings.add("fegetround", [] { return std::fegetround(); });
  bindings.add("fesetround", [](int mode) {
    if (mode != std::fegetround()) run.current->loops.note_effect();
    return std::fesetround(mode);
  });
}

}  // namespace ordo::runtime
