// Calls into the compiled C++ library, direct or virtual. The pass announces each (instrument/opaque.h), and what its
// signature says that it touches is marked here, ahead of the call.
#include <dlfcn.h>

#include <cstdarg>
#include <cstring>
#include <span>
#include <sstream>
#include <typeinfo>

#include "runtime/library/library.h"
#include "runtime/library/signatures.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

struct Pointer {
  char* address;
  std::size_t size;  // Of the object, if this is a reference.
  std::size_t next;  // The argument after it.
};

struct Callee {
  enum class Kind : std::uint8_t { modelled, by_signature, reads_references, refused };

  Kind kind = Kind::modelled;
  std::string name{};
  Signature signature{};
};

// All that has been asked about so far. It depends on no execution.
std::unordered_map<const void*, Callee> callees;

// The library changes memory in ways that a loop's fingerprint cannot follow.
void will_touch(const void* address, std::size_t size, bool writes) {
  if (size > heap_size) refuse("a buffer of unknown size that is handed to the C++ library");
  if (!writes) return will_read(address, size);
  will_write(address, size);
  if (size != 0 && in_arena(address_of(address))) run.current->loops.note_effect();
}

// A class that was compiled with -fno-rtti has no type in its table of virtual functions.
template <class Derived, class Base>
const Derived* as(const void* object) {
  const bool has_type = (*static_cast<const void* const* const*>(object))[-1] != nullptr;
  return has_type ? dynamic_cast<const Derived*>(static_cast<const Base*>(object)) : nullptr;
}

// For the protected members. Wide buffers have the same layout.
struct Buffer : std::stringbuf {
  static void will_use(std::streambuf* buffer, bool reads, bool writes) {
    if (!in_arena(address_of(buffer))) return check_standard_stream(buffer);
    will_read(buffer, sizeof *buffer);
    const auto get = [buffer](char* (std::streambuf::*pointer)() const) { return (buffer->*pointer)(); };
    const char *next_in = get(&Buffer::gptr), *end_in = get(&Buffer::egptr);
    const char *next_out = get(&Buffer::pptr), *end_out = get(&Buffer::epptr);
    if (const auto* text = as<std::stringbuf, std::streambuf>(buffer)) {
      will_touch(text, sizeof *text, true);
      // Of its own characters, others can see only those that it has already, and cannot change them.
      if ((text->*&Buffer::_M_string).data() == get(next_out != nullptr ? &Buffer::pbase : &Buffer::eback)) {
        end_out = end_in;
        reads = false;
      }
    } else if (as<std::wstringbuf, std::wstreambuf>(buffer) != nullptr) {
      will_touch(buffer, sizeof(std::wstringbuf), true);
    } else if (next_in != nullptr || next_out != nullptr) {
      // One without an area of its own has all done by its virtual functions, which may well take a lock.
      will_touch(buffer, sizeof *buffer, true);
    }
    if (reads && next_in < end_in) will_read(next_in, end_in - next_in);
    if (writes && next_out != nullptr && next_out < end_out) will_touch(next_out, end_out - next_out, true);
  }
};

void will_change_state(const void* state) {
  if (!in_arena(address_of(state))) check_standard_stream(state);
  will_touch(state, sizeof(std::ios), true);
}

void will_use_stream(void* stream, std::size_t size, bool input) {
  will_touch(stream, size, true);
  // Any stream finds its state in the same way.
  const std::ios& state = *static_cast<std::ostream*>(stream);
  will_change_state(&state);
  if (state.rdbuf() != nullptr) Buffer::will_use(state.rdbuf(), input, !input);
  if (state.tie() != nullptr && state.tie() != stream) will_use_stream(state.tie(), sizeof(void*), false);
}

void will_use_string(const Pointer& pointer, Use use) {
  will_touch(pointer.address, pointer.size, use.writes);
  // Under the old ABI a string is one pointer, and its length lies three words ahead of its characters.
  const auto* words = reinterpret_cast<const std::size_t*>(pointer.address);
  const auto* characters = reinterpret_cast<const std::size_t*>(words[0]);
  const std::size_t length = pointer.size == sizeof(std::string) ? words[1] : characters[-3];
  will_touch(characters, (length + 1) * use.unit, use.writes);
}

