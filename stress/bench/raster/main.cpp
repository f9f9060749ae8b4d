// Draws the same scenes with each schedule and with llvmpipe, compares the pictures, and holds the speed to its
// targets.
//
// usage: bench-raster [FOLDER]    writes each pair of pictures into FOLDER
#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <thread>

#include "llvmpipe.h"
#include "raster/obj.h"
#include "raster/renderer.h"
#include "raster/shapes.h"
#include "raster/studio.h"

namespace ordo::raster {
namespace {

struct Workload {
  std::string name;
  Scene scene;
  View view;
  double target = 0;  ///< The least ratio of the tile schedule's frame rate to llvmpipe's.
};

// 25 textured tori that fill about 80% of the frame, under one light.
Workload tori(int columns, int rows, double target) {
  const auto texture = std::make_shared<Texture>(paint(512, 512, [](glm::vec2 uv) {
    return glm::vec3(0.6F + 0.4F * std::sin(25.13F * uv.x), 0.6F + 0.4F * std::sin(18.85F * uv.y),
                     static_cast<int>(uv.x * 16) % 2 == static_cast<int>(uv.y * 8) % 2 ? 0.9F : 0.3F);
  }));
  Scene scene{.models = {}, .lights = {{Light::Kind::point, {3, 5, 10}, glm::vec3(1), 0.001F}}};
  for (int i = 0; i < 25; ++i) {
    const glm::vec3 place(2 * (i % 5 - 2), 2 * (i / 5 - 2), 0.3F * static_cast<float>(i * 7 % 3 - 1));
    const glm::vec3 axis(std::cos(i), std::sin(i), 0.3);
    scene.models.push_back({make_torus(columns, rows, 0.55F),
                            {glm::vec3(0.9F), glm::vec3(0.5F), 32, texture},
                            glm::rotate(placed_at(place, 0.73F), 0.5F, axis)});
  }
  return {"tori", scene, {.eye = {0, 0, 14}, .near = 1}, target};
}

Workload installed_mesh(const std::string& name, const std::string& path) {
  Scene scene = exhibit(read_obj(path).models);
  scene.models.erase(scene.models.begin());  // The floor has vertex colours.
  View view = Orbit{.distance = 4.6F}.view(800, 800, 0);
  view.near = 1;
  return {name, scene, view};
}

struct Agreement {
  bool close() const { return mean_error < 0.5 && outliers < 0.001; }

  double coverage = 0;    ///< The share of pixels that are not sky.
  double mean_error = 0;  ///< Per channel of a covered pixel, in levels of 255.
  double outliers = 0;    ///< The share of covered pixels with a channel more than 8 levels off.
};

Agreement compare(const Image& ours, const Image& theirs) {
  constexpr std::uint32_t sky = 0xFF000000;
  double covered = 0, error = 0, outliers = 0;
  for (std::size_t i = 0; i < ours.pixels.size(); ++i) {
    int worst = 0;
    for (const int shift : {0, 8, 16}) {
      const int off = std::abs(static_cast<int>((ours.pixels[i] >> shift & 255) - (theirs.pixels[i] >> shift & 255)));
      error += off;
      worst = std::max(worst, off);
    }
    covered += ours.pixels[i] != sky || theirs.pixels[i] != sky;
    outliers += worst > 8;
  }
  return {covered / static_cast<double>(ours.pixels.size()), error / (3 * covered), outliers / covered};
}

// The contestants take turns, so that a noisy moment hits them all; each one's figure is its median frame.
std::vector<double> frame_rates(const std::vector<std::function<void()>>& contestants) {
  using Clock = std::chrono::steady_clock;
  constexpr int rounds = 5;
  constexpr std::chrono::milliseconds turn(200);
  std::vector<std::vector<double>> rates(contestants.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contestants.size(); ++i) {
      contestants[i]();
      for (Clock::time_point start = Clock::now(), end = start + turn; start < end; start = Clock::now()) {
        contestants[i]();
        rates[i].push_back(1 / std::chrono::duration<double>(Clock::now() - start).count());
      }
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& samples : rates) {
    std::sort(samples.begin(), samples.end());
    medians.push_back(samples[samples.size() / 2]);
  }
  return medians;
}

bool measure(const Workload& workload, const char* picture_folder) {
  Llvmpipe llvmpipe(workload.scene, workload.view);
  std::array<Image, schedule_names.size()> images;
  std::vector<std::function<void()>> contestants;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const std::shared_ptr<Renderer> renderer = make_renderer({static_cast<Schedule>(i)});
    contestants.emplace_back([&, renderer, i] { renderer->render(workload.scene, workload.view, images[i]); });
  }
  contestants.emplace_back([&] { llvmpipe.render(); });

  const std::vector<double> rates = frame_rates(contestants);
  const double ratio = rates[static_cast<int>(Schedule::tiles)] / rates.back();
  const Agreement agreement = compare(images[0], llvmpipe.render());
  const bool identical = images[1] == images[0] && images[2] == images[0];
  const char* const miss = !identical                ? "MISS: the schedules differ"
                           : !agreement.close()      ? "MISS: the pictures differ"
                           : ratio < workload.target ? "MISS: too slow"
                                                     : nullptr;
  const std::size_t triangles = count_faces(workload.scene.models);
  std::printf("%-7s %9zu %6.0f%% %7.1f %7.1f %7.1f %8.1f %6.2fx ", workload.name.c_str(), triangles,
              100 * agreement.coverage, rates[0], rates[1], rates[2], rates[3], ratio);
  workload.target > 0 ? std::printf("%5.1fx", workload.target) : std::printf("%6s", "-");
  std::printf(" %6.2f %7.3f%%  %s\n", agreement.mean_error, 100 * agreement.outliers, miss ? miss : "ok");

  if (picture_folder) {
    const std::string stem = std::string(picture_folder) + "/" + workload.name + "-" + std::to_string(triangles);
    write_png(images[0], stem + "-ordo.png");
    write_png(llvmpipe.render(), stem + "-llvmpipe.png");
  }
  return !miss;
}

bool measure_all(const char* picture_folder) {
  const Workload small = tori(10, 10, 1.5);
  std::printf("Frames a second at 800x800 on %u processors, beside %s\n", std::thread::hardware_concurrency(),
              Llvmpipe(small.scene, small.view).version().c_str());
  std::puts("scene   triangles covered  serial   tiles   locks llvmpipe   ratio target  error outliers");
  bool met = measure(small, picture_folder);
  met &= measure(tori(50, 40, 2), picture_folder);
  met &= measure(tori(200, 100, 2), picture_folder);
  for (const auto& [name, package, path] :
       {std::array{"spider", "assimp-testmodels", "/usr/share/assimp/models/OBJ/spider.obj"},
        std::array{"bunny", "glmark2-data", "/usr/share/glmark2/models/bunny.obj"}}) {
    if (std::ifstream(path)) {
      met &= measure(installed_mesh(name, path), picture_folder);
    } else {
      std::printf("%-7s not measured: it comes with the package %s\n", name, package);
    }
  }
  return met;
}

}  // namespace
}  // namespace ordo::raster

int main(int argc, char** argv) {
  try {
    return ordo::raster::measure_all(argc > 1 ? argv[1] : nullptr) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench-raster: %s\n", error.what());
    return 2;
  }
}
