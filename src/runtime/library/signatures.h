// What a function of the compiled C++ library touches, as far as its signature says.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace ordo::runtime {

// What is done with one pointer among the arguments.
struct Use {
  enum class Kind : std::uint8_t {
    address,        // Only stored, compared or printed.
    object,         // What a reference refers to.
    time,           // A `tm`.
    string,         // A std::string, with its characters.
    text,           // Characters up to a terminator,
    counted,        // as many as the next argument says,
    range,          // up to the next pointer,
    parallel,       // or as many as the range before had.
    new_stream,     // A stream that is being constructed,
    stream_state,   // its flags and state alone,
    input_stream,   // or those and the buffer that it reads,
    output_stream,  // or writes.
    stream_buffer,
  };

  Kind kind = Kind::address;
  bool writes = false;
  std::uint8_t unit = 1;  // The size of a character.
};

struct Signature {
  Use object;  // If the call turns out to have one.
  std::vector<Use> parameters;
  bool variadic = false;
};

// `name` is demangled. Nothing, unless the function is known to touch only its arguments and each of those is
// understood.
std::optional<Signature> signature_of(std::string_view name);

}  // namespace ordo::runtime
