// What the pass and the runtime agree on about code and variables outside the model.
//
// Before each call that may lead into the compiled C++ library, the pass puts
//   __ordo_will_call(target, result, result_size, count, [pointer, size, next]...)
// with the address of a result that is returned in memory, and three words for each of the `count` pointers among the
// arguments: the pointer, the size of its object if it is a reference, and the next argument if that is a 64-bit
// integer. The runtime works out from the target's signature what the call touches.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ordo::abi {

// Direct calls of these functions are announced, and the runtime lets no other through by its signature.
inline bool is_announced(std::string_view symbol) {
  // In namespace std: St, or one of the short forms for its streams, strings and allocator.
  constexpr std::array prefixes{"_ZS", "_ZNS", "_ZNKS", "_ZNKRS", "_ZNOS", "_ZThn16_NS", "_ZTv0_n24_NS"};
  // Called often, and modelled.
  constexpr std::array modelled{"condition_variable", "_Rb_tree_", "_List_node_base", "exception_ptr", "_futex_"};
  return std::ranges::any_of(prefixes, [symbol](const char* prefix) { return symbol.starts_with(prefix); }) &&
         std::ranges::none_of(modelled, [symbol](const char* part) { return symbol.find(part) != symbol.npos; });
}

inline bool is_condition_wait(std::string_view symbol) {
  return symbol.find("wait") != symbol.npos && (symbol.starts_with("pthread_cond_") || symbol.starts_with("cnd_") ||
                                                symbol.find("condition_variable") != symbol.npos);
}

// Room among the model's globals for the C library's variables, where they are checked and start afresh like any other.
inline constexpr char library_variables[] = "__ordo.libc_variables";
inline constexpr std::size_t library_variables_size = 512;

}  // namespace ordo::abi
