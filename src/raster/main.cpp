// ordo-render: draws OBJ files, or a built-in scene, into a PNG file or a window.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "raster/obj.h"
#include "raster/renderer.h"
#include "raster/studio.h"
#include "raster/window.h"

namespace ordo::raster {
namespace {

struct Arguments {
  std::vector<std::string> meshes;
  std::string schedule = "tiles";
  int workers = 0;
  int frames = 0;
  int width = 800;
  int height = 800;
  int supersample = 1;
  std::string out;
  bool window = false;
  bool no_materials = false;
};

void declare(CLI::App& app, Arguments& arguments) {
  const CLI::Range side(1, max_image_side);
  const auto png = [](const std::string& path) {
    return path.ends_with(".png") || path.ends_with(".PNG") ? "" : "the name must end in .png";
  };
  app.add_option("OBJ", arguments.meshes, "Meshes, drawn in one space; without any, a built-in scene");
  app.add_option("--schedule", arguments.schedule, "How a frame's work is shared out")
      ->check(CLI::IsMember(std::vector<std::string>(schedule_names.begin(), schedule_names.end())))
      ->capture_default_str();
  app.add_option("--workers", arguments.workers, "Threads that draw (default: one per processor)")
      ->check(CLI::Range(1, 1024));
  app.add_option("--frames", arguments.frames, "Frames to draw (default: 1, or until the window closes)")
      ->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--out", arguments.out, "Write the last frame to this PNG file")->check(png);
  app.add_option("--width", arguments.width, "In pixels")->check(side)->capture_default_str();
  app.add_option("--height", arguments.height, "In pixels")->check(side)->capture_default_str();
  CLI::Option* window = app.add_flag("--window", arguments.window,
                                     "Live view: drag or arrows turn, wheel or W and S zoom, Space pauses, Esc quits");
  app.add_option("--supersample", arguments.supersample, "Draw this many times larger, and filter --out down")
      ->check(CLI::Range(1, 8))
      ->excludes(window);
  app.add_flag("--no-materials", arguments.no_materials, "Ignore material libraries and textures");
}

Scene load_scene(const Arguments& arguments) {
  if (arguments.meshes.empty()) return showcase();
  std::vector<Model> models;
  for (const std::string& path : arguments.meshes) {
    const ObjContents contents = read_obj(path, arguments.no_materials ? Materials::ignore : Materials::load);
    for (const std::string& warning : contents.warnings) {
      std::fprintf(stderr, "ordo-render: warning: %s\n", warning.c_str());
    }
    std::printf("%s: %zu triangles\n", path.c_str(), count_faces(contents.models));
    models.insert(models.end(), contents.models.begin(), contents.models.end());
  }
  return exhibit(std::move(models));
}

Showing draw_frames(const Scene& scene, Renderer& renderer, const Arguments& arguments) {
  constexpr double animation_hz = 60;
  Showing showing;
  do {
    const View view = Orbit().view(arguments.width * arguments.supersample, arguments.height * arguments.supersample,
                                   static_cast<double>(showing.frames) / animation_hz);
    renderer.render(scene, view, showing.last_image);
  } while (std::cmp_less(++showing.frames, arguments.frames));
  return showing;
}

void run(const Arguments& arguments) {
  if (std::max(arguments.width, arguments.height) * arguments.supersample > max_image_side) {
    throw std::invalid_argument("--supersample makes a side longer than " + std::to_string(max_image_side) + " pixels");
  }
  const Scene scene = load_scene(arguments);
  const auto schedule = std::ranges::find(schedule_names, arguments.schedule) - schedule_names.begin();
  const auto renderer = make_renderer({static_cast<Schedule>(schedule), static_cast<unsigned>(arguments.workers)});

  const auto start = std::chrono::steady_clock::now();
  const auto [image, frames] = arguments.window
                                   ? show_window(scene, *renderer, arguments.width, arguments.height, arguments.frames)
                                   : draw_frames(scene, *renderer, arguments);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%dx%d, %s: %s frame%s at %.1f a second\n", image.width, image.height, arguments.schedule.c_str(),
              std::to_string(frames).c_str(), frames == 1 ? "" : "s", static_cast<double>(frames) / elapsed.count());

  if (!arguments.out.empty()) {
    write_png(arguments.supersample == 1 ? image : shrink(image, arguments.width, arguments.height), arguments.out);
  } else if (!arguments.window && arguments.frames == 0) {
    std::puts("To see the picture, add --out FILE.png or --window.");
  }
}

}  // namespace
}  // namespace ordo::raster

int main(int argc, char** argv) {
  constexpr int error_status = 2;
  ordo::raster::Arguments arguments;
  CLI::App app("Draws OBJ files, or a built-in scene, with ordo's software rasterizer.", "ordo-render");
  try {
    ordo::raster::declare(app, arguments);
    app.parse(argc, argv);
    ordo::raster::run(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : error_status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ordo-render: error: %s\n", error.what());
    return error_status;
  }
  return 0;
}
