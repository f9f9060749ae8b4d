// Builds sources into models and searches them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/programs.h"
#include "cli/session.h"
#include "instrument/flags.h"

namespace ordo::cli {

struct Model {
  std::string name;
  std::vector<std::string> arguments;  // For its main.
  Program program;
  std::filesystem::path binary;
  bool follows_dependencies = false;
};

// How `options` search, for the report.
report::Method method_of(const SearchOptions& options);

// The binaries last as long as this does. Building throws as `driver::Builder` does.
class Models {
 public:
  Models(Session& session, const std::vector<driver::Source>& sources);

  std::vector<Model>& all() { return models_; }

  // Searches with the model's arguments. If the model turns out to need its dependencies followed, it is built again
  // and keeps that binary.
  Result search(Model& model, SearchOptions options);

  // Builds the model again so that it can have consume orders.
  void follow_dependencies(Model& model);

  // The same model with its variables kept for a debugger.
  std::filesystem::path build_for_debugger(const Model& model);

  // A result as the report takes it, with the token and command that replay its failure.
  report::ModelReport describe(const Model& model, Result result, const SearchOptions& options) const;

  // What a token must carry to be replayed on `model`.
  static std::string fingerprint(const Model& model, const SearchOptions& options);

 private:
  std::filesystem::path rebuild(const Program& program, const instrument::Instrumentation& instrumentation);
  std::filesystem::path link(const std::vector<driver::Object>& objects);

  Session& session_;
  driver::Builder builder_;
  std::vector<Model> models_;
};

}  // namespace ordo::cli
