// Follows the examples of the README and the tutorial. A `cpp` block is saved under the last NAME.cpp that the text
// before it mentions. In a `console` block each `$ ` line is run, and the other lines must appear in its output, in
// order.
#include <gtest/gtest.h>

#include <fstream>

#include "cli/command_test.h"

namespace ordo::cli {
namespace {

class Manual : public CommandTest, public testing::WithParamInterface<const char*> {};

TEST_P(Manual, ExamplesDoWhatThePageSays) {
  std::ifstream page(std::filesystem::path(ORDO_SOURCE) / GetParam());
  std::string block, file, source, output;
  int lines_checked = 0;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      if (block == "cpp") write(file, std::exchange(source, ""));
      block = line.substr(3);
    } else if (block == "cpp") {
      source += line + "\n";
    } else if (block != "console") {
      const std::size_t end = line.rfind(".cpp`");
      if (end != std::string::npos) file = line.substr(line.rfind('`', end) + 1, end + 3 - line.rfind('`', end));
    } else if (line.starts_with("$ ")) {
      output = run(line.substr(2));
    } else if (line != "...") {
      const std::size_t found = output.find(line);
      ASSERT_NE(found, std::string::npos) << line << "\nis not in\n" << output;
      output.erase(0, found + line.size());
      ++lines_checked;
    }
  }
  EXPECT_GT(lines_checked, 0);
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::Values("README.md", "docs/tutorial.md"));

}  // namespace
}  // namespace ordo::cli
