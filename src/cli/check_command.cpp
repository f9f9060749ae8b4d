// `ordo check`: searches each model, or replays one execution.
#include "cli/check_command.h"

#include <algorithm>
#include <stdexcept>

#include "audit/evidence_token.h"
#include "cli/debugger.h"
#include "cli/models.h"
#include "cli/replay_token.h"

namespace ordo::cli {
namespace {

void search_all(Session& session) {
  session.report().method = method_of(session.options().search);
  Models models(session, gather_sources(session.options()));
  for (Model& model : models.all()) {
    const SearchOptions options = session.search_options(model.name);
    session.add(models.describe(model, models.search(model, options), options));
  }
}

SearchOptions options_for(const ReplayToken& token, Session& session) {
  if (token.engine != "exhaustive" && token.engine != "relacy") {
    throw std::runtime_error("`ordo check` cannot replay a token from '" + token.engine + "'");
  }
  SearchOptions options = session.search_options("replay");
  options.engine = token.engine == "relacy" ? EngineKind::relacy : EngineKind::exhaustive;
  const std::optional<audit::TokenWithOrders> execution = audit::split_token(token.execution);
  if (!execution || execution->token.empty()) throw std::runtime_error("the replay token is damaged");
  options.replay = execution->token;
  options.orders = execution->orders;
  session.report().method = method_of(options);
  return options;
}

// Under the debugger, ordo runs again with the compiled model, and with the model's arguments in place of flags.
void start_debugger(Session& session, Models& models, const Model& model) {
  std::vector<std::string> arguments = replay_options(session.options().search, session.options().replay);
  arguments.insert(arguments.begin(), {"check", "--replay-here", models.build_for_debugger(model)});
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), model.arguments.begin(), model.arguments.end());
  debug(arguments, model.program.user_files());
}

void replay_under_debugger(Session& session) {
  SearchOptions options = options_for(parse_token(session.options().replay), session);
  options.arguments = session.options().flags;
  session.add({"replay", "", replay_here(session.options().replay_here, options), "", ""});
}

void replay(Session& session) {
  const ReplayToken token = parse_token(session.options().replay);
  const SearchOptions options = options_for(token, session);
  Models models(session, gather_sources(session.options()));
  const auto model = std::find_if(models.all().begin(), models.all().end(), [&](const Model& each) {
    return Models::fingerprint(each, options) == token.fingerprint;
  });
  if (model == models.all().end()) throw std::runtime_error(foreign_token);
  session.add(models.describe(*model, models.search(*model, options), options));
  if (session.options().gdb && report::verdict(session.report()) != Verdict::error) {
    start_debugger(session, models, *model);
  }
}

}  // namespace

void run_check(Session& session) {
  if (session.options().replay.empty()) {
    search_all(session);
  } else if (session.options().replay_here.empty()) {
    replay(session);
  } else {
    replay_under_debugger(session);
  }
}

}  // namespace ordo::cli
