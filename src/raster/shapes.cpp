// Parametric surfaces and painted images.
#include "raster/shapes.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <cmath>
#include <numbers>

namespace ordo::raster {
namespace {

// The point of the unit circle after `turns`. A whole turn gives exactly the start, so seams close.
glm::vec2 circle(float turns) {
  const float angle = 2 * std::numbers::pi_v<float> * glm::fract(turns);
  return {std::cos(angle), std::sin(angle)};
}

}  // namespace

std::shared_ptr<const Mesh> make_grid(int columns, int rows, const std::function<SurfacePoint(glm::vec2)>& point) {
  std::vector<glm::vec3> positions;
  std::vector<Surface> surfaces;
  std::vector<Face> faces;
  for (int column = 0; column <= columns; ++column) {
    for (int row = 0; row <= rows; ++row) {
      const auto here = static_cast<std::uint32_t>(positions.size());
      const SurfacePoint sample = point(glm::vec2(column, row) / glm::vec2(columns, rows));
      positions.push_back(sample.position);
      surfaces.push_back(sample.surface);
      if (column == columns || row == rows) continue;
      const std::uint32_t right = here + rows + 1;
      faces.push_back({here, right, right + 1});
      faces.push_back({here, right + 1, here + 1});
    }
  }
  return std::make_shared<Mesh>(std::move(positions), std::move(surfaces), std::move(faces));
}

std::shared_ptr<const Mesh> make_sphere(int columns, int rows) {
  return make_grid(columns, rows, [](glm::vec2 uv) {
    const glm::vec2 around = circle(uv.x) * circle(std::min(uv.y, 1 - uv.y) / 2).y;
    const glm::vec3 position(around.y, -circle(uv.y / 2).x, around.x);
    return SurfacePoint{position, {.normal = position, .uv = uv}};
  });
}

std::shared_ptr<const Mesh> make_torus(int columns, int rows, float thickness) {
  return make_tube(
      columns, rows, thickness, [](float t) { return glm::vec3(circle(t), 0); }, [](float) { return glm::vec3(1); });
}

std::shared_ptr<const Mesh> make_tube(int columns, int rows, float thickness,
                                      const std::function<glm::vec3(float)>& curve,
                                      const std::function<glm::vec3(float)>& color) {
  return make_grid(columns, rows, [&](glm::vec2 uv) {
    constexpr float step = 1e-3F;
    const float t = glm::fract(uv.x);
    const glm::vec3 center = curve(t);
    const glm::vec3 tangent = glm::normalize(curve(t + step) - curve(t - step));
    const glm::vec3 up = glm::normalize(glm::cross(glm::vec3(center.x, center.y, 0), tangent));
    const glm::vec3 normal = circle(uv.y).x * glm::cross(tangent, up) + circle(uv.y).y * up;
    return SurfacePoint{center + thickness * normal, {normal, color(t), uv}};
  });
}

Image paint(int width, int height, const std::function<glm::vec3(glm::vec2)>& color) {
  Image image{width, height, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const glm::vec3 value = color((glm::vec2(x, y) + 0.5F) / glm::vec2(width, height));
      const glm::vec<3, std::uint32_t> bytes(glm::clamp(value, 0.0F, 1.0F) * 255.0F + 0.5F);
      image.pixels.push_back(bytes.x | bytes.y << 8 | bytes.z << 16 | 0xFF000000);
    }
  }
  return image;
}

glm::mat4 placed_at(const glm::vec3& position, float scale) {
  glm::mat4 transform(scale);
  transform[3] = glm::vec4(position, 1);
  return transform;
}

}  // namespace ordo::raster
