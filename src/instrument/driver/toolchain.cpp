// Where ordo's own files and the programs that it drives are.
#include "instrument/driver/toolchain.h"

#include <llvm/Support/Program.h>

#include <stdexcept>

#include "instrument/driver/files.h"

namespace ordo::driver {

namespace fs = std::filesystem;

namespace {

fs::path in_prefix(const fs::path& folder) {
  return fs::weakly_canonical(own_executable().parent_path().parent_path() / folder);
}

}  // namespace

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }
fs::path resources() { return in_prefix("lib/ordo"); }
fs::path shipped_headers() { return in_prefix("include"); }

fs::path find_program(const std::string& name) {
  const auto found = llvm::sys::findProgramByName(name);
  if (!found) throw std::runtime_error(name + " is not in PATH; install it");
  return *found;
}

fs::path clang() { return find_program("clang-" ORDO_CLANG_VERSION); }
fs::path lld() { return find_program("ld.lld-" ORDO_CLANG_VERSION); }

bool is_system_file(const fs::path& file) {
  static const fs::path overlays = resources();
  // In a build tree this is a link to the sources, which no real path lies under.
  static const fs::path installed_primitives = in_prefix(".") / "include/ordo";
  return is_under(file, "/usr/include") || is_under(file, "/usr/lib") || is_under(file, overlays) ||
         is_under(file, installed_primitives);
}

}  // namespace ordo::driver
