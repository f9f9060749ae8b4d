// Starts a stressed program and talks to it.
#include "runtime/stress/server.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>

namespace ordo::stress {
namespace {

constexpr std::size_t pipe_bytes = 1 << 16;
constexpr std::size_t kept_bytes = 1 << 22;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot run the program");
  return result;
}

// One read empties a pipe, unless the program is still filling it.
void read_into(std::string& text, int descriptor) {
  std::array<char, pipe_bytes> buffer;
  const ssize_t count = read(descriptor, buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), count);
  if (text.size() > 2 * kept_bytes) text.erase(0, text.size() - kept_bytes);
}

}  // namespace

Server::Descriptor::Descriptor(int number) : number_(fcntl(checked(number), F_DUPFD_CLOEXEC, answers_descriptor + 1)) {
  close(number);
  checked(number_);
}

Server::Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Server::Server(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
  const auto connect = [](Descriptor& reader, Descriptor& writer) {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC));
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  };
  Descriptor answers, standard_output, standard_error;
  connect(unread_orders_, orders_);  // Keeping both ends spares ordo a SIGPIPE if the program dies.
  connect(answers_, answers);
  connect(standard_output_, standard_output);
  connect(standard_error_, standard_error);
  for (const int reader : {+standard_output_, +standard_error_}) fcntl(reader, F_SETFL, O_NONBLOCK);
  const Descriptor memory(memfd_create("ordo-board", MFD_CLOEXEC));
  checked(ftruncate(memory, sizeof(Board)));
  void* const board = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  checked(board == MAP_FAILED ? -1 : 0);
  board_ = static_cast<Board*>(board);

  std::vector<char*> words{const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  std::vector<char*> environment;  // Options meant for another build could switch the reports off.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TSAN_OPTIONS=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [ours, theirs] : std::initializer_list<std::pair<int, int>>{{standard_output, STDOUT_FILENO},
                                                                               {standard_error, STDERR_FILENO},
                                                                               {memory, board_descriptor},
                                                                               {unread_orders_, orders_descriptor},
                                                                               {answers, answers_descriptor}}) {
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  posix_spawnattr_t attributes;  // In a group of its own, Ctrl-C does not look like a crash.
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  errno = posix_spawn(&process_, words[0], &actions, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (errno == 0) return;
  munmap(board_, sizeof(Board));
  checked(-1);
}

Server::~Server() {
  kill(-process_, SIGKILL);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
  munmap(board_, sizeof(Board));
}

void Server::start_round(std::uint32_t seed, bool allow_leaks) {
  const std::size_t used = offsetof(Board, record) + board_->records_in_use() * sizeof(ThreadRecord);
  std::memset(static_cast<void*>(board_), 0, used);
  board_->seed = seed;
  board_->allow_leaks = allow_leaks;
  output_.clear();
  errors_.clear();
  checked(static_cast<int>(write(orders_, "", 1)));
}

void Server::collect() {
  read_into(output_, standard_output_);
  read_into(errors_, standard_error_);
}

std::optional<int> Server::wait(std::chrono::milliseconds patience) {
  std::array<pollfd, 3> watched{{{answers_, POLLIN, 0}, {standard_output_, POLLIN, 0}, {standard_error_, POLLIN, 0}}};
  poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
  collect();
  if (watched[0].revents == 0) return std::nullopt;
  int status = 0;
  if (read(answers_, &status, sizeof status) != sizeof status) {
    throw std::runtime_error("the program cannot run under ThreadSanitizer\n" + errors_);
  }
  return status;
}

}  // namespace ordo::stress
