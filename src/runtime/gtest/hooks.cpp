// The runtime's side of a model with GoogleTest tests.
#include "runtime/gtest/include/gtest/ordo/hooks.h"

#include <fmt/core.h>

#include <charconv>

#include "runtime/execution.h"
#include "runtime/gtest/protocol.h"

using namespace ordo;
using runtime::run;

namespace {
std::string listing;
}

__ordo_test_choice __ordo_gtest_choice() {
  const std::vector<std::string>& arguments = run.options->arguments;
  __ordo_test_choice choice{.entry = -1, .variant = 0};
  if (arguments.size() != 2) return choice;
  const char* const end = arguments[1].data() + arguments[1].size();
  std::from_chars(std::from_chars(arguments[1].data(), end, choice.entry).ptr + 1, end, choice.variant);
  return choice;
}

const char* __ordo_gtest_name() {
  const std::vector<std::string>& arguments = run.options->arguments;
  return arguments.size() == 2 ? arguments[0].c_str() + gtest::filter_flag.size() : "";
}

void __ordo_gtest_found(const char* name, __ordo_test_choice choice) {
  const runtime::HostScope host;
  listing += fmt::format("{}{}\t{}.{}\n", gtest::listing_mark, name, choice.entry, choice.variant);
}

void __ordo_gtest_listed() {
  run.in_model = false;
  runtime::stop(
      {.verdict = Verdict::error, .message = std::string(gtest::listing_heading) + std::exchange(listing, "")});
}

void __ordo_gtest_failed(const char* message) {
  run.in_model = false;
  runtime::stop({.kind = FailureKind::assertion, .message = std::string(gtest::failure_message), .detail = message});
}

void __ordo_gtest_skipped() { runtime::note_fixed_input(gtest::skip_note); }
