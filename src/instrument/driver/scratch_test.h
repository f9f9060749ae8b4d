// A fixture for tests that work on files: each runs in an empty working directory of its own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string_view>

#include "instrument/driver/files.h"

namespace ordo::driver {

class ScratchTest : public testing::Test {
 protected:
  ScratchTest() { std::filesystem::current_path(folder_.path()); }
  ~ScratchTest() override { std::filesystem::current_path(previous_); }

  static void write(const std::filesystem::path& file, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
    write_file(file, text);
  }

  static std::string here(const std::string& name) { return std::filesystem::current_path() / name; }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  TemporaryFolder folder_;
};

}  // namespace ordo::driver
