// The built-in scene, and the stage for loaded models.
#include "raster/studio.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "raster/shapes.h"

namespace ordo::raster {
namespace {

constexpr float turn = 2 * std::numbers::pi_v<float>;
constexpr float floor_height = -1.35F;
constexpr glm::vec3 focus{0, -0.3F, 0};

struct Ball {
  glm::vec2 place;
  float radius;
};

// Soft shadows under `casters`, and the fade into the distance, are baked into the vertex colours.
Model make_floor(const std::vector<Ball>& casters) {
  const auto mesh = make_grid(96, 96, [&](glm::vec2 uv) {
    const glm::vec2 centered = 2.0F * uv - 1.0F;
    const glm::vec2 place = glm::vec2(1, -1) * centered * (3.5F + 8.5F * centered * centered);
    float light = 1 - glm::smoothstep(1.5F, 12.0F, glm::length(place));
    for (const Ball& caster : casters) {
      light *= 0.25F + 0.75F * glm::smoothstep(0.1F, 1.5F, glm::distance(place, caster.place) / caster.radius);
    }
    return SurfacePoint{{place.x, floor_height, place.y}, {{0, 1, 0}, glm::vec3(light), place / 1.6F}};
  });
  const Image tiles = paint(128, 128, [](glm::vec2 uv) {
    const float checker = glm::smoothstep(-0.02F, 0.02F, std::sin(turn * uv.x) * std::sin(turn * uv.y));
    return glm::mix(glm::vec3(0.36F, 0.4F, 0.5F), glm::vec3(0.56F, 0.6F, 0.68F), checker);
  });
  return {mesh, {glm::vec3(0.9F), glm::vec3(0), 1, std::make_shared<Texture>(tiles)}};
}

Scene lit_stage(const std::vector<Ball>& casters) {
  return {.models = {make_floor(casters)},
          .lights = {{Light::Kind::point, {-2.5F, 4, 4.5F}, {1.25F, 1.15F, 1}, 0.008F},
                     {Light::Kind::point, {4.5F, 1, 1}, {0.3F, 0.45F, 0.8F}, 0.03F},
                     {Light::Kind::point, {-3, 1.5F, -3}, {0.8F, 0.4F, 0.45F}, 0.05F}},
          .ambient = {0.22F, 0.24F, 0.3F}};
}

Model make_knot() {
  const auto curve = [](float t) {
    const float radius = 0.88F + 0.33F * std::cos(3 * turn * t);
    return glm::vec3(radius * std::sin(2 * turn * t), radius * std::cos(2 * turn * t), 0.36F * std::sin(3 * turn * t));
  };
  const auto color = [](float t) {
    const auto wave = [&](float phase) { return std::cos(turn * (t + phase)); };
    return glm::vec3(0.62F + 0.38F * wave(0), 0.52F + 0.2F * wave(-0.2F), 0.55F + 0.4F * wave(0.45F));
  };
  return {make_tube(360, 28, 0.22F, curve, color),
          {glm::vec3(0.95F), glm::vec3(0.75F), 90},
          placed_at({0, 0.02F, 0}, 1.05F),
          {0, 0.5F, 0}};
}

std::shared_ptr<const Texture> make_marble(const glm::vec3& light, const glm::vec3& dark) {
  return std::make_shared<Texture>(paint(256, 128, [&](glm::vec2 uv) {
    const float swirl = 0.9F * std::sin(turn * (3 * uv.x + uv.y)) + 0.5F * std::sin(turn * (5 * uv.x - 2 * uv.y));
    return glm::mix(dark, light,
                    glm::smoothstep(-0.5F, 0.5F, std::sin(5 * turn * uv.y + swirl * std::sin(turn * uv.y / 2))));
  }));
}

struct Bounds {
  glm::dvec3 low{0}, high{0};
};

double quartile(std::vector<double>& values, int number) {
  const auto place = values.begin() + std::ssize(values) * number / 4;
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

// Leaves out vertices that are not finite, or are 100,000 times as far from the middle as the nearest quarter.
Bounds bounds_without_strays(const std::vector<Model>& models) {
  std::vector<glm::dvec3> points;
  for (const Model& model : models) {
    for (const glm::dvec3 point : model.mesh->positions()) {
      if (std::isfinite(point.x + point.y + point.z)) points.push_back(point);
    }
  }
  if (points.empty()) return {};
  std::vector<double> values(points.size());
  glm::dvec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < points.size(); ++i) values[i] = points[i][axis];
    middle[axis] = quartile(values, 2);
  }
  for (std::size_t i = 0; i < points.size(); ++i) values[i] = glm::distance(points[i], middle);
  std::erase(values, 0.0);
  const double reach = values.empty() ? 0 : 1e5 * quartile(values, 1);

