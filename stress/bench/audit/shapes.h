// Programs of two threads with any number of orders, in the shapes that load different parts of an audit.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace bench {

struct Shape {
  std::string_view name;
  // What each thread does for flag {0}. In the reader's part, {1} counts down and {2} is the flag before.
  std::string_view writer;
  std::string_view reader;
};

constexpr std::array<Shape, 5> shapes{{
    // Independent flags, all too strong. One execution shows every fault.
    {"flags", "data[{0}] = 1; SET({0}, seq_cst);", "if (!GET({0}, seq_cst)) return 0; assert(data[{0}]);"},
    // Each fault shows in an execution of its own.
    {"branches", "data[{0}] = 1; SET({0}, seq_cst);", "if (GET({1}, seq_cst)) return assert(data[{1}]), NULL;"},
    // Either of two neighbouring flags would do.
    {"overlap", "data[{0}] = 1; SET({0}, seq_cst);", "while (!GET({0}, seq_cst)); assert(data[{2}]);"},
    // One long chain of orders that are right.
    {"right", "data[{0}] = 1; SET({0}, release);", "while (!GET({0}, acquire)); assert(data[{0}]);"},
    // The same, all too weak.
    {"repair", "data[{0}] = 1; SET({0}, relaxed);", "while (!GET({0}, relaxed)); assert(data[{0}]);"},
}};

inline std::string source_of(const Shape& shape, int orders) {
  const int flags = orders / 2;
  const auto body = [&](std::string_view line) {
    std::string text;
    for (int flag = 0; flag < flags; ++flag) {
      text += fmt::format(fmt::runtime(line), flag, flags - 1 - flag, std::max(flag - 1, 0)) + "\n";
    }
    return text;
  };
  return fmt::format(R"(#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#define SET(i, order) atomic_store_explicit(&flag[i], 1, memory_order_##order)
#define GET(i, order) atomic_load_explicit(&flag[i], memory_order_##order)
atomic_int flag[{0}];
int data[{0}];
void* writer(void* unused) {{
{1}return unused; }}
void* reader(void* unused) {{
{2}return unused; }}
int main(void) {{
  pthread_t a, b;
  pthread_create(&a, 0, writer, 0), pthread_create(&b, 0, reader, 0), pthread_join(a, 0), pthread_join(b, 0);
}}
)",
                     flags, body(shape.writer), body(shape.reader));
}

}  // namespace bench
