#include "runtime/library/library.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "instrument/opaque.h"
#include "runtime/execution.h"
#include "runtime/gtest/library.h"

namespace ordo::runtime {

namespace {

// They touch no memory of the program's, or only what the compiler has made for them.
constexpr std::string_view harmless[] = {
    "__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc", "__errno_location", "abs", "labs", "llabs", "div",
    "ldiv", "lldiv", "ffs", "ffsl", "ffsll", "isalnum", "isalpha", "isblank", "iscntrl", "isdigit", "isgraph",
    "islower", "isprint", "ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper", "htonl", "htons", "ntohl",
    "ntohs", "strerror", "getpagesize", "difftime", "ldexp", "ldexpf", "ldexpl", "scalbn", "copysign", "isnan", "isinf",
    "pthread_equal", "thrd_equal", "sched_get_priority_max", "sched_get_priority_min",
    // Exceptions and casts.
    "__cxa_allocate_exception", "__cxa_free_exception", "__cxa_init_primary_exception", "__cxa_throw", "__cxa_rethrow",
    "__cxa_begin_catch", "__cxa_get_exception_ptr", "__cxa_call_terminate", "__cxa_call_unexpected", "__cxa_bad_cast",
    "__cxa_bad_typeid", "__cxa_throw_bad_array_new_length", "__cxa_current_exception_type", "__dynamic_cast",
    "__gxx_personality_v0", "_ZSt9terminatev", "_ZSt18uncaught_exceptionv", "_ZSt19uncaught_exceptionsv",
    "_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv", "_ZNSt15__exception_ptr13exception_ptrC1EPv",
    "_ZNKSt15__exception_ptr13exception_ptr20__cxa_exception_typeEv",
    // The default memory resource, which calls operator new.
    "_ZNSt3pmr20get_default_resourceEv", "_ZNSt3pmr19new_delete_resourceEv", "_ZNSt3pmr15memory_resourceD2Ev"};

// A refusal needs the function's name, and so a function of its own.
constexpr std::size_t named_refusals = 256;
std::vector<std::string> refused;

template <std::size_t... numbers>
const void* refusal(std::size_t number, std::index_sequence<numbers...>) {
  static constexpr std::array<void (*)(), named_refusals + 1> functions{
      [] { refuse("a call of ", refused[numbers]); }..., [] { refuse("this call of a function outside the program"); }};
  return reinterpret_cast<const void*>(functions[std::min(number, named_refusals)]);
}

Bindings all_bindings() {
  Bindings bindings;
  for (const auto bind : {bind_allocation, bind_containers, bind_environment, bind_exceptions, bind_locks, bind_output,
                          bind_strings, bind_threads, bind_waits, bind_wide_atomics, bind_googletest}) {
    bind(bindings);
  }
  return bindings;
}

bool is_variable_or_arithmetic(const void* target) {
  Dl_info place;
  const Elf64_Sym* symbol = nullptr;
  if (dladdr1(target, &place, reinterpret_cast<void**>(const_cast<Elf64_Sym**>(&symbol)), RTLD_DL_SYMENT) == 0)
    return false;
  const std::string_view file = place.dli_fname;
  return (symbol != nullptr && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT) || file.find("/libm.so") != file.npos ||
         file.find("/libgcc_s.so") != file.npos;
}

}  // namespace

const void* Bindings::find(std::string_view symbol) const {
  const auto found = table_.find(symbol);
  return found == table_.end() ? nullptr : found->second;
}

const void* resolve_import(const char* symbol, bool weak) {
  static const Bindings bindings = all_bindings();
  if (const void* model = bindings.find(symbol)) return model;

  const void* real = dlsym(RTLD_DEFAULT, symbol);
  if (real == nullptr && weak) return nullptr;
  if (real != nullptr && is_googletest_helper(symbol)) return real;
  const std::string_view name = symbol;
  if (real != nullptr && (name.starts_with("__ordo_") || std::ranges::count(harmless, name) != 0)) return real;
  const std::string readable = name.starts_with("_Z") ? demangle(symbol) : symbol;
  if (real != nullptr && (abi::is_opaque_library_function(name, readable) || is_variable_or_arithmetic(real)))
    return real;
  refused.push_back("`" + readable + (real == nullptr ? "`, which is not defined in the given files" : "`"));
  return refusal(refused.size() - 1, std::make_index_sequence<named_refusals>());
}

std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      __cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name != nullptr ? name.get() : symbol;
}

}  // namespace ordo::runtime
