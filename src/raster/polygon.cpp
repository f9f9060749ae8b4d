// Ear clipping. tinyobjloader's own drops parts of polygons, depending on where they lie.
#include "raster/polygon.h"

#include <glm/geometric.hpp>

#include <algorithm>

namespace ordo::raster {

void triangulate(std::span<const glm::vec3> corners, std::vector<Face>& faces) {
  const auto size = static_cast<std::uint32_t>(corners.size());
  if (size == 3) faces.push_back({0, 1, 2});
  if (size <= 3) return;

  const auto area = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const glm::dvec3 origin = corners[a];
    return glm::cross(glm::dvec3(corners[b]) - origin, glm::dvec3(corners[c]) - origin);
  };
  glm::dvec3 normal(0);
  for (std::uint32_t i = 2; i < size; ++i) normal += area(0, i - 1, i);
  const auto turn = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) { return glm::dot(area(a, b, c), normal); };

  std::vector<std::uint32_t> before(size), after(size), reflex;
  for (std::uint32_t i = 0; i < size; ++i) {
    before[i] = (i + size - 1) % size;
    after[i] = (i + 1) % size;
    if (turn(before[i], i, after[i]) < 0) reflex.push_back(i);
  }
  const auto is_ear = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return turn(a, b, c) >= 0 && std::none_of(reflex.begin(), reflex.end(), [&](std::uint32_t i) {
             return corners[i] != corners[a] && corners[i] != corners[b] && corners[i] != corners[c] &&
                    turn(a, b, i) >= 0 && turn(b, c, i) >= 0 && turn(c, a, i) >= 0;
           });
  };

  // After a whole round with no ear the polygon is not simple, and the rest becomes a fan.
  std::uint32_t tip = 1;
  for (std::uint32_t left = size, misses = 0; left >= 3; tip = after[tip]) {
    const std::uint32_t a = before[tip], c = after[tip];
    if (misses < left && !is_ear(a, tip, c)) {
      ++misses;
      continue;
    }
    if (misses < left) misses = 0;
    faces.push_back({a, tip, c});
    after[a] = c;
    before[c] = a;
    --left;
    std::erase(reflex, tip);
  }
}

}  // namespace ordo::raster
