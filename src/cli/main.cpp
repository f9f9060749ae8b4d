// The ordo command. Whatever goes wrong becomes a verdict, so that every report that was asked for is written.
#include <csignal>
#include <cstdio>
#include <exception>

#include "cli/audit_command.h"
#include "cli/check_command.h"
#include "cli/options.h"
#include "cli/session.h"
#include "cli/stress_command.h"

namespace ordo::cli {
namespace {

// A closed pipe or terminal ends the run as an interrupt does, so that it cleans up and writes its report files.
void catch_hang_ups() {
  for (const int signal : {SIGPIPE, SIGHUP}) {
    if (std::signal(signal, [](int) { std::raise(SIGTERM); }) == SIG_IGN) std::signal(signal, SIG_IGN);  // nohup.
  }
}

void run_command(Session& session) {
  try {
    session.require_writable_reports();
    if (session.options().command == "check") return run_check(session);
    if (session.options().command == "audit") return run_audit(session);
    if (session.options().command == "stress") return run_stress(session);
    throw std::runtime_error("this build has no `" + session.options().command + "` command");
  } catch (const driver::Stopped&) {
    session.add(Verdict::incomplete,
                interrupted() ? "interrupted while compiling" : "the time ran out while compiling");
  } catch (const std::exception& error) {
    session.add(Verdict::error, error.what());
  }
}

}  // namespace
}  // namespace ordo::cli

int main(int argc, char** argv) {
  const ordo::cli::ParsedOptions parsed = ordo::cli::parse_options({argv + 1, argv + argc});
  if (!parsed.help.empty()) {
    std::fputs(parsed.help.c_str(), stdout);
    return 0;
  }
  ordo::catch_interrupts();
  ordo::cli::catch_hang_ups();
  ordo::cli::Session session(parsed.options);
  if (parsed.error.empty()) {
    ordo::cli::run_command(session);
  } else {
    session.add(ordo::Verdict::error, parsed.error);
  }
  return session.finish();
}
