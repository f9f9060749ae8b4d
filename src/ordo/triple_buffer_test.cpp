// The triple buffer's contract, on one thread and on two.
#include <ordo/triple_buffer.h>

#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace ordo {
namespace {

TEST(TripleBuffer, ActsAsOneVariableWithAFreshFlag) {
  TripleBuffer<int> buffer(-1);
  std::mt19937 random(1);
  int published = -1, fetched = -1;
  for (int step = 0; step < 2000; ++step) {
    switch (random() % 16) {
      case 0:
        buffer.writer().value() = -2;  // Never published.
        break;
      case 1:
        buffer.writer().value() = published = step;
        buffer.writer().publish();
        break;
      case 2:
      case 3:
      case 4:
        ASSERT_EQ(buffer.reader().fetch(), fetched != published);
        fetched = published;
        break;
      default:
        buffer.writer().write(published = step);
    }
    ASSERT_EQ(buffer.reader().value(), fetched);
  }
}

TEST(TripleBuffer, NeverGivesTheWriterTheHandleThatTheReaderHas) {
  int next = 0;
  TripleBuffer<int> buffer(std::in_place, [&] { return next++; });
  EXPECT_EQ(next, 3);
  std::mt19937 random(1);
  for (int step = 0; step < 200; ++step) {
    const int handle = buffer.writer().value();
    if (random() % 2 == 0) buffer.reader().fetch();
    ASSERT_NE(handle, buffer.reader().value());
    random() % 2 == 0 ? buffer.writer().write(handle) : buffer.writer().publish();
  }
}

TEST(TripleBuffer, UsesAValuesOwnAssignment) {
  struct Sum {
    Sum(int start) : total(start) {}
    Sum& operator=(int more) { return total += more, *this; }
    int total;
  };
  TripleBuffer<Sum> buffer(100);
  buffer.writer().write(1);
  buffer.writer().write(2);
  EXPECT_EQ(buffer.reader().read().total, 102);
}

TEST(TripleBuffer, LargeValuesGetNoRoomForMore) {
  EXPECT_LT(sizeof(TripleBuffer<std::array<char, 4096>>), 3 * 4096 + 512);
  EXPECT_EQ(sizeof(TripleBuffer<double>), sizeof(TripleBuffer<double, 0>));
}

TEST(TripleBuffer, HoldsMoveOnlyValues) {
  TripleBuffer<std::unique_ptr<int>> buffer;
  EXPECT_EQ(buffer.reader().read(), nullptr);
  buffer.writer().write(std::make_unique<int>(7));
  const std::unique_ptr<int> taken = std::move(buffer.reader().read());
  EXPECT_EQ(*taken, 7);
}

TEST(TripleBuffer, HoldsOveralignedValuesThatCannotMove) {
  struct alignas(256) Pinned {
    explicit Pinned(int start) : number(start) {}
    Pinned(Pinned&&) = delete;
    int number;
  };
  TripleBuffer<Pinned> buffer(std::in_place, [] { return Pinned(3); });
  EXPECT_EQ(buffer.reader().read().number, 3);
  buffer.writer().value().number = 4;
  buffer.writer().publish();
  EXPECT_EQ(buffer.reader().read().number, 4);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&buffer.reader().value()) % 256, 0U);
}

TEST(TripleBuffer, ReaderSeesWholeSmallValuesInOrderUpToTheLast) {
  constexpr int last = 200'000;
  TripleBuffer<std::array<int, 4>> buffer;
  const std::jthread writer([&] {
    for (int number = 1; number <= last; ++number) buffer.writer().write({number, number, number, number});
  });
  for (int seen = 0; seen < last; std::this_thread::yield()) {
    std::array<int, 4>& value = buffer.reader().read();
    ASSERT_GE(value.front(), seen);
    ASSERT_EQ(value.back(), seen = value.front());
    value[1] = 0;
  }
}

TEST(TripleBuffer, ReaderSeesWholeFramesInOrderUpToTheLast) {
  constexpr int last = 20'000;
  TripleBuffer<std::vector<int>> buffer(std::vector<int>(32, 0));
  const std::jthread writer([&] {
    for (int frame = 1; frame <= last; ++frame) {
      buffer.writer().value().assign(32, frame);
      buffer.writer().publish();
    }
  });
  for (int seen = 0; seen < last; std::this_thread::yield()) {
    const std::vector<int>& frame = buffer.reader().read();
    ASSERT_GE(frame.front(), seen);
    ASSERT_EQ(frame.back(), seen = frame.front());
  }
}

}  // namespace
}  // namespace ordo
