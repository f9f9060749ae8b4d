// What the audit asks of the compiler and the engines. The audit knows nothing else of them.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "engine/result.h"
#include "runtime/search.h"

namespace ordo::audit {

// Contents by absolute path.
using Texts = std::map<std::string, std::string>;
using Experiment = std::function<std::string(const Replay&)>;

// Models are named by their index. `search` and `with_replays` are those of runtime/search.h; they use a build that
// follows dependencies when the orders ask for consume.
class Checker {
 public:
  virtual ~Checker() = default;

  virtual Result search(std::size_t model, const SearchOptions& options) = 0;
  virtual std::optional<std::string> with_replays(std::size_t model, const SearchOptions& options,
                                                  const Experiment& experiment) = 0;
  // Makes the build that follows dependencies, so that no search's time limit has to cover it.
  virtual bool prepare_for_consume(std::size_t model) = 0;
  // Compiles the model as if the files held `texts`, and searches it.
  virtual Result search_patched(std::size_t model, const Texts& texts, const SearchOptions& options) = 0;
  virtual bool interrupted() const = 0;
};

}  // namespace ordo::audit
