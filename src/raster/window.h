// The live view in an SDL2 window.
#pragma once

#include <cstdint>

#include "raster/renderer.h"

namespace ordo::raster {

struct Showing {
  Image last_image;
  std::uint64_t frames = 0;
};

/// Call on the main thread. Returns when the user closes the window, or after `frame_limit` frames unless that is 0.
/// Throws std::runtime_error if there is no display.
Showing show_window(const Scene& scene, Renderer& renderer, int width, int height, std::uint64_t frame_limit);

}  // namespace ordo::raster
