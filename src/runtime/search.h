// Searches a compiled model. The model runs in child processes, so nothing that it does can harm the caller.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/relacy/relacy.h"
#include "engine/result.h"

namespace ordo {

enum class EngineKind : std::uint8_t { exhaustive, relacy };

// Orders to use in place of the written ones.
using Orders = std::map<Site, Order>;

struct Progress {
  std::uint64_t executions = 0;
  double seconds = 0;
  std::optional<double> fraction_done;  // An estimate.
};

struct SearchOptions {
  EngineKind engine = EngineKind::exhaustive;
  engine::RelacyOptions relacy;
  int jobs = 1;
  int shard = 0;  // From 0. With several shards the best verdict is `passed`.
  int shards = 1;
  int max_steps = 10'000;  // Synchronising operations in one execution.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::string replay;  // Runs that one execution; `passed` if it does not fail.
  bool outputs = false;
  bool allow_leaks = false;
  bool consume_as_acquire = false;
  std::vector<std::string> arguments;  // For the model's main, after its name.
  Orders orders;
  // If set, the search ends as `incomplete` at the first load-buffering pair (read, write) that is not in here.
  std::optional<std::set<std::pair<Position, Position>>> allowed_load_buffering;
  std::function<void(const Progress&)> on_progress;  // Called a few times a second.
};

// `model` is a shared object from instrument/. SIGINT and SIGTERM end the search as `incomplete`.
Result search(const std::filesystem::path& model, const SearchOptions& options);

// Whether SIGINT or SIGTERM has arrived since `catch_interrupts()`; every later search ends at once.
void catch_interrupts();
bool interrupted();

// Runs `experiment` in one child process and returns its answer, or nothing if the child died. `replay` takes
// microseconds: it runs the exhaustive engine's execution `token` under other orders, and gives the verdict
// (`failed` if it is still possible and still fails), the failure's kind and its load-buffering pairs.
using Replay = std::function<Result(const std::string& token, const Orders& orders)>;
std::optional<std::string> with_replays(const std::filesystem::path& model, const SearchOptions& options,
                                        const std::function<std::string(const Replay&)>& experiment);

// Runs `options.replay` in this process, for a debugger, and raises SIGTRAP where it fails.
Result replay_here(const std::filesystem::path& model, const SearchOptions& options);

}  // namespace ordo
