// ordo-watch.so, which is preloaded into the compiler and the linker to write the log of watch.h.
// A dependency file lists only the headers that were found. The cache must also know where none was, and only the
// compiler can tell where it looked. These are the functions of libc by which LLVM reads its surroundings.
#include "instrument/driver/watch.h"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <ctime>

namespace ordo::driver {
namespace {

void note(Question question, const char* subject) {
  const int saved_errno = errno;
  static const char* const name = secure_getenv(watch_log_variable);
  static const int log = name != nullptr ? openat(AT_FDCWD, name, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  const std::string record = static_cast<char>(question) + stamp(question, subject) + ' ' + subject + '\0';
  if (name != nullptr && write(log, record.data(), record.size()) != std::ssize(record)) unlink(name);
  errno = saved_errno;
}

[[gnu::constructor]] void note_code() {
  note(Question::code, reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void*) {
        if (library->dlpi_name[0] == '/') note(Question::code, library->dlpi_name);
        return 0;
      },
      nullptr);
}

}  // namespace

// Defines libc's `function`, to note a question and then do as libc does.
#define ORDO_WATCH(function, Result, parameters, question, subject, ...)                          \
  Result watched_##function parameters asm(#function);                                            \
  Result watched_##function parameters {                                                          \
    static const auto next = reinterpret_cast<Result(*) parameters>(dlsym(RTLD_NEXT, #function)); \
    note(Question::question, subject);                                                            \
    return next(__VA_ARGS__);                                                                     \
  }

ORDO_WATCH(access, int, (const char* path, int mode), presence, path, path, mode)
ORDO_WATCH(stat, int, (const char* path, void* status), presence, path, path, status)
ORDO_WATCH(stat64, int, (const char* path, void* status), presence, path, path, status)
ORDO_WATCH(lstat, int, (const char* path, void* status), presence, path, path, status)
ORDO_WATCH(lstat64, int, (const char* path, void* status), presence, path, path, status)
ORDO_WATCH(opendir, DIR*, (const char* path), contents, path, path)
ORDO_WATCH(realpath, char*, (const char* path, char* real), real_path, path, path, real)
ORDO_WATCH(__realpath_chk, char*, (const char* path, char* real, std::size_t size), real_path, path, path, real, size)
ORDO_WATCH(getenv, char*, (const char* name), variable, name, name)
// Relative paths would mean something else after it.
ORDO_WATCH(chdir, int, (const char* path), unrepeatable, path, path)
// For __DATE__, __TIME__ and __TIMESTAMP__.
ORDO_WATCH(localtime, std::tm*, (const std::time_t* time), unrepeatable, "", time)

int watched_open(const char* path, int flags, ...) asm("open");
int watched_open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if ((flags & O_ACCMODE) == O_RDONLY) note(Question::contents, path);
  return openat(AT_FDCWD, path, flags, mode);
}
[[gnu::alias("open")]] int watched_open64(const char* path, int flags, ...) asm("open64");

}  // namespace ordo::driver
