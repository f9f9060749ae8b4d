// The round loop, its watchdog, and the last words of a failing process.
#include "rounds.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <optional>
#include <stdexcept>
#include <thread>

// The first report must end the run, or the seed that is printed would be a later round's.
extern "C" const char* __tsan_default_options() { return "halt_on_error=1"; }

namespace ordo::stress {
namespace {

// Written between rounds, so that a signal handler has only to print it.
char last_words[256];

void say_last_words() { [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words, strlen(last_words)); }

[[noreturn]] void fail(const char* cause) {
  std::fprintf(stderr, "stress failure: %s\n", cause);
  say_last_words();
  std::_Exit(EXIT_FAILURE);
}

void name_the_seed_on_death() {
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
  __sanitizer_set_death_callback(say_last_words);
  const auto fatal_signals = {SIGABRT};
#else
  const auto fatal_signals = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
#endif
  for (const int number : fatal_signals) {
    std::signal(number, [](int raised) {
      say_last_words();
      std::signal(raised, SIG_DFL);
      std::raise(raised);
    });
  }
}

void print_all_stacks() {
  prctl(PR_SET_PTRACER, getpid());  // Where Yama is on, this admits our own children.
  const std::string command = "gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'thread apply all backtrace' -p " +
                              std::to_string(getpid()) + " >&2";
  if (std::system(command.c_str()) != 0) std::fputs("gdb could not print the stacks\n", stderr);
}

std::optional<std::uint64_t> number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  if (!text) return std::nullopt;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text, text + std::strlen(text), value);
  if (error != std::errc() || *end) throw std::invalid_argument(std::string(variable) + " must be a whole number");
  return value;
}

}  // namespace

void Random::dawdle() {
  const int choice = between(0, 15);
  if (choice == 0) std::this_thread::sleep_for(std::chrono::microseconds(between(1, 300)));
  if (choice == 1) std::this_thread::yield();
}

void require(bool holds, const char* claim) {
  if (!holds) fail(("not true: " + std::string(claim)).c_str());
}

Settings Settings::from_environment() {
  Settings settings;
  if (const auto seconds = number_in("ORDO_STRESS_SECONDS")) {
    settings.least_time = std::chrono::seconds(*seconds);
    settings.first_seed = std::random_device()();
  }
  if (const auto seconds = number_in("ORDO_STRESS_HANG_SECONDS")) settings.hang_limit = std::chrono::seconds(*seconds);
  settings.first_seed = number_in("ORDO_STRESS_SEED").value_or(settings.first_seed);
  return settings;
}

std::size_t run_rounds(const std::string& test, const Settings& settings, const std::function<void(Random&)>& round) {
  name_the_seed_on_death();
  const auto end = std::chrono::steady_clock::now() + settings.least_time;
  std::size_t rounds = 0;
  for (; rounds < settings.least_rounds || std::chrono::steady_clock::now() < end; ++rounds) {
    Random random(settings.first_seed + rounds);
    const std::string seed = std::to_string(settings.first_seed + rounds);
    std::snprintf(last_words, sizeof last_words,
                  "failed at seed %s; rerun with ORDO_STRESS_SEED=%s --gtest_filter=%s\n", seed.c_str(), seed.c_str(),
                  test.c_str());
    std::future<void> outcome = std::async(std::launch::async, [&] { round(random); });
    if (outcome.wait_for(settings.hang_limit) == std::future_status::timeout) {
      print_all_stacks();
      fail("the round hangs");
    }
    try {
      outcome.get();
    } catch (const std::exception& error) {
      fail(error.what());
    }
  }
  last_words[0] = '\0';
  return rounds;
}

}  // namespace ordo::stress
