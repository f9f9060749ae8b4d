// Runs other programs, with no shell in between, and never leaves one behind.
#include "instrument/driver/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <list>
#include <string_view>
#include <system_error>

namespace ordo::driver {
namespace {

constexpr int stop_check_milliseconds = 50;
constexpr int status_of_signal_0 = 128;

// Returns 0 or an errno value.
int spawn(pid_t& pid, const Command& command, const Variables& variables, const posix_spawn_file_actions_t* actions) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  for (const std::string& setting : variables) environment.push_back(const_cast<char*>(setting.c_str()));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::string_view(*entry).find('=') + 1);
    const auto replaces = [&](const std::string& setting) { return setting.starts_with(name); };
    // Given PWD, Clang would record the working directory under whichever symbolic link the shell entered it by.
    if (name != "PWD=" && std::ranges::none_of(variables, replaces)) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  return posix_spawnp(&pid, arguments[0], actions, nullptr, arguments.data(), environment.data());
}

[[noreturn]] void cannot_run(const Command& command, int error) {
  throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
}

int wait_for(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : status_of_signal_0 + WTERMSIG(status);
}

// A running command whose output is being collected. Destroying it early kills it.
class Child {
 public:
  Child(const Command& command, const Variables& variables, Finished& finished) : finished_(finished) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) cannot_run(command, errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const int error = spawn(pid_, command, variables, &actions);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = ends[0];
    if (error != 0) {
      close(output_);
      cannot_run(command, error);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    close(output_);
    if (!ended_) kill(pid_, SIGKILL);
    finished_.status = wait_for(pid_);
  }

  int output() const { return output_; }
  bool ended() const { return ended_; }

  void collect() {
    std::array<char, 1 << 14> buffer;
    const ssize_t count = read(output_, buffer.data(), buffer.size());
    if (count > 0) finished_.output.append(buffer.data(), count);
    ended_ = count == 0;
  }

 private:
  Finished& finished_;
  pid_t pid_ = 0;
  int output_ = -1;
  bool ended_ = false;
};

}  // namespace

std::vector<Finished> run_all(const std::vector<Command>& commands, int jobs, const std::function<bool()>& should_stop,
                              const std::vector<Variables>& variables) {
  std::vector<Finished> finished(commands.size());
  std::list<Child> running;
  for (std::size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && std::ssize(running) < jobs; ++next) {
      running.emplace_back(commands[next], variables.empty() ? Variables() : variables[next], finished[next]);
    }
    std::vector<pollfd> outputs;
    for (const Child& child : running) outputs.push_back({child.output(), POLLIN, 0});
    poll(outputs.data(), outputs.size(), stop_check_milliseconds);
    if (should_stop && should_stop()) throw Stopped();
    auto output = outputs.begin();
    for (Child& child : running) {
      if (output++->revents != 0) child.collect();
    }
    running.remove_if([](const Child& child) { return child.ended(); });
  }
  return finished;
}

int run_attached(const Command& command) {
  pid_t pid = 0;
  if (const int error = spawn(pid, command, {}, nullptr)) cannot_run(command, error);
  return wait_for(pid);
}

}  // namespace ordo::driver
