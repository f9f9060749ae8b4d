// The functions of GoogleTest's library that keep state or that a passing assertion calls, compiled into the model.
// None of them synchronises. A failure ends the execution, so nothing has ever failed yet.
#pragma once

#include <string>

#include "gtest/ordo/hooks.h"

namespace testing {
namespace ordo {

struct Trace {
  Trace* outer;
  const char* file;
  int line;
  std::string message;
};
__attribute__((weak)) thread_local Trace* innermost_trace;
__attribute__((weak)) thread_local bool skipped;

}  // namespace ordo

// A program may set these two to texts that live on its heap.
__attribute__((weak, no_destroy, init_priority(101))) std::string GTEST_FLAG(filter);
__attribute__((weak, no_destroy, init_priority(101))) std::string GTEST_FLAG(output);

// The arguments are ordo's.
inline void InitGoogleTest(int* count, char** arguments) {
  if (*count > 1) arguments[*count = 1] = nullptr;
}
inline void InitGoogleTest() {}
inline void InitGoogleMock(int* count, char** arguments) { InitGoogleTest(count, arguments); }
inline void InitGoogleMock() {}

inline AssertionResult AssertionSuccess() { return AssertionResult(true); }
inline AssertionResult::AssertionResult(const AssertionResult& other)
    : success_(other.success_), message_(other.message_ ? new std::string(*other.message_) : nullptr) {}

inline void ScopedTrace::PushTrace(const char* file, int line, std::string message) {
  ordo::innermost_trace = new ordo::Trace{ordo::innermost_trace, file, line, std::move(message)};
}
inline ScopedTrace::~ScopedTrace() {
  const std::unique_ptr<ordo::Trace> trace(ordo::innermost_trace);
  ordo::innermost_trace = trace->outer;
}

namespace internal {

class GTestFlagSaver {};

inline bool IsTrue(bool condition) { return condition; }
inline bool AlwaysTrue() { return true; }
inline TypeId GetTestTypeId() { return GetTypeId<Test>(); }

inline AssertHelper::AssertHelper(TestPartResult::Type type, const char* file, int line, const char* message)
    : data_(new AssertHelperData(type, file, line, message)) {}
inline AssertHelper::~AssertHelper() { delete data_; }

inline void AssertHelper::operator=(const Message& message) const {
  if (data_->type == TestPartResult::kSuccess) return;
  if (data_->type == TestPartResult::kSkip) {
    ordo::skipped = true;
    return __ordo_gtest_skipped();
  }
  Message text;
  text << AppendUserMessage(data_->message, message);
  if (ordo::innermost_trace != nullptr) text << "\nGoogle Test trace:";
  for (const ordo::Trace* trace = ordo::innermost_trace; trace != nullptr; trace = trace->outer) {
    text << "\n" << FormatFileLocation(trace->file, trace->line) << " " << trace->message;
  }
  __ordo_gtest_failed(text.GetString().c_str());
}

inline HasNewFatalFailureHelper::HasNewFatalFailureHelper() : has_new_fatal_failure_(false), original_reporter_() {}
inline HasNewFatalFailureHelper::~HasNewFatalFailureHelper() = default;
inline void HasNewFatalFailureHelper::ReportTestPartResult(const TestPartResult&) {}

}  // namespace internal

inline Test::Test() = default;
inline Test::~Test() = default;
inline void Test::SetUp() {}
inline void Test::TearDown() {}
inline bool Test::HasFatalFailure() { return false; }
inline bool Test::HasNonfatalFailure() { return false; }
inline bool Test::IsSkipped() { return ordo::skipped; }
inline void Test::RecordProperty(const std::string&, const std::string&) {}
inline void Test::RecordProperty(const std::string&, int) {}

// A text that stands for a matcher holds a reference count, which must be the model's own.
#define ORDO_MATCHES_EQUAL_(Subject, Text) \
  inline Matcher<Subject>::Matcher(Text text) { *this = Eq(std::string(text)); }
ORDO_MATCHES_EQUAL_(std::string, const char*)
ORDO_MATCHES_EQUAL_(std::string, const std::string&)
ORDO_MATCHES_EQUAL_(const std::string&, const char*)
ORDO_MATCHES_EQUAL_(const std::string&, const std::string&)
#if GTEST_INTERNAL_HAS_STRING_VIEW
ORDO_MATCHES_EQUAL_(internal::StringView, const char*)
ORDO_MATCHES_EQUAL_(internal::StringView, const std::string&)
ORDO_MATCHES_EQUAL_(internal::StringView, internal::StringView)
ORDO_MATCHES_EQUAL_(const internal::StringView&, const char*)
ORDO_MATCHES_EQUAL_(const internal::StringView&, const std::string&)
ORDO_MATCHES_EQUAL_(const internal::StringView&, internal::StringView)
#endif

}  // namespace testing