  Bounds bounds{middle, middle};
  for (const glm::dvec3& point : points) {
    if (glm::distance(point, middle) <= reach) bounds = {glm::min(bounds.low, point), glm::max(bounds.high, point)};
  }
  return bounds;
}

}  // namespace

View Orbit::view(int width, int height, double seconds) const {
  const glm::vec3 direction(std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch));
  // A frame that is taller than wide shows more above and below, not less at the sides.
  const float tallness = std::max(1.0F, static_cast<float>(height) / static_cast<float>(width));
  return {.width = width,
          .height = height,
          .eye = focus + distance * direction,
          .target = focus,
          .vertical_fov = std::min(2 * std::atan(0.35F * tallness), 3.0F),
          .seconds = seconds};
}

Scene showcase() {
  const Ball left{{-1.0F, 1.5F}, 0.45F}, right{{1.8F, -0.1F}, 0.52F}, small{{1.05F, 1.25F}, 0.24F};
  const Ball ring{{-2.3F, -0.9F}, 0.6F}, knot{{0, 0}, 1.1F};
  const auto standing = [](const Ball& ball, float scale) {
    return placed_at({ball.place.x, floor_height + ball.radius, ball.place.y}, ball.radius * scale);
  };
  const auto sphere = make_sphere(64, 32);
  const Material ivory{glm::vec3(1), glm::vec3(0.7F), 120, make_marble({0.96F, 0.92F, 0.84F}, {0.85F, 0.35F, 0.15F})};
  const Material jade{glm::vec3(1), glm::vec3(0.7F), 120, make_marble({0.55F, 0.9F, 0.8F}, {0.05F, 0.35F, 0.42F})};
  const Material gold{{0.9F, 0.62F, 0.16F}, {0.9F, 0.8F, 0.5F}, 30};
  const Material ruby{{0.8F, 0.1F, 0.2F}, glm::vec3(0.9F), 150};

  Scene scene = lit_stage({left, right, small, ring, knot});
  scene.models.push_back(make_knot());
  scene.models.push_back({sphere, ivory, standing(left, 1), {0.2F, 0.6F, 0.1F}});
  scene.models.push_back({sphere, jade, standing(right, 1), {-0.2F, -0.5F, 0.2F}});
  scene.models.push_back({sphere, ruby, standing(small, 1)});
  scene.models.push_back({make_torus(64, 24, 0.3F), gold, standing(ring, 1 / 1.3F), {0, -0.8F, 0}});
  return scene;
}

Scene exhibit(std::vector<Model> models) {
  const auto [low, high] = bounds_without_strays(models);
  const glm::dvec3 middle = (low + high) / 2.0;
  const double scale = low == high ? 1 : 4.2 / glm::distance(low, high);
  const glm::dvec3 half = scale * (high - low) / 2.0;
  // Clear of the floor, so that a flat model does not fight with it.
  const glm::dvec3 center(0, std::max(floor_height + 0.01 + half.y, double{focus.y}), 0);

  Scene scene = lit_stage({{{0, 0}, static_cast<float>(std::max(half.x + half.z, 0.2) / 2)}});
  for (Model& model : models) {
    std::vector<glm::vec3> positions;
    for (const glm::dvec3 point : model.mesh->positions()) positions.emplace_back((point - middle) * scale + center);
    model.mesh = std::make_shared<Mesh>(std::move(positions), model.mesh->surfaces(), model.mesh->faces());
    model.spin = {0, 0.4F, 0};
    scene.models.push_back(std::move(model));
  }
  return scene;
}

}  // namespace ordo::raster
