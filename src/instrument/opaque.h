// The functions of the compiled C++ library that touch nothing but their arguments. The pass marks those accesses
// at each call, from the signature, and the runtime lets the call through.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

namespace ordo::abi {

// `name` is `symbol` demangled, with its parameters.
inline bool is_opaque_library_function(std::string_view symbol, std::string_view name) {
  // In namespace std: St, or one of the short forms for its streams, strings and allocator.
  const auto has_prefix = [symbol](std::string_view prefix) { return symbol.starts_with(prefix); };
  if (std::ranges::none_of(std::array{"_ZS", "_ZNS", "_ZNKS", "_ZNKRS", "_ZNOS", "_ZThn16_NS", "_ZTv0_n24_NS"},
                           has_prefix))
    return false;
  const auto mentions = [name](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [name](std::string_view part) { return name.find(part) != name.npos; });
  };
  if (mentions({"fstream", "filebuf", "__basic_file", "filesystem", "locale::global", "locale::locale(char const*",
                "sync_with_stdio", "ios_base::Init", "exception_ptr", "current_exception"})) {
    return false;
  }
  return mentions({"stream",          "stringbuf",      "basic_ios<",      "ios_base",
                   "locale",          "ctype<",         "numpunct<",       "std::__throw_",
                   "_error",          "exception::",    "std::bad_",       "invalid_argument",
                   "out_of_range",    "_category",      "type_info",       "_Prime_rehash_policy",
                   "_Hash_bytes",     "std::to_chars",  "std::from_chars", "_Sp_make_shared_tag",
                   "std::allocator<", "_Result_base::", "_State::~_State"});
}

}  // namespace ordo::abi
