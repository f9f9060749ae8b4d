// Whole-file input and output, digests, and a folder that removes itself.
#include "instrument/driver/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace ordo::driver {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& file) {
  const auto buffer = llvm::MemoryBuffer::getFile(file.native(), /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                                  /*IsVolatile=*/true);
  if (!buffer) return std::nullopt;
  return (*buffer)->getBuffer().str();
}

void write_file(const fs::path& file, std::string_view bytes) {
  std::FILE* stream = std::fopen(file.c_str(), "wbe");
  bool written = stream != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
  if (stream != nullptr && std::fclose(stream) != 0) written = false;
  if (!written) throw std::system_error(errno, std::generic_category(), "cannot write " + file.native());
}

std::string digest(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return llvm::toHex(llvm::StringRef(reinterpret_cast<const char*>(&hash), sizeof hash), /*LowerCase=*/true);
}

std::string digest(const std::vector<std::string>& parts) {
  std::string joined;
  for (const std::string& part : parts) joined.append(std::to_string(part.size())).append(":").append(part);
  return digest(joined);
}

bool is_under(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
}

TemporaryFolder::TemporaryFolder() {
  const char* setting = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(setting != nullptr && *setting != '\0' ? setting : "/tmp");
  std::string name = parent / "ordo-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create a temporary folder in " + parent.native());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ordo::driver
