// A running view: four threads, each at its own pace, that hand on their newest result through triple buffers.
//
//   input --Input--> simulation --World--> rendering --Picture--> presenting (the caller's thread)
//
// No thread waits for a slower one. A value that its reader is too slow for is skipped.
#pragma once

#include <cstdint>

#include "raster/renderer.h"
#include "raster/studio.h"

namespace ordo::raster {

/// Totals since the start, not changes, so that skipping a value loses no movement.
struct Input {
  std::uint64_t number = 0;
  int width = 1;
  int height = 1;
  float yaw = 0;    ///< Radians from the first camera.
  float pitch = 0;  ///< Likewise.
  float zoom = 0;   ///< The natural logarithm of the magnification.
  bool paused = false;

  bool operator==(const Input&) const = default;
};

struct World {
  View view() const { return camera.view(input.width, input.height, seconds); }

  std::uint64_t number = 0;
  Input input;
  Orbit camera;  ///< Eases towards what `input` asks for.
  double seconds = 0;
};

struct Picture {
  std::uint64_t number = 0;
  World world;
  Image image;
};

/// The two ends of a live view.
class Terminal {
 public:
  /// Brings `input` up to date. Called on the input thread, and once before it starts.
  virtual void sample(Input& input) = 0;

  /// Called on the thread of run_live, with null if nothing is new after one period of input. False ends the run.
  virtual bool present(const Picture* picture) = 0;

 protected:
  ~Terminal() = default;
};

struct Rates {
  double input_hz = 250;
  double simulation_hz = 120;
};

/// Returns, with every thread joined, when the terminal says so. An exception on any thread ends the run and is
/// thrown here.
void run_live(const Scene& scene, Renderer& renderer, Terminal& terminal, const Rates& rates = {});

}  // namespace ordo::raster
