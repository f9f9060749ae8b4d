// A bounded store of byte strings on disk that any number of processes may share.
// An entry appears whole or not at all. Nothing here fails: a cache that is damaged or read-only merely misses.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace ordo::driver {

class Cache {
 public:
  // A cache with no folder keeps nothing.
  explicit Cache(std::filesystem::path folder = {}, std::uint64_t max_bytes = std::uint64_t{512} << 20)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  // $ORDO_CACHE_DIR, or else ordo/ in the user's cache folder.
  static Cache of_user();

  bool enabled() const { return !folder_.empty(); }

  // A key is a `digest`.
  std::optional<std::string> get(const std::string& key) const;
  void put(const std::string& key, std::string_view value) const;

  // Drops the least recently used entries until the rest fit.
  void trim() const;

 private:
  std::filesystem::path entry(const std::string& key) const;

  std::filesystem::path folder_;
  std::uint64_t max_bytes_;
};

}  // namespace ordo::driver
