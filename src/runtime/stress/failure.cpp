// The words for each way in which a round can fail.
#include "runtime/stress/failure.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "runtime/gtest/protocol.h"
#include "runtime/stress/symbolizer.h"

namespace ordo::stress {
namespace {

constexpr std::size_t longest_detail = 2000;

void add_event(Failure& failure, int thread, TraceEvent event) {
  const std::string name = thread == 0 ? "main" : fmt::format("thread {}", thread);
  if (std::ranges::count(failure.threads, name) == 0) failure.threads.push_back(name);
  event.thread = static_cast<int>(std::ranges::find(failure.threads, name) - failure.threads.begin());
  failure.trace.push_back(std::move(event));
}

std::string last_words(const std::string& errors) {
  return errors.substr(errors.size() - std::min(errors.size(), longest_detail));
}

std::string killed_by(int signal) {
  return fmt::format("the program crashed: {} (SIG{})", strsignal(signal), sigabbrev_np(signal) ?: "RT");
}

// `frames` are those of the two accesses and of the allocation.
void describe_report(Failure& failure, const Finding& finding, const std::string& name,
                     const std::vector<std::vector<Frame>>& frames, const std::string& variable) {
  const bool after_free = name.starts_with("heap-use-after-free");
  if (!after_free && !name.starts_with("data-race")) {
    failure.message = "ThreadSanitizer reports " + name;
    return;
  }
  failure.kind = after_free ? FailureKind::use_after_free : FailureKind::data_race;
  failure.message = after_free         ? "use of freed memory"
                    : variable.empty() ? "data race"
                                       : "data race on `" + variable + "`";
  if (!frames[2].empty()) add_event(failure, finding.allocation.thread, {.frames = frames[2], .action = "allocate"});
  for (int i = finding.accesses - 1; i >= 0; --i) {
    const Access& access = finding.access[i];
    const char* action = access.atomic ? (access.writes ? "store" : "load") : (access.writes ? "write" : "read");
    add_event(
        failure, access.thread,
        {.frames = frames[i], .action = after_free && i == 1 ? "free" : action, .variable = variable, .culprit = true});
  }
  if (!after_free) failure.notes.emplace_back("no release and acquire, lock or join orders the two accesses");
}

}  // namespace

Failure describe_end(const std::filesystem::path& program, Server& server, int status) {
  const Finding& finding = server.board().finding;
  const std::string text(finding.text, strnlen(finding.text, sizeof finding.text));
  Failure failure;
  if (finding.what == Found::nothing) {
    failure.message = WIFEXITED(status) ? fmt::format("the program exited with status {}", WEXITSTATUS(status))
                                        : killed_by(WTERMSIG(status));
    failure.detail = last_words(server.errors());
    return failure;
  }

  const auto frames =
      user_frames(program, {&finding.access[0].stack, &finding.access[1].stack, &finding.allocation.stack});
  failure.frames = frames[0].empty() ? frames[1] : frames[0];
  switch (finding.what) {
    case Found::report:
      describe_report(failure, finding, text, frames, variable_at(program, finding.address));
      break;
    case Found::assertion:
      failure.kind = FailureKind::assertion;
      failure.message = "assertion `" + text + "` failed";
      break;
    case Found::test:
      failure.kind = FailureKind::assertion;
      failure.message = gtest::failure_message;
      failure.detail = text;
      break;
    case Found::double_free:
      failure.kind = FailureKind::double_free;
      failure.message = "free of memory that is not allocated";
      break;
    case Found::leak:
      failure.kind = FailureKind::leak;
      failure.message = fmt::format("{} bytes allocated here are unreachable at exit", finding.number);
      failure.frames = frames[2];
      break;
    default:
      failure.message = killed_by(finding.number);
      if (finding.number == SIGSEGV) failure.message += fmt::format(" at address {}", finding.address);
      failure.detail = last_words(server.errors());
  }
  return failure;
}

Failure describe_hang(const std::filesystem::path& program, Server& server, const Hang& hang,
                      const std::vector<StuckThread>& threads) {
  Failure failure{.kind = hang.kind};
  const bool deadlock = hang.kind == FailureKind::deadlock;
  failure.message = (deadlock ? "deadlock: " : "livelock: ") + hang.evidence;
  if (!deadlock) failure.notes.emplace_back("if the program only needs more time, raise --watchdog");
  std::vector<const Stack*> stacks;
  for (const StuckThread& thread : threads) stacks.push_back(&server.board().record[thread.record].stack);
  const auto frames = user_frames(program, stacks);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const bool culprit = deadlock || !threads[i].asleep;
    add_event(failure, static_cast<int>(threads[i].record),
              {.frames = frames[i],
               .action = "wait",
               .note = threads[i].asleep ? "waits for ever" : "still running",
               .culprit = culprit});
    if (culprit && !frames[i].empty()) failure.frames = frames[i];  // The last: main is usually only joining.
    for (std::size_t depth = 0; frames[i].size() > 1 && depth < frames[i].size(); ++depth) {
      const Frame& frame = frames[i][depth];
      failure.detail += fmt::format("{}  {}:{} in {}\n", depth == 0 ? failure.threads.back() + ":\n" : "",
                                    std::filesystem::path(frame.position.file).filename().native(), frame.position.line,
                                    frame.function);
    }
  }
  return failure;
}

}  // namespace ordo::stress
