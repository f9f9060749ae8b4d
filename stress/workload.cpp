// Scenes are small, so that a round spends its time in the primitives and not in pixels.
#include "workload.h"

#include <cmath>
#include <thread>

#include "raster/shapes.h"

namespace ordo::stress {
namespace {

using namespace raster;

glm::vec3 triple(Random& random, float low, float high) {
  return {random.real(low, high), random.real(low, high), random.real(low, high)};
}

std::shared_ptr<const Mesh> random_mesh(Random& random) {
  const int columns = random.between(1, 12), rows = random.between(1, 8);
  if (random.one_in(3)) return make_sphere(columns + 2, rows + 1);
  if (random.one_in(2)) return make_torus(columns + 2, rows + 2, random.real(0.1F, 0.6F));
  return make_grid(1 + columns / 4, 1 + rows / 3, [&](glm::vec2) {
    SurfacePoint point{triple(random, -1, 1), {triple(random, -1, 1), triple(random, 0, 1), triple(random, -3, 3)}};
    constexpr float oddities[] = {NAN, INFINITY, -3e38F, 1e9F, 1e-40F};
    if (random.one_in(12)) point.position[random.between(0, 2)] = oddities[random.between(0, 4)];
    if (random.one_in(12)) point.surface.uv.x = oddities[random.between(0, 4)];
    if (random.one_in(6)) point.position = glm::vec3(0);
    return point;
  });
}

Material random_material(Random& random) {
  Material material{triple(random, 0.2F, 1), triple(random, 0, 1), random.real(1, 100)};
  if (random.one_in(2)) {
    const int width = random.between(1, 9), height = random.between(1, 9);
    material.texture = std::make_shared<Texture>(paint(width, height, [&](glm::vec2) { return triple(random, 0, 1); }));
  }
  return material;
}

std::size_t random_grain(Random& random) { return std::size_t{1} << random.between(0, 8); }

}  // namespace

Scene random_scene(Random& random) {
  Scene scene{.models = {}, .lights = {}, .ambient = triple(random, 0.2F, 0.6F), .sky = triple(random, 0, 1)};
  for (int lights = random.between(0, 3); lights > 0; --lights) {
    scene.lights.push_back({random.one_in(2) ? Light::Kind::point : Light::Kind::distant, triple(random, -5, 5),
                            triple(random, 0, 1), random.real(0, 0.1F)});
  }
  for (int models = random.between(0, 5); models > 0; --models) {
    Model model{random_mesh(random), random_material(random), placed_at(triple(random, -1, 1), 1),
                triple(random, -2, 2)};
    model.transform[0].x = random.real(-2, 2);
    scene.models.push_back(model);
    if (random.one_in(3)) {
      model.material = random_material(random);
      scene.models.push_back(model);
    }
  }
  return scene;
}

View random_view(Random& random) {
  const int longest = random.one_in(4) ? 260 : 100;
  return {.width = random.between(1, longest),
          .height = random.between(1, longest),
          .eye = triple(random, -3, 3),
          .vertical_fov = random.real(0.2F, 2),
          .near = random.real(0.01F, 1.5F),
          .seconds = random.real(0, 10)};
}

unsigned random_thread_count(Random& random) {
  const auto processors = static_cast<int>(std::thread::hardware_concurrency());
  return random.between(1, random.one_in(3) ? 2 * processors + 6 : 4);
}

Tuning random_tuning(Random& random) {
  Tuning tuning;
  if (random.one_in(2)) tuning.idle_spins = random.between(0, 2);
  if (random.one_in(2)) tuning.lock_spins = random.between(0, 2);
  if (random.one_in(2)) tuning.batch = random.between(1, 4);
  if (random.one_in(2)) tuning.lane_batches = random.between(0, 2);
  if (random.one_in(2)) tuning.wake_cost = std::chrono::microseconds(random.one_in(2) ? 0 : 2000);
  if (random.one_in(2)) tuning.trial_runs = 1;
  return tuning;
}

RendererOptions random_renderer_options(Random& random) {
  return {random.one_in(2) ? Schedule::tiles : Schedule::locks, random_thread_count(random), random_grain(random),
          static_cast<std::uint32_t>(random.one_in(2) ? random.between(1, 8) : 2047), random_tuning(random)};
}

void require_serial_picture(const Scene& scene, const View& view, const Image& image) {
  Image expected;
  make_renderer({Schedule::serial})->render(scene, view, expected);
  require(image == expected, "the frame equals the serial one");
}

Frame::Frame(Random& random)
    : scene_(random_scene(random)), view_(random_view(random)), pipeline_(random_grain(random)) {
  pipeline_.begin(scene_, view_, image_);
}

std::size_t Frame::items(int stage) const {
  return stage == 0 ? pipeline_.vertex_ranges() : stage == 1 ? pipeline_.batches() : pipeline_.tiles();
}

void Frame::run(int stage, std::size_t item) {
  if (stage == 0) pipeline_.transform(item);
  if (stage == 1) pipeline_.assemble_and_bin(item);
  if (stage == 2) pipeline_.draw_tile(item);
}

}  // namespace ordo::stress
