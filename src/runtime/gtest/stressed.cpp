// Linked into a stressed program that uses GoogleTest, whose real library runs the tests there.
// The linker sends `RUN_ALL_TESTS` here, so this works whatever the program's main does with its arguments.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/gtest/protocol.h"
#include "runtime/stress/linked/findings.h"

namespace ordo::gtest {
namespace {

constinit std::string_view request;

[[gnu::constructor]] void remember_request(int count, char** arguments) {
  if (count > 1) request = arguments[1];
}

class EndsRoundAtFailure : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) stress::fail_test(result.message());
  }
};

[[noreturn]] void list(const testing::UnitTest& tests) {
  std::fputs(listing_heading.data(), stdout);
  for (int i = 0; i < tests.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *tests.GetTestSuite(i);
    for (int k = 0; k < suite.total_test_count(); ++k) {
      std::printf("%s%s.%s\n", listing_mark.data(), suite.name(), suite.GetTestInfo(k)->name());
    }
  }
  std::fflush(stdout);
  std::_Exit(0);
}

}  // namespace

int real_run(testing::UnitTest* tests) __asm__("__real__ZN7testing8UnitTest3RunEv");
int run(testing::UnitTest* tests) __asm__("__wrap__ZN7testing8UnitTest3RunEv");

int run(testing::UnitTest* tests) {
  if (!request.starts_with(filter_flag)) list(*tests);
  GTEST_FLAG_SET(filter, request.substr(filter_flag.size()));
  GTEST_FLAG_SET(catch_exceptions, false);
  GTEST_FLAG_SET(repeat, 1);
  unsetenv("GTEST_TOTAL_SHARDS");
  unsetenv("GTEST_SHARD_INDEX");
  testing::TestEventListeners& listeners = tests->listeners();
  delete listeners.Release(listeners.default_result_printer());
  delete listeners.Release(listeners.default_xml_generator());
  listeners.Append(new EndsRoundAtFailure);
  return real_run(tests);
}

}  // namespace ordo::gtest

namespace testing {
void InitGoogleMock(int* count, char** arguments);
}

[[gnu::weak]] int main(int count, char** arguments) {
  testing::InitGoogleMock(&count, arguments);
  return ordo::gtest::run(testing::UnitTest::GetInstance());
}
