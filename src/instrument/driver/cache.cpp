// A bounded store of byte strings on disk. An entry is its value's digest followed by the value.
#include "instrument/driver/cache.h"

#include <fcntl.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <sys/stat.h>

#include <cstdlib>
#include <system_error>

#include "instrument/driver/files.h"

namespace ordo::driver {

namespace fs = std::filesystem;

Cache Cache::of_user() {
  if (const char* folder = std::getenv("ORDO_CACHE_DIR")) return Cache(folder);
  llvm::SmallString<128> folder;
  if (!llvm::sys::path::cache_directory(folder) || folder.empty()) return Cache();
  return Cache(fs::path(folder.c_str()) / "ordo");
}

// llvm::pruneCache removes only files with this prefix, so the folder may hold other things.
fs::path Cache::entry(const std::string& key) const { return folder_ / ("llvmcache-" + key); }

std::optional<std::string> Cache::get(const std::string& key) const {
  if (!enabled()) return std::nullopt;
  std::optional<std::string> bytes = read_file(entry(key));
  const std::size_t seal_size = digest("").size();
  if (!bytes || bytes->size() < seal_size) return std::nullopt;
  if (!bytes->starts_with(digest(std::string_view(*bytes).substr(seal_size)))) return std::nullopt;
  utimensat(AT_FDCWD, entry(key).c_str(), nullptr, 0);
  bytes->erase(0, seal_size);
  return bytes;
}

void Cache::put(const std::string& key, std::string_view value) const {
  if (!enabled()) return;
  llvm::SmallString<32> suffix;
  llvm::sys::fs::createUniquePath(".%%%%%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  const fs::path draft = entry(key + suffix.c_str());
  try {
    fs::create_directories(folder_);
    write_file(draft, digest(value).append(value));
    fs::rename(draft, entry(key));
  } catch (const std::system_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
  }
}

void Cache::trim() const {
  if (!enabled()) return;
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = max_bytes_;
  policy.MaxSizeFiles = 3000;
  llvm::pruneCache(folder_.native(), policy);
}

}  // namespace ordo::driver
