// Sutherland and Hodgman's polygon clipping, in homogeneous coordinates.
#include "raster/clip.h"

namespace ordo::raster {
namespace {

ClipCorner mix(const ClipCorner& from, const ClipCorner& to, double share) {
  const auto point = [&](double ClipPoint::* part) {
    return from.point.*part + share * (to.point.*part - from.point.*part);
  };
  const auto surface = [&](auto part) {
    return from.surface.*part + static_cast<float>(share) * (to.surface.*part - from.surface.*part);
  };
  return {{point(&ClipPoint::x), point(&ClipPoint::y), point(&ClipPoint::w)},
          {surface(&Surface::normal), surface(&Surface::color), surface(&Surface::uv)}};
}

// Starts from the end that is nearer the plane, which a huge other end would otherwise swamp.
ClipCorner cut(const ClipCorner& inside, double depth, const ClipCorner& outside, double height) {
  return depth <= height ? mix(inside, outside, depth / (depth + height))
                         : mix(outside, inside, height / (depth + height));
}

}  // namespace

Frustum::Polygon Frustum::clip(const Polygon& polygon, int plane) const {
  Polygon kept;
  const auto keep = [&](const ClipCorner& corner) {
    if (kept.size < kept.corners.size()) kept.corners[kept.size++] = corner;
  };
  for (std::size_t i = 0; i < polygon.size; ++i) {
    const ClipCorner& from = polygon.corners[i];
    const ClipCorner& to = polygon.corners[(i + 1) % polygon.size];
    const double from_distance = distance(from.point, plane);
    const double to_distance = distance(to.point, plane);
    if (from_distance >= 0) keep(from);
    if (from_distance > 0 && to_distance < 0) keep(cut(from, from_distance, to, -to_distance));
    if (from_distance < 0 && to_distance > 0) keep(cut(to, to_distance, from, -from_distance));
  }
  return kept;
}

Frustum::Polygon Frustum::clip(const std::array<ClipCorner, 3>& triangle) const {
  Polygon polygon;
  for (const ClipCorner& corner : triangle) {
    if (!std::isfinite(corner.point.x + corner.point.y + corner.point.w)) return {};
    polygon.corners[polygon.size++] = corner;
  }
  for (int plane = 0; plane < planes; ++plane) polygon = clip(polygon, plane);
  return polygon;
}

}  // namespace ordo::raster
