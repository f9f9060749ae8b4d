// A fixture for tests that run the ordo command.
#pragma once

#include <fmt/core.h>

#include <cstdlib>

#include "instrument/driver/process.h"
#include "instrument/driver/scratch_test.h"
#include "instrument/driver/toolchain.h"

namespace ordo::cli {

// What follows `label` on its line.
inline std::string after(const std::string& text, const std::string& label) {
  const std::size_t at = text.find(label);
  return at == std::string::npos ? "" : text.substr(at + label.size(), text.find('\n', at) - at - label.size());
}

class CommandTest : public driver::ScratchTest {
 protected:
  CommandTest() { std::filesystem::create_directory("tmp"); }
  void TearDown() override { EXPECT_TRUE(std::filesystem::is_empty("tmp")) << "a temporary file was left behind"; }

  // Runs a line of shell, and returns its output followed by "exit N".
  static std::string run(const std::string& line) {
    const driver::Command shell{"env",
                                "PATH=" + driver::own_executable().parent_path().native() + ":" + std::getenv("PATH"),
                                "TMPDIR=" + here("tmp"),
                                "ORDO_CACHE_DIR=" + here("cache"),
                                "sh",
                                "-c",
                                line};
    const driver::Finished finished = driver::run_all({shell}, 1, {}).front();
    return fmt::format("{}exit {}", finished.output, finished.status);
  }

  static std::string token_of(const std::string& command) {
    const std::string rest = after(run(command), "--replay ");
    return rest.substr(0, rest.find(' '));
  }
};

}  // namespace ordo::cli
