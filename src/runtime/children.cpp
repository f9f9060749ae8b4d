#include "runtime/children.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "runtime/search.h"

namespace ordo {

namespace {

volatile std::sig_atomic_t interrupt_arrived = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupt_arrived = 1; };
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool interrupted() { return interrupt_arrived != 0; }

namespace runtime {

namespace {

using std::chrono::milliseconds;
using SteadyClock = std::chrono::steady_clock;

constexpr milliseconds wait_step(100);

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start the search");
  return result;
}

// One write to a file in append mode is never interleaved with another.
[[noreturn]] void answer_and_exit(int file, const std::string& message) {
  const std::size_t size = message.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size) + message;
  _exit(write(file, framed.data(), framed.size()) == std::ssize(framed) ? 0 : 1);
}

std::vector<std::string> read_messages(int file) {
  std::vector<std::string> messages;
  std::size_t size = 0;
  for (off_t at = 0; pread(file, &size, sizeof size, at) == sizeof size; at += static_cast<off_t>(sizeof size + size)) {
    std::string message(size, 0);
    if (pread(file, message.data(), size, at + static_cast<off_t>(sizeof size)) != std::ssize(message)) break;
    messages.push_back(std::move(message));
  }
  return messages;
}

// The pipe is never written to: it reads as closed once every process that holds it has ended.
bool all_ended(int pipe, milliseconds patience) {
  pollfd request{pipe, POLLIN, 0};
  return poll(&request, 1, static_cast<int>(patience.count())) > 0;
}

}  // namespace

Answers run_in_children(const std::function<std::string()>& work, std::optional<SteadyClock::time_point> deadline,
                        const std::function<void(bool)>& while_waiting) {
  const auto time_is_up = [&] { return interrupted() || (deadline && SteadyClock::now() >= *deadline); };
  if (time_is_up()) return {{}, true};
  const int file = checked(memfd_create("ordo", MFD_CLOEXEC));
  fcntl(file, F_SETFL, O_APPEND);
  std::array<int, 2> pipe{};
  checked(pipe2(pipe.data(), O_CLOEXEC));
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t group = checked(fork());
  setpgid(group, group);  // In both processes, so that it holds whichever runs first.
  if (group == 0) answer_and_exit(file, work());
  close(pipe[1]);

  Answers answers;
  while (!all_ended(pipe[0], wait_step)) {
    answers.cut_short = time_is_up();
    while_waiting(answers.cut_short);
    if (answers.cut_short && !all_ended(pipe[0], wait_step)) kill(-group, SIGKILL);
    while (waitpid(-group, nullptr, WNOHANG) > 0) {
    }
  }
  while (waitpid(-group, nullptr, 0) > 0 || errno == EINTR) {
  }
  answers.messages = read_messages(file);
  close(pipe[0]);
  close(file);
  return answers;
}

}  // namespace runtime

}  // namespace ordo
