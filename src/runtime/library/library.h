// What a model may call outside itself. Each function is modelled here with its accesses, listed as harmless, or
// refused when it is reached.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace ordo::runtime {

class Bindings {
 public:
  // `function` is a function or a lambda without captures; C++ functions go by their mangled names.
  void add(std::string_view symbol, auto function) { table_[symbol] = reinterpret_cast<const void*>(+function); }
  void add(std::initializer_list<std::string_view> symbols, auto function) {
    for (const std::string_view symbol : symbols) add(symbol, function);
  }
  void add_variable(std::string_view symbol, const void* variable) { table_[symbol] = variable; }
  const void* find(std::string_view symbol) const;

 private:
  std::unordered_map<std::string_view, const void*> table_;
};

void bind_allocation(Bindings& bindings);
void bind_calendar(Bindings& bindings);
void bind_conditions(Bindings& bindings);
void bind_containers(Bindings& bindings);
void bind_environment(Bindings& bindings);
void bind_exceptions(Bindings& bindings);
void bind_formats(Bindings& bindings);
void bind_locks(Bindings& bindings);
void bind_numbers(Bindings& bindings);
void bind_output(Bindings& bindings);
void bind_scheduling(Bindings& bindings);
void bind_strings(Bindings& bindings);
void bind_threads(Bindings& bindings);
void bind_waits(Bindings& bindings);
void bind_wide_atomics(Bindings& bindings);

// What the model's reference to `symbol` is to point at.
const void* resolve_import(const char* symbol, bool weak);

// The size of `variable` if it is one that a model is to have its own copy of, or else 0.
std::size_t size_to_copy(std::string_view symbol, const void* variable);

// Whether it is a function of libm or libgcc that takes and gives only numbers.
bool is_arithmetic(const char* symbol);

// A call of `function` needs nothing marked for it.
void note_modelled(const void* function);
// Whether calls of this function of the compiled C++ library can be marked from its demangled `name`, as they then are.
bool admit_by_signature(const void* function, const std::string& name);

// How many the model is told that there are.
int processors();

// As `will_read_text`.
std::size_t will_read_wide_text(const wchar_t* text, std::size_t limit = SIZE_MAX);

bool is_in_standard_stream(const void* object);
// Refuses a stream or a stream's buffer outside the model's memory, unless it is standard output or standard error.
void check_standard_stream(const void* object);
// Marks what a compiled function does to a stream that it writes to.
void will_output_to(std::ostream& stream);
// The memory of the model's standard streams.
std::span<char> standard_streams();
// Undoes what the last execution did to them.
void reset_streams();

std::string demangle(const std::string& symbol);

}  // namespace ordo::runtime
