// Builds sources into models and searches them.
#include "cli/models.h"

#include <fmt/core.h>

#include "audit/evidence_token.h"
#include "cli/googletest.h"
#include "cli/replay_token.h"
#include "instrument/driver/toolchain.h"
#include "report/source_text.h"

namespace ordo::cli {

namespace fs = std::filesystem;

namespace {

// The cache entry that says that this very program has a consume order.
std::string consume_key(const Program& program) {
  std::vector<std::string> parts{"needs dependencies"};
  for (const driver::Object& object : program.objects) parts.push_back(object.digest);
  return driver::digest(parts);
}

std::string relacy_scope(const engine::RelacyOptions& relacy) {
  switch (relacy.search) {
    case engine::RelacySearch::random:
      return fmt::format("random search, seed {}", relacy.seed);
    case engine::RelacySearch::bounded:
      return "at most " + report::counted(relacy.context_bound, "preemption");
    case engine::RelacySearch::full:
      break;
  }
  return "full search";
}

}  // namespace

report::Method method_of(const SearchOptions& options) {
  report::Method method{"exhaustive", "RC11 with C++20 release sequences", "", options.outputs};
  if (options.consume_as_acquire) method.memory_model += " and consume as acquire";
  if (options.shards > 1) method.scope = fmt::format("shard {} of {}", options.shard + 1, options.shards);
  if (options.engine == EngineKind::relacy) {
    method = {"relacy", "Relacy's memory model", relacy_scope(options.relacy), options.outputs};
  }
  if (!options.replay.empty()) method.scope = "replay";
  return method;
}

Models::Models(Session& session, const std::vector<driver::Source>& sources)
    : session_(session), builder_(session.make_builder()) {
  session_.status("compiling");
  const std::vector<std::string> flags = instrument::compile_flags({.resources = driver::resources()});
  std::vector<driver::Object> objects = builder_.compile(sources, flags);
  std::ranges::move(builder_.compile(googletest::mock_sources(objects), flags), std::back_inserter(objects));
  googletest::Selection selection(session.options().filter);
  for (const Program& program : group_into_programs(objects)) {
    const fs::path binary = link(program.objects);
    const auto listing = googletest::list_model(program.objects, binary, session.search_options("listing"));
    for (const googletest::Test& test : selection.from(listing)) {
      models_.push_back({report::display_path(program.source()) + test.suffix, test.arguments, program, binary});
    }
  }
  selection.require_any();
  session_.status("");
}

fs::path Models::link(const std::vector<driver::Object>& objects) {
  driver::Command linker = instrument::link_flags();
  linker.insert(linker.begin(), driver::lld());
  return builder_.link(linker, objects, googletest::model_link_flags(objects));
}

fs::path Models::rebuild(const Program& program, const instrument::Instrumentation& instrumentation) {
  std::vector<driver::Source> sources;
  for (const driver::Object& object : program.objects) sources.push_back(object.source);
  return link(builder_.compile(sources, instrument::compile_flags(instrumentation)));
}

// Models that share a binary change together.
void Models::follow_dependencies(Model& model) {
  const fs::path old_binary = model.binary;
  model.binary = rebuild(model.program, {.resources = driver::resources(), .dependencies = true});
  model.follows_dependencies = true;
  for (Model& other : models_) {
    if (other.binary != old_binary) continue;
    other.binary = model.binary;
    other.follows_dependencies = true;
  }
}

Result Models::search(Model& model, SearchOptions options) {
  options.arguments = model.arguments;
  const bool may_follow =
      !model.follows_dependencies && options.engine == EngineKind::exhaustive && !options.consume_as_acquire;
  const std::string key = consume_key(model.program);
  if (!may_follow || !builder_.cache().get(key)) {
    Result result = googletest::with_skip_counted(ordo::search(model.binary, options));
    if (!may_follow || !result.needs_dependencies) return result;
    builder_.cache().put(key, "");
  }
  follow_dependencies(model);
  return googletest::with_skip_counted(ordo::search(model.binary, options));
}

fs::path Models::build_for_debugger(const Model& model) {
  return rebuild(model.program,
                 {.resources = driver::resources(), .dependencies = model.follows_dependencies, .debugger = true});
}

std::string Models::fingerprint(const Model& model, const SearchOptions& options) {
  std::vector<std::string> parts = model.arguments;
  parts.push_back(model.program.fingerprint());
  parts.push_back(fmt::format("{} {}", options.outputs, options.consume_as_acquire));
  for (const auto& [site, order] : options.orders) {
    parts.push_back(fmt::format("{}:{} {} {}", site.position.line, site.position.column, report::name(site.operation),
                                name(order)));
  }
  return token_fingerprint(parts);
}

report::ModelReport Models::describe(const Model& model, Result result, const SearchOptions& options) const {
  report::ModelReport described{model.name, fs::weakly_canonical(model.program.source()), std::move(result), "", ""};
  if (const std::optional<Failure>& failure = described.result.failure) {
    described.token = to_string(
        {method_of(options).engine, fingerprint(model, options), audit::join_token({failure->token, options.orders})});
    described.replay_command = replay_command(session_.options(), described.token);
  }
  return described;
}

}  // namespace ordo::cli
