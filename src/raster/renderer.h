// Three ways to run the pipeline. All give the same bytes for the same scene and view, on any number of threads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <ordo/job_options.h>

#include "raster/scene.h"

namespace ordo::raster {

enum class Schedule {
  serial,  ///< Everything on the calling thread.
  tiles,   ///< One job list, whose sync points separate vertices, triangles and tiles.
  locks,   ///< Ranges of triangles on a thread pool, with striped locks around the depth test.
};

inline constexpr std::array<std::string_view, 3> schedule_names{"serial", "tiles", "locks"};

struct RendererOptions {
  Schedule schedule = Schedule::tiles;
  unsigned workers = 0;          ///< The threads that draw, the caller among them for `tiles`. 0 is one per processor.
  std::size_t grain = 512;       ///< The fewest vertices or faces in a job.
  std::uint32_t stripes = 2047;  ///< The number of pixel locks.
  Tuning tuning = {};
};

/// One thread at a time may use a renderer.
class Renderer {
 public:
  virtual ~Renderer() = default;

  /// Resizes `image` and fills it. Throws what Pipeline::begin does.
  virtual void render(const Scene& scene, const View& view, Image& image) = 0;
};

std::unique_ptr<Renderer> make_renderer(const RendererOptions& options = {});

}  // namespace ordo::raster
