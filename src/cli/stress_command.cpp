// `ordo stress`: builds each program under ThreadSanitizer and runs its rounds, or those of one seed.
#include "cli/stress_command.h"

#include <algorithm>
#include <stdexcept>

#include "cli/googletest.h"
#include "cli/programs.h"
#include "cli/replay_token.h"
#include "instrument/driver/toolchain.h"
#include "report/source_text.h"
#include "runtime/stress/flags.h"
#include "runtime/stress/stress.h"

namespace ordo::cli {
namespace {

constexpr const char* engine_name = "stress";

// The flags that name libraries, which only a program that really runs has any use for.
std::vector<std::string> library_flags(const std::vector<std::string>& flags) {
  std::vector<std::string> kept;
  bool is_value = false;
  for (const std::string& flag : flags) {
    if (is_value || flag.starts_with("-l") || flag.starts_with("-L") || flag.starts_with("-Wl,")) kept.push_back(flag);
    is_value = !is_value && (flag == "-l" || flag == "-L");
  }
  return kept;
}

std::filesystem::path link(driver::Builder& builder, const Program& program) {
  for (const driver::Object& object : program.objects) {
    if (!object.symbols.undefined.contains("thrd_create")) continue;
    throw std::runtime_error(object.source.file.native() + " calls thrd_create, which ThreadSanitizer cannot follow");
  }
  std::vector<std::string> flags = library_flags(program.objects.front().source.flags);
  std::ranges::copy(googletest::stress_link_flags(program.objects), std::back_inserter(flags));
  std::ranges::copy(stress::link_flags(driver::resources()), std::back_inserter(flags));
  const driver::Command linker{driver::clang(), "--driver-mode=g++", "--ld-path=" + driver::lld().native()};
  return builder.link(linker, program.objects, flags);
}

}  // namespace

void run_stress(Session& session) {
  const Options& options = session.options();
  std::optional<ReplayToken> replay;
  if (!options.replay.empty()) replay = parse_token(options.replay);
  if (replay && replay->engine != engine_name) throw std::runtime_error("replay this token with `ordo check`");
  session.report().method = {engine_name, "", replay ? "replay" : "real threads under ThreadSanitizer",
                             options.search.outputs};

  driver::Builder builder = session.make_builder();
  session.status("compiling");
  const auto objects = builder.compile(gather_sources(options), stress::compile_flags(driver::resources()));
  const auto should_stop = [&] { return session.should_stop(); };
  googletest::Selection selection(options.filter);
  for (const Program& program : group_into_programs(objects)) {
    const std::filesystem::path binary = link(builder, program);
    const auto listing =
        googletest::list_stressed(program.objects, binary, session.search_options("listing"), should_stop);
    for (const googletest::Test& test : selection.from(listing)) {
      const std::string fingerprint = token_fingerprint({program.fingerprint(), test.suffix});
      if (replay && replay->fingerprint != fingerprint) continue;
      report::ModelReport model{report::display_path(program.source()) + test.suffix,
                                std::filesystem::weakly_canonical(program.source()),
                                {},
                                "",
                                ""};
      SearchOptions search = session.search_options(model.name);
      search.arguments = test.arguments;
      if (replay) search.replay = replay->execution;
      model.result = stress::stress(binary, options.stress, options.seed, search, should_stop);
      if (model.result.failure) {
        model.token = to_string({engine_name, fingerprint, model.result.failure->token});
        model.replay_command = replay_command(options, model.token);
      }
      session.add(std::move(model));
    }
  }
  selection.require_any();
  if (session.report().models.empty()) throw std::runtime_error(foreign_token);
}

}  // namespace ordo::cli
