// Random rasterizer work whose right answer is known, and random settings to run it with.
#pragma once

#include <cstddef>

#include "raster/pipeline.h"
#include "raster/renderer.h"
#include "rounds.h"

namespace ordo::stress {

/// Solids and triangle soups around the origin, with depth ties, mirror images, and NaN, huge and degenerate faces.
raster::Scene random_scene(Random& random);

/// The eye may be inside the models.
raster::View random_view(Random& random);

/// From one to well over the number of processors.
unsigned random_thread_count(Random& random);

Tuning random_tuning(Random& random);
raster::RendererOptions random_renderer_options(Random& random);

void require_serial_picture(const raster::Scene& scene, const raster::View& view, const raster::Image& image);

/// A random frame, begun, for a scenario to schedule by itself.
class Frame {
 public:
  static constexpr int stages = 3;

  explicit Frame(Random& random);
  Frame(const Frame&) = delete;

  std::size_t items(int stage) const;
  void run(int stage, std::size_t item);

  void require_complete() const { require_serial_picture(scene_, view_, image_); }

 private:
  const raster::Scene scene_;
  const raster::View view_;
  raster::Image image_;
  raster::Pipeline pipeline_;
};

}  // namespace ordo::stress
