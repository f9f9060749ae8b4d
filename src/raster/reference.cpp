// The scalar rasterizer and the ray caster that the pipeline is held to.
#include "raster/reference.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <cmath>
#include <optional>

#include "raster/batch.h"
#include "raster/coverage.h"

namespace ordo::raster {
namespace {

std::string at_pixel(int x, int y, const std::string& what) {
  return "pixel (" + std::to_string(x) + ", " + std::to_string(y) + "): " + what;
}

// The nearness at a pixel's sample, if the triangle owns it. Moving the sample a hair right, and a far smaller one
// down, is the top-left rule.
std::optional<double> nearness_at(const Corners& corners, int x, int y) {
  double weighted = 0, total = 0;
  for (int i = 0; i < 3; ++i) {
    const ScreenPoint &from = corners[(i + 1) % 3], &to = corners[(i + 2) % 3];
    const std::int64_t dx = to.x - from.x, dy = to.y - from.y;
    const std::int64_t side = dx * (y * 256 + 128 - from.y) - dy * (x * 256 + 128 - from.x);
    if (std::array{side, -dy, -dx} <= std::array<std::int64_t, 3>{}) return std::nullopt;
    weighted += static_cast<double>(side) * corners[i].nearness;
    total += static_cast<double>(side);
  }
  return weighted / total;
}

// What single precision can lose: it grows with the triangle's length over its width.
double nearness_tolerance(const Corners& corners) {
  const auto& [a, b, c] = corners;
  const glm::dvec2 u(b.x - a.x, b.y - a.y), v(c.x - a.x, c.y - a.y);
  const double slimness = (glm::dot(u, u) + glm::dot(v, v)) / (u.x * v.y - u.y * v.x);
  return 1e-6 * slimness * std::max({a.nearness, b.nearness, c.nearness});
}

// How far, in pixels, snapping and rounding may move a sample.
constexpr double slack = 1.0 / 100;

struct Hit {
  double nearness;
  glm::dvec3 weights;
};

// A face in view space. For a ray (x, y, -1), dot(sides[i], ray) is corner i's weight times the nearness.
struct Target {
  Target(const Model& owner, const Face& indices) : model(&owner), face(indices) {
    const auto corner = [&](int i) { return glm::dvec3(owner.mesh->positions()[face[i % 3]]); };
    for (int i = 0; i < 3; ++i) sides[i] = glm::cross(corner(i + 1), corner(i + 2));
    volume = glm::dot(corner(0), sides[0]);
  }

  Hit hit(const glm::dvec3& ray) const {
    const glm::dvec3 scaled = glm::dvec3(glm::dot(sides[0], ray), glm::dot(sides[1], ray), glm::dot(sides[2], ray));
    const double sum = scaled.x + scaled.y + scaled.z;
    return {sum / volume, scaled / sum};
  }

  template <class Value>
  auto blend(const Hit& hit, Value Surface::* part) const {
    glm::vec<Value::length(), double> sum(0);
    for (int i = 0; i < 3; ++i) sum += hit.weights[i] * decltype(sum)(model->mesh->surfaces()[face[i]].*part);
    return sum;
  }

