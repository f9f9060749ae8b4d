// The picture: coverage, clipping, depth and shading against the references, and the schedules against each other.
#include "raster/renderer.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <limits>
#include <random>

#include "raster/coverage.h"
#include "raster/reference.h"
#include "raster/shapes.h"
#include "raster/studio.h"

namespace ordo::raster {
namespace {

constexpr std::uint32_t black = 0xFF000000, red = 0xFF0000FF, green = 0xFF00FF00, white = 0xFFFFFFFF;
constexpr View ahead{.width = 100, .height = 70, .eye = {0, 0, 0}, .target = {0, 0, -1}, .vertical_fov = 1.2F};

Image render(const Scene& scene, const View& view = ahead, const RendererOptions& options = {Schedule::serial}) {
  Image image;
  make_renderer(options)->render(scene, view, image);
  return image;
}

Model flat(const std::vector<glm::vec3>& corners, const glm::vec3& color) {
  std::vector<Face> faces;
  for (std::uint32_t i = 0; i + 2 < corners.size(); i += 3) faces.push_back({i, i + 1, i + 2});
  return {std::make_shared<Mesh>(corners, std::vector<Surface>(corners.size()), faces), {color}};
}

Model wall(float size, float z, const glm::vec3& color) {
  return flat({{-size, -size, z}, {size, -size, z}, {0, size, z}}, color);
}

Scene unlit(std::vector<Model> models) { return {.models = std::move(models), .lights = {}, .ambient = glm::vec3(1)}; }

bool filled_with(const Image& image, std::uint32_t color) {
  return std::ranges::count(image.pixels, color) == std::ssize(image.pixels);
}

// Runs once for each instruction set that is compiled in and that this processor has.
class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  float real(float low, float high) { return std::uniform_real_distribution(low, high)(random_); }
  glm::vec3 triple(float low, float high) { return {real(low, high), real(low, high), real(low, high)}; }

