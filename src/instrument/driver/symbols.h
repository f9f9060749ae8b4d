// The global symbols of an object file.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace ordo::driver {

// Mangled names.
struct Symbols {
  std::set<std::string> defined;
  std::set<std::string> undefined;
};

// Throws if `object` is not a 64-bit little-endian ELF file.
Symbols read_symbols(std::string_view object);

}  // namespace ordo::driver
