// Triangles against the scalar rasterizer, scenes against the ray caster, and any bits at all against the schedules.
#include <fuzzer/FuzzedDataProvider.h>

#include <bit>
#include <cstdint>

#include "oracle.h"
#include "raster/reference.h"
#include "raster/renderer.h"

namespace ordo::fuzz {
namespace {

using namespace raster;

void fuzz_coverage(FuzzedDataProvider& data) {
  const Rect frame{0, 0, data.ConsumeIntegralInRange(1, max_image_side),
                   data.ConsumeIntegralInRange(1, max_image_side)};
  const int column = data.ConsumeIntegralInRange(0, tiles_under(frame).right - 1);
  const int row = data.ConsumeIntegralInRange(0, tiles_under(frame).top - 1);
  // Anywhere in the guard band; or near the tile, where whole and half pixels put samples right on edges.
  const auto coordinate = [&](int tile, int frame_side) {
    const int center = frame_side * subpixels / 2, reach = guard_band * subpixels;
    const int kind = data.ConsumeIntegralInRange(0, 2);
    if (kind == 0) return center + data.ConsumeIntegralInRange(-reach, reach);
    return tile * tile_side * subpixels +
           (kind == 1 ? data.ConsumeIntegralInRange(-48, 207) * subpixels / 2 : data.ConsumeIntegral<std::int16_t>());
  };
  std::vector<Corners> triangles;
  while (data.remaining_bytes() > 0 && triangles.size() < 4) {
    for (ScreenPoint& corner : triangles.emplace_back()) {
      corner = {coordinate(column, frame.right), coordinate(row, frame.top),
                1.0F / data.ConsumeIntegralInRange(1, 256)};
    }
  }
  const std::string difference = compare_coverage(triangles, frame, column, row).difference;
  expect(difference.empty(), difference);
}

// A tame number lies in its range, on one of 256 steps; a wild one may be any 32 bits.
class Numbers {
 public:
  Numbers(FuzzedDataProvider& data, bool wild) : data_(data), wild_(wild) {}

  float real(float low, float high) {
    if (wild_ && data_.ConsumeBool()) return std::bit_cast<float>(data_.ConsumeIntegral<std::uint32_t>());
    return low + (high - low) * static_cast<float>(data_.ConsumeIntegral<std::uint8_t>()) / 256;
  }

  glm::vec3 triple(float low, float high) { return {real(low, high), real(low, high), real(low, high)}; }

 private:
  FuzzedDataProvider& data_;
  const bool wild_;
};

Scene take_scene(FuzzedDataProvider& data, bool wild) {
  static const auto texture =
      std::make_shared<Texture>(Image{3, 2, {0xFF102030, 0xFF905060, 0xFF70A010, 0xFF208090, 0xFF6010A0, 0xFF505050}});
  Numbers numbers(data, wild);
  Scene scene{.models = {}, .lights = {}, .ambient = glm::vec3(0.3F), .sky = {0.2F, 0.4F, 0.6F}};
  for (int lights = data.ConsumeIntegralInRange(0, 2); lights > 0; --lights) {
    // The offset keeps a tame light off the axes and the vertices, where it has no direction.
    scene.lights.push_back({data.ConsumeBool() ? Light::Kind::point : Light::Kind::distant,
                            numbers.triple(-8, 8) + glm::vec3(0.013F, 0.029F, 0.021F), numbers.triple(0, 1),
                            numbers.real(0, 1)});
  }
  while (data.remaining_bytes() > 0 && scene.models.size() < 4) {
    std::vector<glm::vec3> positions;
    std::vector<Surface> surfaces;
    for (int corner = 0; corner < 4; ++corner) {
      positions.push_back(numbers.triple(-8, 8));
      surfaces.push_back({numbers.triple(-1, 1), numbers.triple(0, 1), {numbers.real(-2, 2), numbers.real(-2, 2)}});
    }
    scene.models.push_back(
        {std::make_shared<Mesh>(positions, surfaces, std::vector<Face>{{0, 1, 2}, {2, 1, 3}, {0, 3, 1}, {0, 2, 3}}),
         {numbers.triple(0, 1), numbers.triple(0, 1), numbers.real(1, 257), data.ConsumeBool() ? texture : nullptr}});
    if (wild) scene.models.back().transform[data.ConsumeIntegralInRange(0, 3)] = {numbers.triple(-2, 2), 0};
  }
  return scene;
}

void fuzz_scene(FuzzedDataProvider& data, bool wild) {
  Numbers tame(data, false);
  const View view{.width = data.ConsumeIntegralInRange(1, 72),
                  .height = data.ConsumeIntegralInRange(1, 12),
                  .eye = {0, 0, 0},
                  .target = {0, 0, -1},
                  .vertical_fov = tame.real(0.01F, 2),
                  .near = tame.real(0.02F, 4)};
  const Scene scene = take_scene(data, wild);
  Image image;
  make_renderer({Schedule::serial})->render(scene, view, image);
  if (!wild) {
    const std::string difference = compare_with_rays(scene, view, image).difference;
    return expect(difference.empty(), difference);
  }
  for (const Schedule schedule : {Schedule::tiles, Schedule::locks}) {
    Image other;
    make_renderer({.schedule = schedule, .workers = 1, .grain = 1, .stripes = 1})->render(scene, view, other);
    expect(other == image, "every schedule gives the serial picture");
  }
}

}  // namespace
}  // namespace ordo::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  FuzzedDataProvider data(bytes, size);
  const int mode = data.ConsumeIntegralInRange(0, 2);
  mode == 0 ? ordo::fuzz::fuzz_coverage(data) : ordo::fuzz::fuzz_scene(data, mode == 2);
  return 0;
}
