// Triangles on the screen. Coordinates are fixed-point with y up, so coverage is exact; pixel (x, y) is sampled at
// (x + 1/2, y + 1/2).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace ordo::raster {

struct Surface;

inline constexpr int subpixel_bits = 8;
inline constexpr int subpixels = 1 << subpixel_bits;
inline constexpr int tile_side = 64;

/// Triangles are clipped this many pixels from the centre of the frame, which bounds the edge functions.
inline constexpr int guard_band = 8192;

constexpr std::int32_t sample_at(int pixel) { return pixel * subpixels + subpixels / 2; }

/// Pixels with left <= x < right and bottom <= y < top.
struct Rect {
  int left = 0;
  int bottom = 0;
  int right = 0;
  int top = 0;

  bool empty() const { return left >= right || bottom >= top; }
};

inline Rect intersect(const Rect& a, const Rect& b) {
  return {std::max(a.left, b.left), std::max(a.bottom, b.bottom), std::min(a.right, b.right), std::min(a.top, b.top)};
}

/// The columns and rows of the tiles that `pixels` touches.
inline Rect tiles_under(const Rect& pixels) {
  return {pixels.left / tile_side, pixels.bottom / tile_side, (pixels.right + tile_side - 1) / tile_side,
          (pixels.top + tile_side - 1) / tile_side};
}

inline Rect tile_pixels(int column, int row) {
  return {column * tile_side, row * tile_side, (column + 1) * tile_side, (row + 1) * tile_side};
}

struct ScreenPoint {
  std::int32_t x;
  std::int32_t y;
  float nearness;  ///< One over the distance along the view axis: linear on the screen, and always positive.
};

using Corners = std::array<ScreenPoint, 3>;

/// Positive for a front face.
inline std::int64_t doubled_area(const Corners& corners) {
  const auto& [a, b, c] = corners;
  return std::int64_t{b.x - a.x} * (c.y - a.y) - std::int64_t{c.x - a.x} * (b.y - a.y);
}

/// The pixels whose samples lie in the bounding box.
inline Rect sample_bounds(const Corners& corners) {
  const auto& [a, b, c] = corners;
  const auto first = [](int p, int q, int r) {
    return (std::min(std::min(p, q), r) + subpixels / 2 - 1) >> subpixel_bits;
  };
  const auto end = [](int p, int q, int r) { return (std::max(std::max(p, q), r) + subpixels / 2) >> subpixel_bits; };
  return {first(a.x, b.x, c.x), first(a.y, b.y, c.y), end(a.x, b.x, c.x), end(a.y, b.y, c.y)};
}

/// A front face inside the guard band.
struct Triangle {
  Corners corners;
  std::uint32_t model;
  std::array<const Surface*, 3> surfaces;
};

/// Grows with a triangle's place in the scene, whatever the schedule.
using TriangleId = std::int32_t;
inline constexpr TriangleId no_triangle = -1;

/// How a value that is linear on the screen changes from pixel to pixel: along x it gains
/// x1 * (value1 - value0) + x2 * (value2 - value0), and likewise along y.
struct Gradients {
  explicit Gradients(const Corners& corners) : origin(corners[0]) {
    const auto& [a, b, c] = corners;
    const float scale = subpixels / static_cast<float>(doubled_area(corners));
    x1 = static_cast<float>(c.y - a.y) * scale;
    x2 = static_cast<float>(a.y - b.y) * scale;
    y1 = static_cast<float>(a.x - c.x) * scale;
    y2 = static_cast<float>(b.x - a.x) * scale;
  }

  /// Pixels from the first corner to a sample. Exact, so a value never depends on where a scan started.
  float offset_x(int x) const { return static_cast<float>(sample_at(x) - origin.x) / subpixels; }
  float offset_y(int y) const { return static_cast<float>(sample_at(y) - origin.y) / subpixels; }

  ScreenPoint origin;
  float x1, x2, y1, y2;
};

}  // namespace ordo::raster
