# Builds the project of docs/project.md with GCC, against an ordo that was installed and then moved, and expects CTest
# to find a bug planted in a linked library.
#
#   cmake -DSOURCE=ordo's sources -DBUILD=its build tree -P package_test.cmake
#
# -DPREFIX=FOLDER uses an ordo that is already there instead, and -DGIT_URL=URL fetches one.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND mktemp -d -t "ordo package.XXXXXX" OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
set(ENV{ORDO_CACHE_DIR} "${root}/cache")

function(fail message)
  file(REMOVE_RECURSE "${root}")
  message(FATAL_ERROR "${message}")
endfunction()

# run(PASSES|FAILS pattern command...)
function(run outcome pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${root}" RESULT_VARIABLE status OUTPUT_VARIABLE output
                  ERROR_VARIABLE output)
  set(got FAILS)
  if(status EQUAL 0)
    set(got PASSES)
  endif()
  if(NOT got STREQUAL outcome OR NOT output MATCHES "${pattern}")
    fail("`${ARGN}` should have been ${outcome} with '${pattern}':\n${output}")
  endif()
endfunction()

if(NOT PREFIX AND NOT GIT_URL)
  set(PREFIX "${root}/moved")
  run(PASSES "" ${CMAKE_COMMAND} --install "${BUILD}" --prefix "${root}/installed")
  file(RENAME "${root}/installed" "${PREFIX}")
  # grep fails if it finds nothing: no installed file can lead back to the build tree or the sources.
  run(FAILS "^$" grep -rlF "${BUILD}/" "${PREFIX}")
  run(FAILS "^$" grep -rlFI "${SOURCE}/" "${PREFIX}")
endif()

file(READ "${SOURCE}/docs/project.md" manual)
string(REGEX MATCH "```cmake\n([^`]*)```" unused "${manual}")
set(project "${CMAKE_MATCH_1}")
if(GIT_URL)
  string(REGEX MATCH "```cmake\n(include\\(FetchContent[^`]*)```" unused "${manual}")
  string(REPLACE "<URL>" "${GIT_URL}" fetch "${CMAKE_MATCH_1}")
  string(REPLACE "find_package(ordo REQUIRED)" "${fetch}" project "${project}")
endif()
file(WRITE "${root}/mailbox/CMakeLists.txt" "${project}" [[
target_compile_definitions(mailbox PRIVATE PUBLISH=std::memory_order_${PUBLISH} PUBLIC GREETING="a b")
add_executable(native native.cpp)
target_link_libraries(native PRIVATE ordo::primitives)
]])
file(WRITE "${root}/mailbox/native.cpp" "#include <ordo/triple_buffer.h>\nint main() {}\n")
file(WRITE "${root}/mailbox/include/mailbox.h" [[
#include <atomic>
struct Mailbox {
  void put(int value);
  int take();
  int letter = 0;
  std::atomic<bool> full{false};
};
]])
file(WRITE "${root}/mailbox/src/mailbox.cpp" [[
#include "mailbox.h"
void Mailbox::put(int value) {
  letter = value;
  full.store(true, PUBLISH);
}
int Mailbox::take() {
  while (!full.load(std::memory_order_acquire)) {}
  return letter;
}
]])
file(WRITE "${root}/mailbox/test/mailbox_test.cpp" [[
#include <gtest/gtest.h>
#include <ordo/triple_buffer.h>
#include <thread>
#include "mailbox.h"
#if defined(NDEBUG) || defined(PUBLISH)
#error assert must be live, and a library's private definitions must stay its own
#endif
TEST(Mailbox, Delivers) {
  Mailbox box;
  std::thread sender([&] { box.put(7); });
  EXPECT_EQ(box.take(), 7);
  EXPECT_STREQ(GREETING, "a b");
  sender.join();
}
]])

set(configure ${CMAKE_COMMAND} -S mailbox -B build -G Ninja -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=Release
              "-DCMAKE_PREFIX_PATH=${PREFIX}")
set(ctest ${CMAKE_CTEST_COMMAND} --test-dir build --output-on-failure)
run(PASSES "" ${configure} -DPUBLISH=relaxed)
run(PASSES "" ${CMAKE_COMMAND} --build build)
run(FAILS "src/mailbox.cpp:[0-9:]* error: data race.*Mailbox.Delivers: failed.*4 tests failed out of 4" ${ctest})
run(PASSES "" ${configure} -DPUBLISH=release)
run(PASSES "0 tests failed out of 4" ${ctest})
file(REMOVE_RECURSE "${root}")
