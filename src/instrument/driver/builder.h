// Compiles and links through the cache. It knows nothing of what the flags are for.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "instrument/driver/cache.h"
#include "instrument/driver/files.h"
#include "instrument/driver/process.h"
#include "instrument/driver/sources.h"
#include "instrument/driver/symbols.h"

namespace ordo::driver {

struct Object {
  Source source;
  std::filesystem::path file;
  std::string digest;  // Of the file.
  Symbols symbols;
  std::vector<std::filesystem::path> user_files;  // The source and its headers, system files aside. Real paths.
  // Of those files' contents and the source's portable flags: the same wherever, and for whatever, it is compiled.
  std::string fingerprint;
};

// What it makes lasts as long as it does. A compiler's or linker's refusal is thrown as an error of one line followed
// by that program's output; `Stopped` is thrown once `should_stop` is true.
class Builder {
 public:
  Builder(Cache cache, int jobs, std::function<bool()> should_stop)
      : cache_(std::move(cache)), jobs_(jobs), should_stop_(std::move(should_stop)) {}

  // `last_flags` follow each source's own. The default standards are gnu11 and gnu++20.
  std::vector<Object> compile(const std::vector<Source>& sources, const std::vector<std::string>& last_flags);

  // Runs `linker OBJECTS libraries -o RESULT`. The result is named after the first object's source.
  std::filesystem::path link(const Command& linker, const std::vector<Object>& objects,
                             const std::vector<std::string>& libraries = {});

  const Cache& cache() const { return cache_; }

  // A path, ending in `name`, where nothing is yet.
  std::filesystem::path scratch_file(const std::string& name);

 private:
  struct Step;

  // Takes each step's results from the cache, or else runs it.
  void run(std::vector<Step>& steps);

  Cache cache_;
  int jobs_;
  std::function<bool()> should_stop_;
  TemporaryFolder folder_;
  int files_made_ = 0;
};

}  // namespace ordo::driver
