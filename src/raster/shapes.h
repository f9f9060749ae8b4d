// Meshes and textures made from formulas.
#pragma once

#include <functional>
#include <memory>

#include "raster/scene.h"

namespace ordo::raster {

struct SurfacePoint {
  glm::vec3 position;
  Surface surface;
};

/// Samples `point` over [0, 1]² into 2 * columns * rows faces. Seen from the front, u runs right and v runs up.
std::shared_ptr<const Mesh> make_grid(int columns, int rows, const std::function<SurfacePoint(glm::vec2)>& point);

/// Radius 1, with poles on the y axis.
std::shared_ptr<const Mesh> make_sphere(int columns, int rows);

/// A ring of radius 1 around the z axis, `thickness` being the radius of its tube.
std::shared_ptr<const Mesh> make_torus(int columns, int rows, float thickness);

/// A tube around `curve`, which has period 1 and never points straight at the z axis.
std::shared_ptr<const Mesh> make_tube(int columns, int rows, float thickness,
                                      const std::function<glm::vec3(float)>& curve,
                                      const std::function<glm::vec3(float)>& color);

/// Samples `color` at the centre of each texel, with (0, 0) at the top left.
Image paint(int width, int height, const std::function<glm::vec3(glm::vec2)>& color);

/// Scales, then moves.
glm::mat4 placed_at(const glm::vec3& position, float scale);

}  // namespace ordo::raster