// `length` carries that of a range on to a later argument.
void will_use(const Pointer* pointer, Use use, std::size_t& length) {
  char* const address = pointer->address;
  if (address == nullptr) return;
  switch (use.kind) {
    case Use::Kind::address:
      return;
    case Use::Kind::object:
      return will_touch(address, pointer->size, use.writes);
    case Use::Kind::time:
      return will_touch(address, sizeof(std::tm), use.writes);
    case Use::Kind::string:
      return will_use_string(*pointer, use);
    case Use::Kind::text:
      return void(use.unit == 1 ? will_read_text(address) : will_read_wide_text(reinterpret_cast<wchar_t*>(address)));
    case Use::Kind::counted:
      return will_touch(address, std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(pointer->next), 0) * use.unit,
                        use.writes);
    case Use::Kind::range:
      length = (pointer[1].address - address) / use.unit;
      [[fallthrough]];
    case Use::Kind::parallel:
      return will_touch(address, length * use.unit, use.writes);
    case Use::Kind::new_stream:
      return will_touch(address, pointer->size + sizeof(std::ios), true);
    case Use::Kind::stream_state:
      return will_change_state(address);
    case Use::Kind::input_stream:
    case Use::Kind::output_stream:
      return will_use_stream(address, pointer->size, use.kind == Use::Kind::input_stream);
    case Use::Kind::stream_buffer:
      return Buffer::will_use(reinterpret_cast<std::streambuf*>(address), true, true);
  }
}

void will_call(const Callee& callee, std::span<const Pointer> pointers) {
  const std::vector<Use>& parameters = callee.signature.parameters;
  // Ahead of the parameters come the object and, for the base of a stream, a table of the compiler's.
  const std::size_t hidden = callee.signature.variadic ? 0 : pointers.size() - parameters.size();
  if (callee.kind == Callee::Kind::refused || pointers.size() < parameters.size() || hidden > 2)
    refuse("a call of ", callee.name);
  std::size_t length = SIZE_MAX;
  Use object = callee.signature.object;
  if (hidden == 2) object.kind = Use::Kind::object;
  if (hidden != 0) will_use(pointers.data(), object, length);
  for (std::size_t i = 0; i < parameters.size(); ++i) will_use(&pointers[hidden + i], parameters[i], length);
}

// The model did not import `target`, so it has it from a table of virtual functions.
Callee identify(const void* target, const void* object) {
  Dl_info place;
  if (dladdr(target, &place) == 0) return {};
  const std::string_view symbol = place.dli_saddr == target ? place.dli_sname : "";
  const std::string name = demangle(std::string(symbol));
  if (std::optional<Signature> signature = symbol.empty() ? std::nullopt : signature_of(name))
    return {Callee::Kind::by_signature, "`" + name + "`", std::move(*signature)};
  if (std::strstr(place.dli_fname, "libstdc++") == nullptr) return {};
  if (!symbol.empty()) return {Callee::Kind::refused, "`" + name + "`"};

  // The library has a few classes that it does not export.
  const std::string type = demangle(typeid(*static_cast<const std::exception*>(object)).name());
  for (const char* known : {"_category", "ios_failure", "std::pmr::"}) {
    if (type.find(known) != type.npos) return {Callee::Kind::reads_references};
  }
  return {Callee::Kind::refused, "a virtual function of `" + type + "`"};
}

const Callee& callee_at(const void* target, const void* object) {
  if (const auto known = callees.find(target); known != callees.end()) return known->second;
  const HostScope host;
  return callees[target] = identify(target, object);
}

}  // namespace

void will_output_to(std::ostream& stream) { will_use_stream(&stream, sizeof(void*), false); }

void note_modelled(const void* function) { callees.try_emplace(function); }

bool admit_by_signature(const void* function, const std::string& name) {
  std::optional<Signature> signature = signature_of(name);
  if (signature) callees[function] = {Callee::Kind::by_signature, "`" + name + "`", std::move(*signature)};
  return signature.has_value();
}

}  // namespace ordo::runtime

extern "C" void __ordo_will_call(const void* target, void* result, std::size_t result_size, std::size_t count, ...) {
  using namespace ordo::runtime;
  if (in_arena(address_of(target))) return;
  const std::span pointers(static_cast<Pointer*>(alloca((count + 1) * sizeof(Pointer))), count);
  va_list words;
  va_start(words, count);
  for (Pointer& pointer : pointers)
    pointer = {va_arg(words, char*), va_arg(words, std::size_t), va_arg(words, std::size_t)};
  va_end(words);

  const Callee& callee = callee_at(target, count == 0 ? nullptr : pointers[0].address);
  if (callee.kind == Callee::Kind::modelled) return;
  if (callee.kind == Callee::Kind::reads_references) {
    for (const Pointer& pointer : pointers) will_read(pointer.address, pointer.size);
  } else {
    will_call(callee, pointers);
  }
  if (result != nullptr) will_write(result, result_size);
}
