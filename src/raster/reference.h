// Slow, plain statements of what the rasterizer should produce, for its tests and its fuzzer. They work one pixel at a
// time and share no logic with the pipeline.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "raster/scene.h"
#include "raster/triangle.h"

namespace ordo::raster {

struct Comparison {
  std::size_t drawn_pixels = 0;  ///< How many of the pixels that were compared show a triangle.
  std::string difference;        ///< The first one; empty if there is none.
};

/// Bins and draws `triangles`, which lie in the guard band, and compares the part of the frame under one tile with
/// exact edge functions and the top-left rule.
Comparison compare_coverage(std::span<const Corners> triangles, const Rect& frame, int column, int row);

/// Compares `image` with rays cast from the origin along -z, in double precision and with no clipping. It leaves out
/// pixels that snapping to subpixels could change. The models must have no transform and no spin.
Comparison compare_with_rays(const Scene& scene, const View& view, const Image& image);

}  // namespace ordo::raster
