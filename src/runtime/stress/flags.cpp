// The compiler and linker arguments for `ordo stress`.
#include "runtime/stress/flags.h"

#include <fmt/core.h>

namespace ordo::stress {

std::vector<std::string> compile_flags(const std::filesystem::path& resources) {
  // Without -mcx16, atomics of 16 bytes go to a library that ThreadSanitizer cannot see into.
  return {"-fno-sanitize=all",
          "-fsanitize=thread",
          "-gline-tables-only",
          "-gcolumn-info",
          "-fno-lto",
          "-mcx16",
          "-UNDEBUG",
          "-U_FORTIFY_SOURCE",
          "-Wno-atomic-alignment",
          "-include",
          resources / "stress/prelude.h"};
}

std::vector<std::string> link_flags(const std::filesystem::path& resources) {
  // At a fixed address, so that the addresses in a stack are those in the file.
  std::vector<std::string> flags{
      "-fsanitize=thread",      "-no-pie",         "-Wl,--whole-archive", resources / "stress/linked.a",
      "-Wl,--no-whole-archive", "-Wl,--as-needed", "-Wl,-latomic"};
  // The functions that linked/ defines as `__wrap_*`.
  for (const int bits : {8, 16, 32, 64, 128}) {
    for (const char* operation : {"load", "store", "compare_exchange_val", "exchange", "fetch_add", "fetch_sub",
                                  "fetch_and", "fetch_or", "fetch_xor", "fetch_nand"}) {
      flags.push_back(fmt::format("-Wl,--wrap=__tsan_atomic{}_{}", bits, operation));
    }
  }
  for (const char* function :
       {"__tsan_atomic_thread_fence", "mmap", "__cxa_end_catch", "_ZNSt13__future_base12_Result_baseD2Ev",
        "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", "_ZNSt8__detail15_List_node_base7_M_hookEPS0_",
        "_ZNSt8__detail15_List_node_base9_M_unhookEv", "_ZNSt8__detail15_List_node_base10_M_reverseEv",
        "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_",
        "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_"}) {
    flags.push_back(fmt::format("-Wl,--wrap={}", function));
  }
  return flags;
}

}  // namespace ordo::stress
