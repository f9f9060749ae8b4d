// What the commands do for files of GoogleTest tests: build them with ordo's GoogleTest, and take each test alone.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "instrument/driver/builder.h"
#include "runtime/search.h"

namespace ordo::cli::googletest {

// Puts ordo's GoogleTest before any other on each include path, and drops the sources of a project's own copy.
void use_own_copy(std::vector<driver::Source>& sources, bool as_models);

// Whether `object` is to be a program of its own, for its tests: no main that runs tests, and no other file, needs it.
bool stands_alone(const driver::Object& object, const std::vector<driver::Object>& all);

// For models: the one more source that mock objects need, if there are any; and what gives a program its main.
std::vector<driver::Source> mock_sources(const std::vector<driver::Object>& objects);
std::vector<std::string> model_link_flags(const std::vector<driver::Object>& objects);
// For `ordo stress`, after the objects.
std::vector<std::string> stress_link_flags(const std::vector<driver::Object>& objects);

// A program's listing of its tests, which takes one run of it; nothing if it runs no tests.
using Listing = std::optional<std::string>;
Listing list_model(const std::vector<driver::Object>& objects, const std::filesystem::path& model,
                   SearchOptions options);
Listing list_stressed(const std::vector<driver::Object>& objects, const std::filesystem::path& program,
                      SearchOptions options, const std::function<bool()>& should_stop);

struct Test {
  std::string suffix;  // For the program's name.
  std::vector<std::string> arguments;
};

class Selection {
 public:
  // `filter` is as for --gtest_filter. Disabled tests never pass it.
  explicit Selection(const std::string& filter);

  // A program without a listing is taken whole.
  std::vector<Test> from(const Listing& listing);
  // Throws if nothing was taken, or if there is a filter and no test passed it.
  void require_any() const;

 private:
  std::string filter_, wanted_, unwanted_;
  bool took_test_ = false;
  bool took_program_ = false;
};

// A test that skips itself has not been verified.
Result with_skip_counted(Result result);

}  // namespace ordo::cli::googletest
