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
    "ntohs", "strerror", "getpagesize", "difftime", "imaxabs", "isascii", "pthread_equal", "thrd_equal",
    "sched_get_priority_max", "sched_get_priority_min",
    // Exceptions and casts.
    "__cxa_allocate_exception", "__cxa_free_exception", "__cxa_init_primary_exception", "__cxa_throw", "__cxa_rethrow",
    "__cxa_begin_catch", "__cxa_get_exception_ptr", "__cxa_call_terminate", "__cxa_call_unexpected", "__cxa_bad_cast",
    "__cxa_bad_typeid", "__cxa_get_globals", "__cxa_throw_bad_array_new_length", "__cxa_current_exception_type",
    "_Unwind_Resume", "__gxx_personality_v0", "__gcc_personality_v0", "_ZSt9terminatev", "_ZSt18uncaught_exceptionv",
    "_ZSt19uncaught_exceptionsv", "_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv",
    "_ZNSt15__exception_ptr13exception_ptrC1EPv", "_ZNKSt15__exception_ptr13exception_ptr20__cxa_exception_typeEv",
    // The memory resources that have no state.
    "_ZNSt3pmr19new_delete_resourceEv", "_ZNSt3pmr20null_memory_resourceEv"};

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
  for (const auto bind : {bind_allocation, bind_calendar, bind_conditions, bind_containers, bind_environment,
                          bind_exceptions, bind_formats, bind_locks, bind_numbers, bind_output, bind_scheduling,
                          bind_strings, bind_threads, bind_waits, bind_wide_atomics, bind_googletest}) {
    bind(bindings);
  }
  return bindings;
}

// Null for a function.
const Elf64_Sym* variable_at(const void* target) {
  Dl_info place;
  Elf64_Sym* symbol = nullptr;
  if (dladdr1(target, &place, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) == 0) return nullptr;
  return symbol != nullptr && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? symbol : nullptr;
}

const void* find_target(const char* symbol, bool weak) {
  static const Bindings bindings = all_bindings();
  if (const void* model = bindings.find(symbol)) return model;

  const std::string_view name = symbol;
  const void* real = dlsym(RTLD_DEFAULT, symbol);
  if (real == nullptr && weak && !abi::is_announced(name)) return nullptr;
  if (real != nullptr && (name.starts_with("__ordo_") || std::ranges::count(harmless, name) != 0)) return real;
  if (const void* helper = googletest_helper(symbol, real)) return helper;
  const std::string readable = name.starts_with("_Z") ? demangle(symbol) : symbol;
  if (real != nullptr && ((abi::is_announced(name) && admit_by_signature(real, readable)) || is_arithmetic(symbol) ||
                          variable_at(real) != nullptr)) {
    return real;
  }
  refused.push_back("`" + readable + (real == nullptr ? "`, which is not defined in the given files" : "`"));
  return refusal(refused.size() - 1, std::make_index_sequence<named_refusals>());
}

}  // namespace

const void* Bindings::find(std::string_view symbol) const {
  const auto found = table_.find(symbol);
  return found == table_.end() ? nullptr : found->second;
}

const void* resolve_import(const char* symbol, bool weak) {
  const void* target = find_target(symbol, weak);
  note_modelled(target);
  return target;
}

// What is larger is a table or a FILE, and what the C++ library exports is constant or has functions of its own.
std::size_t size_to_copy(std::string_view symbol, const void* variable) {
  constexpr std::size_t largest = 16;
  const bool is_flag = symbol.starts_with("_ZN7testing") && symbol.find("FLAGS_") != symbol.npos;
  if (symbol.starts_with("__ordo_") || symbol.starts_with("__emutls_") || (symbol.starts_with("_Z") && !is_flag))
    return 0;
  const Elf64_Sym* entry = variable_at(variable);
  return entry != nullptr && entry->st_size <= largest ? entry->st_size : 0;
}

std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      __cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name != nullptr ? name.get() : symbol;
}

}  // namespace ordo::runtime
