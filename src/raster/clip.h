// Projection, and clipping against the near plane and the guard band.
//
// A point's fate depends on that point alone and a cut's on its edge alone, so neighbours agree and leave no crack.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "raster/scene.h"
#include "raster/triangle.h"

namespace ordo::raster {

/// x / w and y / w are pixels from the centre of the frame; w is the distance along the view axis.
/// In double precision, where no product of floats overflows.
struct ClipPoint {
  double x, y, w;
};

struct ClipCorner {
  ClipPoint point;
  Surface surface;
};

class Frustum {
 public:
  static constexpr int planes = 5;

  /// A convex polygon gains at most one corner per plane; the spare room is for one that rounding has dented.
  struct Polygon {
    std::array<ClipCorner, 10> corners;
    std::size_t size = 0;
  };

  Frustum() = default;
  explicit Frustum(const View& view)
      : near_(view.near), center_x_(view.width * subpixels / 2), center_y_(view.height * subpixels / 2) {}

  /// One bit for each plane that `point` is not inside. NaN is inside none.
  std::uint32_t outside(const ClipPoint& point) const {
    std::uint32_t bits = 0;
    for (int plane = 0; plane < planes; ++plane) bits |= std::uint32_t{!(distance(point, plane) >= 0)} << plane;
    return bits;
  }

  /// For a finite point. One that rounding has left outside lands on the boundary.
  ScreenPoint project(const ClipPoint& point) const {
    const double nearness = 1 / std::max(point.w, near_);
    const auto snap = [&](double coordinate) {
      const double pixels = std::min(std::max(coordinate * nearness, -1.0 * guard_band), 1.0 * guard_band);
      return static_cast<std::int32_t>(std::lrint(pixels * subpixels));
    };
    return {snap(point.x) + center_x_, snap(point.y) + center_y_, static_cast<float>(std::max(nearness, 1e-30))};
  }

  /// The part of a triangle that is inside. Empty if a corner is not finite.
  Polygon clip(const std::array<ClipCorner, 3>& triangle) const;

 private:
  double distance(const ClipPoint& point, int plane) const {
    if (plane == 0) return point.w - near_;
    const double coordinate = plane <= 2 ? point.x : point.y;
    return guard_band * point.w + (plane % 2 == 0 ? coordinate : -coordinate);
  }

  Polygon clip(const Polygon& polygon, int plane) const;

  double near_ = 1;
  std::int32_t center_x_ = 0;
  std::int32_t center_y_ = 0;
};

}  // namespace ordo::raster
