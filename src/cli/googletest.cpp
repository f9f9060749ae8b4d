// GoogleTest files: their flags, their programs and their tests.
#include "cli/googletest.h"

#include <fnmatch.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "instrument/driver/toolchain.h"
#include "runtime/gtest/protocol.h"
#include "runtime/stress/stress.h"

namespace ordo::cli::googletest {
namespace {

using driver::Object;

constexpr int most_listing_steps = 1'000'000;

std::filesystem::path own_copy() { return driver::resources() / "googletest"; }

bool mentions(const Object& object, const std::string& prefix) {
  const auto in = [&](const std::set<std::string>& symbols) {
    const auto found = symbols.lower_bound(prefix);
    return found != symbols.end() && found->starts_with(prefix);
  };
  return in(object.symbols.defined) || in(object.symbols.undefined);
}

bool any_mentions(const std::vector<Object>& objects, const std::string& prefix) {
  return std::ranges::any_of(objects, [&](const Object& object) { return mentions(object, prefix); });
}

bool uses(const Object& object) { return mentions(object, "_ZN7testing"); }
bool is_used_by(const std::vector<Object>& objects) { return std::ranges::any_of(objects, uses); }
bool has_main(const Object& object) { return object.symbols.defined.contains("main"); }

// `patterns` are separated by colons.
bool matches(const std::string& name, const std::string& patterns) {
  std::istringstream list(patterns);
  for (std::string pattern; std::getline(list, pattern, ':');) {
    if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

}  // namespace

void use_own_copy(std::vector<driver::Source>& sources, bool as_models) {
  std::erase_if(sources, [](const driver::Source& source) {
    return matches(source.file.filename(), "gtest-all.cc:gtest_main.cc:gmock-all.cc:gmock_main.cc");
  });
  std::vector<std::string> flags{"-I" + (own_copy() / "include").native(), "--system-header-prefix=gtest/",
                                 "--system-header-prefix=gmock/"};
  if (as_models) flags.insert(flags.begin(), "-I" + (own_copy() / "model/include").native());
  for (driver::Source& source : sources) {
    std::erase_if(source.flags, [](const std::string& flag) { return matches(flag, "-lgtest*:-lgmock*"); });
    source.flags.insert(source.flags.begin(), flags.begin(), flags.end());
  }
}

bool stands_alone(const Object& object, const std::vector<Object>& all) {
  // A virtual function that is defined in the header, and so is emitted with every test's class.
  if (!object.symbols.defined.contains("_ZN7testing4Test5SetupEv")) return false;
  const auto is_defined = [&](const std::string& symbol) { return object.symbols.defined.contains(symbol); };
  return std::ranges::none_of(all, [&](const Object& other) {
    return (has_main(other) && uses(other)) || std::ranges::any_of(other.symbols.undefined, is_defined);
  });
}

std::vector<driver::Source> mock_sources(const std::vector<Object>& objects) {
  if (!any_mentions(objects, "_ZN7testing8internal25UntypedFunctionMockerBase")) return {};
  std::vector<driver::Source> sources{{own_copy() / "model/include/gtest/ordo/mocks.h", {}}};
  use_own_copy(sources, /*as_models=*/true);
  return sources;
}

std::vector<std::string> model_link_flags(const std::vector<Object>& objects) {
  if (std::ranges::any_of(objects, has_main)) return {};
  return {"--defsym=main=__ordo_gtest_main"};
}

std::vector<std::string> stress_link_flags(const std::vector<Object>& objects) {
  if (!is_used_by(objects)) return {};
  return {"-Wl,--wrap=_ZN7testing8UnitTest3RunEv", own_copy() / "stressed.a", own_copy() / "libgmock.a",
          own_copy() / "libgtest.a"};
}

// If the run fails before the listing, the program is taken whole and fails in the same way again.
Listing list_model(const std::vector<Object>& objects, const std::filesystem::path& model, SearchOptions options) {
  if (!is_used_by(objects)) return std::nullopt;
  options.engine = EngineKind::relacy;
  options.relacy = {.iterations = 1};
  options.max_steps = std::max(options.max_steps, most_listing_steps);
  options.arguments = {std::string(gtest::list_flag)};
  const std::string answer = search(model, options).reason;
  return answer.starts_with(gtest::listing_heading) ? Listing(answer) : std::nullopt;
}

Listing list_stressed(const std::vector<Object>& objects, const std::filesystem::path& program, SearchOptions options,
                      const std::function<bool()>& should_stop) {
  if (!is_used_by(objects)) return std::nullopt;
  options.outputs = true;
  options.arguments = {std::string(gtest::list_flag)};
  const Result result = stress::stress(program, {.rounds = 1}, 0, options, should_stop);
  const bool listed = !result.outputs.empty() && result.outputs[0].find(gtest::listing_heading) != std::string::npos;
  return listed ? Listing(result.outputs[0]) : std::nullopt;
}

Selection::Selection(const std::string& filter) : filter_(filter) {
  const std::size_t dash = std::min(filter.find('-'), filter.size());
  wanted_ = dash == 0 ? "*" : filter.substr(0, dash);
  unwanted_ = "DISABLED_*:*.DISABLED_*:*/DISABLED_*:" + filter.substr(std::min(dash + 1, filter.size()));
}

std::vector<Test> Selection::from(const Listing& listing) {
  took_program_ |= !listing;
  if (!listing) return {Test{}};
  std::vector<Test> tests;
  std::istringstream lines(*listing);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(gtest::listing_mark)) continue;
    line.erase(0, gtest::listing_mark.size());
    const std::size_t tab = line.find('\t');
    const std::string name = line.substr(0, tab);
    if (!matches(name, wanted_) || matches(name, unwanted_)) continue;
    tests.push_back({": " + name, {std::string(gtest::filter_flag) + name}});
    if (tab != std::string::npos) tests.back().arguments.push_back(line.substr(tab + 1));
    took_test_ = true;
  }
  return tests;
}

void Selection::require_any() const {
  if (took_test_ || (took_program_ && filter_.empty())) return;
  throw std::runtime_error(filter_.empty() ? "there is no enabled GoogleTest test"
                                           : "no GoogleTest test matches '" + filter_ + "'");
}

Result with_skip_counted(Result result) {
  if (std::erase(result.fixed_inputs, gtest::skip_note) != 0 && result.verdict <= Verdict::passed) {
    result.verdict = Verdict::passed;
    result.reason = "the test skips itself";
  }
  return result;
}

}  // namespace ordo::cli::googletest
