// The threads of a live view, and how they stop.
#include "raster/live.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <exception>
#include <thread>

#include <ordo/signal.h>
#include <ordo/triple_buffer.h>

namespace ordo::raster {
namespace {

using Clock = std::chrono::steady_clock;

Clock::duration period(double hz) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / hz));
}

void advance(World& world, const Input& input, double seconds) {
  constexpr double easing_seconds = 0.06;
  const auto share = static_cast<float>(1 - std::exp(-seconds / easing_seconds));
  constexpr Orbit first;
  world.camera.yaw = std::lerp(world.camera.yaw, first.yaw + input.yaw, share);
  world.camera.pitch = std::lerp(world.camera.pitch, first.pitch + input.pitch, share);
  world.camera.distance = std::lerp(world.camera.distance, first.distance * std::exp(-input.zoom), share);
  if (!input.paused) world.seconds += seconds;
  world.input = input;
  ++world.number;
}

class LiveView {
 public:
  LiveView(const Scene& scene, Renderer& renderer, Terminal& terminal, const Rates& rates, const Input& first)
      : scene_(scene), renderer_(renderer), terminal_(terminal), rates_(rates), inputs_(first) {}

  void run() {
    std::array<std::exception_ptr, 4> errors;
    {
      std::array<std::jthread, 3> threads;
      until_stopped(errors[0], [&] {
        threads[0] = std::jthread([&] { until_stopped(errors[1], [this] { sample(); }); });
        threads[1] = std::jthread([&] { until_stopped(errors[2], [this] { simulate(); }); });
        threads[2] = std::jthread([&] { until_stopped(errors[3], [this] { render(); }); });
        present();
      });
    }
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

 private:
  // However one thread's loop ends, it ends the others.
  template <class Loop>
  void until_stopped(std::exception_ptr& error, Loop loop) {
    try {
      loop();
    } catch (...) {
      error = std::current_exception();
    }
    stopped_.raise();
    world_ready_.raise();
  }

  // After a stall it catches up by at most a tenth of a second.
  template <class Step>
  void repeat(double hz, Step step) {
    Clock::time_point next = Clock::now();
    do {
      step();
      next = std::max(next + period(hz), Clock::now() - std::chrono::milliseconds(100));
    } while (!stopped_.wait_until(next));
  }

  void sample() {
    Input input = inputs_.writer().value();
    repeat(rates_.input_hz, [&] {
      ++input.number;
      terminal_.sample(input);
      inputs_.writer().write(input);
    });
  }

  void simulate() {
    World world;
    repeat(rates_.simulation_hz, [&] {
      advance(world, inputs_.reader().read(), 1 / rates_.simulation_hz);
      worlds_.writer().write(world);
      world_ready_.raise();
    });
  }

  void render() {
    std::uint64_t number = 0;
    for (world_ready_.wait(); !stopped_.try_wait(); world_ready_.wait()) {
      if (!worlds_.reader().fetch()) continue;
      Picture& picture = pictures_.writer().value();
      picture.number = ++number;
      picture.world = worlds_.reader().value();
      renderer_.render(scene_, picture.world.view(), picture.image);
      pictures_.writer().publish();
      picture_ready_.raise();
    }
  }

  void present() {
    while (!stopped_.try_wait()) {
      static_cast<void>(picture_ready_.wait_for(period(rates_.input_hz)));
      if (!terminal_.present(pictures_.reader().fetch() ? &pictures_.reader().value() : nullptr)) return;
    }
  }

  const Scene& scene_;
  Renderer& renderer_;
  Terminal& terminal_;
  const Rates rates_;
  TripleBuffer<Input> inputs_;
  TripleBuffer<World> worlds_;
  TripleBuffer<Picture> pictures_;
  Signal world_ready_;
  Signal picture_ready_;
  Signal stopped_{Signal::Reset::manual};
};

}  // namespace

void run_live(const Scene& scene, Renderer& renderer, Terminal& terminal, const Rates& rates) {
  Input first;
  terminal.sample(first);
  LiveView(scene, renderer, terminal, rates, first).run();
}

}  // namespace ordo::raster
