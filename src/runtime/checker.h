// A model that is loaded into this process, and what one execution of it comes to.
#pragma once

#include <memory>
#include <optional>

#include "engine/exhaustive/exhaustive.h"
#include "runtime/execution.h"

namespace ordo::runtime {

class Checker {
 public:
  // Throws std::runtime_error if the model cannot be loaded.
  Checker(const std::filesystem::path& model, const SearchOptions& options);

  // Runs the execution that the engine has begun. Returns a verdict if that settles or ends the search.
  std::optional<Result> check(engine::Engine& engine);

  // Runs the execution `token`; `passed` if nothing is wrong with it. A failure has its kind and token only.
  Result replay(const std::string& token, Recorder* recorder = nullptr);
  // Replays the failure in `result` to fill in the rest.
  void explain(Result& result);
  // Adds the sites and the fixed inputs that the executions so far have met.
  void add_coverage(Result& result);

  void replace_orders(const Orders& orders) { sites_.replace_orders(orders); }

 private:
  Result cut_short(engine::Ending ending) const;

  SearchOptions options_;
  Image image_;
  Shadow shadow_;
  Sites sites_;
  std::optional<Waits> replay_waits_;
};

// Names the present execution for `Checker::replay`.
std::string token_of(const engine::Engine& engine);
LoadBufferingPair describe(const engine::LoadBuffering& pair, std::string token);

}  // namespace ordo::runtime
