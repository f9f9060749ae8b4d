// The scenarios of the fetch lock, the signal and the triple buffer.
#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include <ordo/fetch_lock.h>
#include <ordo/signal.h>
#include <ordo/triple_buffer.h>

#include "raster/live.h"
#include "scenarios.h"
#include "workload.h"

namespace ordo::stress {
namespace {

using namespace raster;

// Hands out a frame's items, holding a stage back until the one before it is done. Not thread-safe.
class Dispatcher {
 public:
  struct Item {
    int stage;
    std::size_t index;
  };

  explicit Dispatcher(const Frame& frame) : frame_(frame) {}

  std::optional<Item> claim() {
    while (!finished() && done_ == frame_.items(stage_)) ++stage_, claimed_ = done_ = 0;
    if (finished() || claimed_ == frame_.items(stage_)) return std::nullopt;
    return Item{stage_, claimed_++};
  }

  void complete() { ++done_; }
  bool finished() const { return stage_ == Frame::stages; }

 private:
  const Frame& frame_;
  int stage_ = 0;
  std::size_t claimed_ = 0;
  std::size_t done_ = 0;
};

void wait_somehow(Signal& signal, Random& random) {
  if (random.one_in(2)) return signal.wait();
  while (!signal.wait_for(std::chrono::microseconds(random.between(0, 400)))) continue;
}

struct Unplugged {};

class CheckingTerminal final : public Terminal {
 public:
  CheckingTerminal(const Scene& scene, Random& random)
      : scene_(scene),
        input_random_(random.fork()),
        present_random_(random.fork()),
        last_input_(random.one_in(4) ? random.between(0, 40) : -1),
        pictures_left_(random.between(0, 6)),
        throws_(random.one_in(4)) {}

  void sample(Input& input) override {
    if (std::cmp_equal(input.number, last_input_)) throw Unplugged();
    input = numbered_input(input.number);
    input_random_.dawdle();
  }

  bool present(const Picture* picture) override {
    if (picture) check(*picture);
    present_random_.dawdle();
    if (pictures_left_ <= 0 && throws_) throw Unplugged();
    return pictures_left_ > 0;
  }

  bool must_throw() const { return throws_; }
  bool may_throw() const { return throws_ || last_input_ >= 0; }

 private:
  // Every field follows from the number, so a mixture of two inputs shows.
  static Input numbered_input(std::uint64_t number) {
    Random random(number);
    return {number,
            random.between(1, 90),
            random.between(1, 90),
            random.real(-3, 3),
            random.real(-1, 1),
            random.real(0, 2),
            random.one_in(4)};
  }

  void check(const Picture& picture) {
    const World& world = picture.world;
    require(picture.number > picture_number_ && world.number > world_.number, "pictures and worlds only advance");
    require(world.input.number >= world_.input.number && world.seconds >= world_.seconds, "input never goes back");
    require(world.input == numbered_input(world.input.number), "an input is whole");
    require_serial_picture(scene_, world.view(), picture.image);
    picture_number_ = picture.number;
    world_ = world;
    --pictures_left_;
  }

  const Scene& scene_;
  Random input_random_;
  Random present_random_;
  const int last_input_;
  int pictures_left_;
  const bool throws_;
  std::uint64_t picture_number_ = 0;
  World world_;
};

}  // namespace

void fetch_lock(Random& random) {
  Frame frame(random);
  Dispatcher dispatcher(frame);
  FetchLock lock;
  std::vector<std::jthread> threads;
  for (unsigned count = random_thread_count(random) + 1; count > 0; --count) {
    threads.emplace_back([&, own = random.fork()]() mutable {
      for (;; std::this_thread::yield()) {
        std::unique_lock held(lock, std::try_to_lock);
        if (!held) continue;
        const std::optional<Dispatcher::Item> item = dispatcher.claim();
        if (dispatcher.finished()) return;
        held.unlock();
        if (!item) continue;
        frame.run(item->stage, item->index);
        own.dawdle();
        held.lock();
        dispatcher.complete();
      }
    });
  }
  threads.clear();
  frame.require_complete();
}

void signals(Random& random) {
  Frame frame(random);
  const std::size_t workers = random_thread_count(random);
  std::deque<Signal> opened, done(workers);
  for (int stage = 0; stage < Frame::stages; ++stage) opened.emplace_back(Signal::Reset::manual);

  std::vector<std::jthread> threads;
  for (std::size_t worker = 0; worker < workers; ++worker) {
    threads.emplace_back([&, worker, own = random.fork()]() mutable {
      for (int stage = 0; stage < Frame::stages; ++stage) {
        wait_somehow(opened[stage], own);
        for (std::size_t item = worker; item < frame.items(stage); item += workers) frame.run(stage, item);
        own.dawdle();
        done[worker].raise();
      }
    });
  }
  for (Signal& gate : opened) {
    random.dawdle();
    gate.raise();
    for (Signal& signal : done) wait_somehow(signal, random);
  }
  frame.require_complete();
  done.clear();  // While the last raise() may not have returned.
}

void triple_buffer(Random& random) {
  struct Snapshot {
    int number = 0;
    View view;
    Image image;
  };
  const Scene scene = random_scene(random);
  const int last = random.between(1, 12);
  TripleBuffer<Snapshot> buffer;

  const std::jthread writer([&, own = random.fork()]() mutable {
    const auto renderer = make_renderer({Schedule::serial});
    for (int number = 1; number <= last; ++number) {
      Snapshot& snapshot = buffer.writer().value();
      snapshot.number = number;
      snapshot.view = random_view(own);
      renderer->render(scene, snapshot.view, snapshot.image);
      buffer.writer().publish();
      own.dawdle();
    }
  });
  for (int seen = 0; seen < last; std::this_thread::yield()) {
    const bool fresh = buffer.reader().fetch();
    const Snapshot& snapshot = buffer.reader().value();
    require(fresh ? snapshot.number > seen : snapshot.number == seen,
            "a snapshot changes only by fetching a newer one");
    if (fresh) require_serial_picture(scene, snapshot.view, snapshot.image);
    seen = snapshot.number;
    random.dawdle();
  }
}

void live_view(Random& random) {
  const Scene scene = random_scene(random);
  const auto renderer = make_renderer(random_renderer_options(random));
  CheckingTerminal terminal(scene, random);
  try {
    run_live(scene, *renderer, terminal, {random.real(100, 5000), random.real(100, 5000)});
    require(!terminal.must_throw(), "the terminal's exception reaches the caller");
  } catch (const Unplugged&) {
    require(terminal.may_throw(), "only an unplugged terminal throws");
  }
}

}  // namespace ordo::stress