  const Model* model;
  Face face;
  std::array<glm::dvec3, 3> sides;
  double volume;  // Negative for a front face.
};

glm::dvec3 unpack(std::uint32_t pixel) { return glm::dvec3(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255); }

glm::dvec3 sample(const Texture& texture, const glm::dvec2& uv) {
  const glm::dvec2 size(texture.width(), texture.height());
  const glm::dvec2 place = uv * size - 0.5, share = glm::fract(place);
  const auto texel = [&](int right, int up) {
    const glm::ivec2 at(glm::mod(glm::floor(place) + glm::dvec2(right, up), size));
    return unpack(texture.bordered_texels()[(at.y + 1) * texture.stride() + at.x + 1]) / 255.0;
  };
  return glm::mix(glm::mix(texel(0, 0), texel(1, 0), share.x), glm::mix(texel(0, 1), texel(1, 1), share.x), share.y);
}

// In levels of 255.
glm::dvec3 blinn_phong(const Scene& scene, const Target& target, const glm::dvec3& ray) {
  const Hit hit = target.hit(ray);
  const Material& material = target.model->material;
  const glm::dvec3 normal = glm::normalize(target.blend(hit, &Surface::normal));
  glm::dvec3 albedo = target.blend(hit, &Surface::color) * glm::dvec3(material.diffuse);
  if (material.texture) albedo *= sample(*material.texture, target.blend(hit, &Surface::uv));

  glm::dvec3 color = albedo * glm::dvec3(scene.ambient);
  for (const Light& light : scene.lights) {
    const bool point = light.kind == Light::Kind::point;
    const glm::dvec3 offset = glm::dvec3(light.position) - (point ? ray / hit.nearness : glm::dvec3(0));
    const glm::dvec3 to_light = glm::normalize(offset), halfway = glm::normalize(to_light - glm::normalize(ray));
    const double facing = glm::dot(normal, to_light);
    const double gleam = std::pow(std::max(glm::dot(normal, halfway), 0.0), material.shininess);
    const double dimming = point ? 1 + light.falloff * glm::dot(offset, offset) : 1;
    if (facing > 0)
      color += glm::dvec3(light.color) / dimming * (albedo * facing + glm::dvec3(material.specular) * gleam);
  }
  return 255.0 * glm::clamp(color, 0.0, 1.0);
}

double largest(const glm::dvec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

class RayCaster {
 public:
  RayCaster(const Scene& scene, const View& view)
      : scene_(scene), view_(view), pixel_(2 * std::tan(view.vertical_fov / 2.0) / view.height) {
    for (const Model& model : scene.models) {
      for (const Face& face : model.mesh->faces()) targets_.emplace_back(model, face);
    }
  }

  glm::dvec3 ray(int x, int y) const {
    return {(x + 0.5 - view_.width / 2.0) * pixel_, (y + 0.5 - view_.height / 2.0) * pixel_, -1};
  }

  // Null for the sky, and nothing if the ray passes too close to an edge, the near plane or a crossing of two faces.
  std::optional<const Target*> visible(const glm::dvec3& ray) const {
    const Target* best = nullptr;
    double best_low = 0, best_high = 0, others_high = 0;
    for (const Target& target : targets_) {
      bool inside = target.volume < 0;
      for (const glm::dvec3& side : target.sides) {
        if (std::abs(glm::dot(side, ray)) < wobble(side)) return std::nullopt;
        inside &= glm::dot(side, ray) < 0;
      }
      if (!inside) continue;
      const double nearness = target.hit(ray).nearness;
      const double doubt = wobble((target.sides[0] + target.sides[1] + target.sides[2]) / target.volume) + 1e-4;
      if (std::abs(nearness - 1 / view_.near) < doubt) return std::nullopt;
      if (nearness > 1 / view_.near) continue;
      others_high = std::max(others_high, std::min(best_high, nearness + doubt));
      if (nearness + doubt > best_high) best = &target, best_low = nearness - doubt, best_high = nearness + doubt;
    }
    if (best && best_low <= others_high) return std::nullopt;
    return best;
  }

  // Nothing if the colour, or what it is made from, changes fast.
  std::optional<glm::dvec3> color(const Target& target, const glm::dvec3& ray) const {
    const glm::dvec3 center = blinn_phong(scene_, target, ray);
    const Hit hit = target.hit(ray);
    if (glm::length(target.blend(hit, &Surface::normal)) < 0.05) return std::nullopt;
    for (const glm::dvec3 step : {glm::dvec3(1, 1, 0), {1, -1, 0}, {-1, 1, 0}, {-1, -1, 0}}) {
      const glm::dvec3 moved = ray + step * slack * pixel_;
      const Hit other = target.hit(moved);
      if (largest(other.weights - hit.weights) > 0.003 || std::abs(other.nearness / hit.nearness - 1) > 0.001 ||
          largest(blinn_phong(scene_, target, moved) - center) > 1) {
        return std::nullopt;
      }
    }
    return center;
  }

 private:
  // How much dot(plane, ray) can change within the slack.
  double wobble(const glm::dvec3& plane) const { return (std::abs(plane.x) + std::abs(plane.y)) * slack * pixel_; }

  const Scene& scene_;
  const View& view_;
  const double pixel_;
  std::vector<Target> targets_;
};

}  // namespace

Comparison compare_coverage(std::span<const Corners> triangles, const Rect& frame, int column, int row) {
  Batch batch;
  batch.reset(frame);
  for (std::uint32_t i = 0; i < triangles.size(); ++i) batch.add(triangles[i], /*model=*/i, {});
  batch.sort_into_tiles();
  const Rect area = intersect(tile_pixels(column, row), frame);
  TileVisibility drawn, offered;
  drawn.clear();
  offered.clear();
  for (const auto chosen : {batch.large(), batch.in_tile(row * tiles_under(frame).right + column)}) {
    draw_triangles(batch.triangles().data(), 0, chosen, area, drawn);
  }

  Comparison result;
  std::array<Fragment, tile_area> room;
  for (auto i = static_cast<TriangleId>(triangles.size()); i-- > 0;) {
    std::array<float, tile_area> listed{};
    if (doubled_area(triangles[i]) > 0) {
      for (const auto [pixel, nearness] : list_fragments(triangles[i], area, room)) listed[pixel] = nearness;
    }
    for (int pixel = 0; pixel < tile_area; ++pixel) {
      const int x = area.left + pixel % tile_side, y = area.bottom + pixel / tile_side;
      const auto expected = x < area.right && y < area.top ? nearness_at(triangles[i], x, y) : std::nullopt;
      if (expected.has_value() != (listed[pixel] > 0)) return {0, at_pixel(x, y, expected ? "missed" : "wrongly hit")};
      if (!expected) continue;
      if (std::abs(*expected - listed[pixel]) > nearness_tolerance(triangles[i])) return {0, at_pixel(x, y, "depth")};
      offered.offer(pixel, listed[pixel], i);
    }
  }
  for (int pixel = 0; pixel < tile_area; ++pixel) {
    const int x = area.left + pixel % tile_side, y = area.bottom + pixel / tile_side;
    const TriangleId id = drawn.ids[pixel];
    const TriangleId shown = id == no_triangle ? id : static_cast<TriangleId>(batch.triangles()[id].model);
    if (x < area.right && shown != offered.ids[pixel]) return {0, at_pixel(x, y, "the wrong triangle won")};
    result.drawn_pixels += offered.ids[pixel] != no_triangle;
  }
  return result;
}

Comparison compare_with_rays(const Scene& scene, const View& view, const Image& image) {
  constexpr double tolerance = 2.5;
  const RayCaster caster(scene, view);
  Comparison result;
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const std::optional<const Target*> target = caster.visible(caster.ray(x, y));
      if (!target) continue;
      const auto expected = *target ? caster.color(**target, caster.ray(x, y)) : 255.0 * glm::dvec3(scene.sky);
      if (!expected) continue;
      const double error = largest(*expected - unpack(image.pixels[(view.height - 1 - y) * view.width + x]));
      if (!(error <= tolerance)) return {0, at_pixel(x, y, "off by " + std::to_string(error) + " levels")};
      result.drawn_pixels += *target != nullptr;
    }
  }
  return result;
}

}  // namespace ordo::raster