 private:
  std::mt19937 random_{1};
};

INSTANTIATE_TEST_SUITE_P(Each, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST_P(Kernels, CoverWhatTheScalarRasterizerDoes) {
  std::size_t drawn = 0;
  for (int round = 0; round < 120; ++round) {
    const int reach = round % 3 == 0 ? guard_band - 100 : 60, step = round % 2 == 0 ? subpixels / 2 : 1;
    const auto coordinate = [&] {
      return (100 * subpixels + between(-reach * subpixels, reach * subpixels)) / step * step;
    };
    std::vector<Corners> triangles(6);
    for (Corners& corners : triangles) {
      for (ScreenPoint& corner : corners) corner = {coordinate(), coordinate(), static_cast<float>(between(1, 2))};
    }
    const Comparison comparison = compare_coverage(triangles, {0, 0, between(65, 400), between(65, 400)}, 1, 1);
    ASSERT_EQ(comparison.difference, "") << "round " << round;
    drawn += comparison.drawn_pixels;
  }
  EXPECT_GT(drawn, 50'000U);
}

TEST_P(Kernels, HitEachPixelOfAMeshOnce) {
  // Every vertex is on a sample or halfway between two, so many edges run through samples.
  constexpr int cells = 10;
  ScreenPoint grid[cells + 1][cells + 1];
  for (int i = 0; i <= cells; ++i) {
    for (int j = 0; j <= cells; ++j) {
      grid[i][j] = {(16 * i - 16 + between(-3, 3)) * subpixels / 2, (16 * j - 16 + between(-3, 3)) * subpixels / 2, 1};
    }
  }
  std::vector<int> hits(tile_area);
  std::array<Fragment, tile_area> room;
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; j < cells; ++j) {
      for (const Corners& corners : {Corners{grid[i][j], grid[i + 1][j], grid[i + 1][j + 1]},
                                     Corners{grid[i][j], grid[i + 1][j + 1], grid[i][j + 1]}}) {
        for (const Fragment& fragment : list_fragments(corners, tile_pixels(0, 0), room)) ++hits[fragment.pixel];
      }
    }
  }
  EXPECT_EQ(std::ranges::count(hits, 1), tile_area);
}

TEST_P(Kernels, ClipTextureAndLightAsRaysDo) {
  const auto texture = std::make_shared<Texture>(paint(5, 3, [&](glm::vec2) { return triple(0, 1); }));
  std::size_t drawn = 0;
  for (int round = 0; round < 25; ++round) {
    Scene scene{.models = {},
                .lights = {{Light::Kind::point, triple(-3, 3), triple(0, 1), 0.1F},
                           {Light::Kind::distant, triple(-1, 1), triple(0, 1)}},
                .ambient = triple(0, 0.4F),
                .sky = triple(0, 1)};
    for (int model = 0; model < 3; ++model) {
      const auto mesh = make_grid(1, 1, [&](glm::vec2) {
        return SurfacePoint{triple(-4, 4) - glm::vec3(0, 0, 2), {triple(-1, 1), triple(0, 1), triple(-2, 2)}};
      });
      scene.models.push_back({mesh, {triple(0, 1), triple(0, 1), real(1, 100), model == 0 ? nullptr : texture}});
    }
    View view = ahead;
    view.near = round % 2 == 0 ? 0.02F : 1.5F;
    const Comparison comparison = compare_with_rays(scene, view, render(scene, view));
    ASSERT_EQ(comparison.difference, "") << "round " << round;
    drawn += comparison.drawn_pixels;
  }
  EXPECT_GT(drawn, 40'000U);
}

TEST_P(Kernels, GiveTheSameBytesOnEverySchedule) {
  const Scene scene = showcase();
  const View view = Orbit().view(203, 131, 1.5);
  const Image expected = render(scene, view);
  EXPECT_LT(std::ranges::count(expected.pixels, black), std::ssize(expected.pixels) / 2);
  for (const Schedule schedule : {Schedule::tiles, Schedule::locks}) {
    for (const unsigned workers : {1, 2, 5}) EXPECT_TRUE(render(scene, view, {schedule, workers}) == expected);
  }
}

TEST(Picture, HasTheTopOfATextureAtTheTop) {
  const auto mesh = make_grid(1, 1, [](glm::vec2 uv) { return SurfacePoint{{2.0F * uv - 1.0F, -1}, {.uv = uv}}; });
  const Image picture{2, 2, {red, green, white, black}};
  View view = ahead;
  view.width = view.height = 2;
  view.vertical_fov = 2 * std::atan(1.0F);
  EXPECT_EQ(
      render(unlit({{mesh, {.diffuse = glm::vec3(1), .texture = std::make_shared<Texture>(picture)}}}), view).pixels,
      picture.pixels);
}

TEST(Picture, ShowsTheNearerTriangleAndTheEarlierOfATie) {
  for (const Schedule schedule : {Schedule::serial, Schedule::tiles, Schedule::locks}) {
    const RendererOptions options{schedule, 4, 1};
    EXPECT_TRUE(filled_with(render(unlit({wall(50, -3, {1, 0, 0}), wall(50, -2, {0, 1, 0})}), ahead, options), green));
    std::vector<Model> tied(40, wall(50, -2, {0, 1, 0}));
    tied[0].material.diffuse = {1, 0, 0};
    EXPECT_TRUE(filled_with(render(unlit(tied), ahead, options), red));
  }
}

TEST(Picture, CullsBackFacesButNotMirrorImages) {
  Model model = wall(50, -2, {1, 0, 0});
  model.transform[0].x = -1;
  EXPECT_TRUE(filled_with(render(unlit({model})), red));
  EXPECT_TRUE(filled_with(render(unlit({flat({{50, -50, -2}, {-50, -50, -2}, {0, 50, -2}}, {1, 0, 0})})), black));
}

TEST(Picture, HasNoCracksWhereAClosedMeshIsClipped) {
  const auto sphere = make_sphere(7, 5);
  std::vector<Face> inward = sphere->faces();
  for (Face& face : inward) std::swap(face[1], face[2]);
  const auto room = std::make_shared<Mesh>(sphere->positions(), sphere->surfaces(), inward);
  const Scene scene = unlit({{room, {glm::vec3(1)}, placed_at({0.2F, -0.4F, 0.1F}, 1), {0.3F, 1, 0.6F}}});
  for (int second = 0; second < 60; ++second) {
    View view = ahead;
    view.seconds = second;
    view.vertical_fov = second % 2 == 0 ? 2.4F : 0.002F;
    EXPECT_TRUE(filled_with(render(scene, view), white)) << second;
  }
}

TEST(Picture, IsUnharmedByBrokenTriangles) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();
  const Model broken = flat({{-9, -9, -1},
                             {9, -9, -1},
                             {0, nan, -1},
                             {-9, -9, -1},
                             {9, -9, -1},
                             {0, infinity, -1},
                             {-9, -9, -1},
                             {0, 0, -1},
                             {9, 9, -1},
                             {0, 0, -1},
                             {0, 0, -1},
                             {0, 0, -1},
                             {-9, -9, -1},
                             {9, -9, -1},
                             {0, 0, -infinity}},
                            {0, 1, 0});
  EXPECT_TRUE(filled_with(render(unlit({broken, wall(50, -2, {1, 0, 0})})), red));
}

TEST(Picture, DrawsHugeTriangles) {
  EXPECT_TRUE(filled_with(render(unlit({wall(1e12F, -2, {1, 0, 0})})), red));
  EXPECT_TRUE(filled_with(render(unlit({wall(3e38F, -1e28F, {1, 0, 0})})), red));
  EXPECT_TRUE(filled_with(render(unlit({flat({{-9, -9, -1}, {9, -9, -1}, {0, 3e38F, -1}}, {1, 0, 0})})), red));
}

TEST(Renderer, RefusesWhatItCannotDrawAndStaysUsable) {
  const auto renderer = make_renderer();
  Image image;
  EXPECT_THROW(renderer->render({}, {.width = 0}, image), std::invalid_argument);
  EXPECT_THROW(renderer->render({}, {.height = max_image_side + 1}, image), std::invalid_argument);
  EXPECT_THROW(renderer->render({}, {.near = 0}, image), std::invalid_argument);
  EXPECT_THROW(renderer->render(unlit({Model{}}), ahead, image), std::invalid_argument);
  EXPECT_THROW(renderer->render(unlit(std::vector(1 << 14, Model{make_sphere(65, 64)})), ahead, image),
               std::invalid_argument);
  EXPECT_THROW(Mesh({{0, 0, 0}}, {{}}, {{0, 0, 1}}), std::invalid_argument);
  renderer->render({}, {.width = max_image_side, .height = 1}, image);
  EXPECT_TRUE(filled_with(image, black));
}

}  // namespace
}  // namespace ordo::raster
