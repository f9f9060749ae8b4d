// How ordo and a program with GoogleTest tests tell each other which tests there are and which one to run.
#pragma once

#include <string_view>

namespace ordo::gtest {

// As the only argument, asks for a listing. A model gives it as the `reason` of its result, and a stressed program
// prints it. After the heading, each test has a line: the mark, its name and, from a model, a tab and its choice.
inline constexpr std::string_view list_flag = "--gtest_list_tests";
inline constexpr std::string_view listing_heading = "GoogleTest tests\n";
inline constexpr std::string_view listing_mark = "ordo-test ";

// Otherwise the first argument is this and the test's name, and a model's second is the choice: ENTRY.VARIANT.
inline constexpr std::string_view filter_flag = "--gtest_filter=";

// The first line of a failure. Its detail is GoogleTest's own message.
inline constexpr std::string_view failure_message = "GoogleTest assertion failed";

// Among a result's fixed inputs if the test skipped itself.
inline constexpr std::string_view skip_note = "GTEST_SKIP";

}  // namespace ordo::gtest
