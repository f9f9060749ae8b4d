// Mock objects. ordo compiles this as one more source of a model that has any: GoogleMock's own code for
// expectations, which takes its real lock, with its failures sent the way of any other and its log dropped.
#include <gmock/gmock.h>

#include "gmock/src/gmock-cardinalities.cc"
#include "gmock/src/gmock-spec-builders.cc"

namespace testing {
namespace internal {

FailureReporterInterface* GetFailureReporter() {
  struct Reporter : FailureReporterInterface {
    void ReportFailure(FailureType, const char* file, int line, const std::string& message) override {
      __ordo_gtest_failed(((file != nullptr ? FormatFileLocation(file, line) + " " : "") + message).c_str());
    }
  };
  __attribute__((no_destroy)) static Reporter reporter;
  return &reporter;
}

bool LogIsVisible(LogSeverity) { return false; }
void Log(LogSeverity, const std::string&, int) {}

}  // namespace internal
}  // namespace testing
