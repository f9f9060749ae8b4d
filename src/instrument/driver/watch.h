// The log in which ordo-watch.so notes every question that a compiler or linker asks of its surroundings.
// A record is a `Question`, the `stamp` of its subject just before, a space, the subject, and a zero byte.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <string>

namespace ordo::driver {

// Names the log, which must exist. It is removed if a record cannot be written.
constexpr const char* watch_log_variable = "ORDO_WATCH_LOG";

enum class Question : char {
  presence = 'p',      // Whether a path leads anywhere, and to what kind of file.
  contents = 'c',      // The bytes of a file, or the names in a folder.
  real_path = 'r',     // Where its symbolic links lead.
  code = 'x',          // A program or library that took part. It is too large to read, and known by its stamp.
  variable = 'v',      // One of the environment. It has no stamp.
  unrepeatable = '!',  // Such as the time of day.
};

// Changes when the path comes to lead elsewhere, and when the file there is written.
inline std::string stamp(Question question, const char* path) {
  struct stat status{};
  if (question == Question::variable || fstatat(AT_FDCWD, path, &status, 0) != 0) return "";
  const std::string file = std::to_string(status.st_ino);
  if (S_ISDIR(status.st_mode) && question != Question::contents) return file;
  return file + "." + std::to_string(status.st_size) + "." + std::to_string(status.st_ctim.tv_sec) + "." +
         std::to_string(status.st_ctim.tv_nsec);
}

}  // namespace ordo::driver
