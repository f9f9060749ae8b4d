// What a model with GoogleTest tests asks of the runtime.
#pragma once

// A test is one variant of an entry in the section `ordo_tests`.
struct __ordo_test_choice {
  int entry;  // Negative: list the tests instead of running one.
  int variant;
};

extern "C" {
__ordo_test_choice __ordo_gtest_choice();
// SUITE.NAME of the chosen test.
const char* __ordo_gtest_name();
void __ordo_gtest_found(const char* name, __ordo_test_choice choice);
[[noreturn]] void __ordo_gtest_listed();
[[noreturn]] void __ordo_gtest_failed(const char* message);
void __ordo_gtest_skipped();
}
