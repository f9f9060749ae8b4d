#include "instrument/flags.h"

#include <fmt/core.h>

#include "instrument/abi.h"

namespace ordo::instrument {

std::vector<std::string> compile_flags(const Instrumentation& instrumentation) {
  const std::filesystem::path include = instrumentation.resources / "include";
  std::vector<std::string> flags{
      // The pass runs before any optimisation; -O1 makes the front end mark where variables begin and end.
      "-O1", "-fpass-plugin=" + (instrumentation.resources / "ordo-pass.so").string(),
      // Positions and variable names.
      instrumentation.debugger ? "-g" : "-gline-tables-only", "-gcolumn-info", "-fno-discard-value-names",
      // A shared object whose thread-local variables go through one function.
      "-fPIC", "-fvisibility=default", "-femulated-tls", "-fno-lto", "-fno-sanitize=all", "-fno-stack-protector",
      "-fno-profile-instr-generate", "-fno-coverage-mapping", "-UNDEBUG", "-U_FORTIFY_SOURCE", "-Wno-atomic-alignment",
      "-isystem", include.string(), "-include", (include / "ordo/prelude.h").string()};
  if (instrumentation.dependencies) flags.emplace_back("-D__ORDO_DEPENDENCIES");
  return flags;
}

std::vector<std::string> link_flags() {
  return {"-shared", "-Bsymbolic",  "--eh-frame-hdr",
          "-z",      "lazy",        "-z",
          "norelro", "--threads=1", fmt::format("--image-base={:#x}", abi::image_base)};
}

}  // namespace ordo::instrument
