// Whole-file input and output, digests, and a folder that removes itself.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ordo::driver {

std::optional<std::string> read_file(const std::filesystem::path& file);

// Throws an error that names the file and the cause.
void write_file(const std::filesystem::path& file, std::string_view bytes);

// 128 bits, in hexadecimal. Moving a boundary between parts changes the digest.
std::string digest(std::string_view bytes);
std::string digest(const std::vector<std::string>& parts);

bool is_under(const std::filesystem::path& file, const std::filesystem::path& folder);

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ordo::driver
