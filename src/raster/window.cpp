// SDL lets only the main thread talk to the display, so that one presents and moves events into SDL's queue. The queue
// is thread-safe, and the input thread empties it.
#include "raster/window.h"

#define SDL_DISABLE_IMMINTRIN_H
#include <SDL.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>

#include <ordo/signal.h>

#include "raster/live.h"

namespace ordo::raster {
namespace {

[[noreturn]] void fail(const std::string& action) {
  throw std::runtime_error("cannot " + action + ": " + SDL_GetError());
}

struct Video {
  Video() {
    // Frames are in main memory already; OpenGL would only copy them once more.
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) fail("open a window");
    // With no display SDL falls back on a driver that shows nothing.
    const std::string driver = SDL_GetCurrentVideoDriver();
    if ((driver == "offscreen" || driver == "dummy") && !SDL_getenv("SDL_VIDEODRIVER")) {
      SDL_Quit();
      throw std::runtime_error("cannot open a window: there is no display; --out writes a picture instead");
    }
    if (driver != "x11") SDL_ResetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION);
  }
  Video(const Video&) = delete;
  ~Video() { SDL_Quit(); }
};

// Turns events into Input. Only the input thread uses it.
class Controls {
 public:
  Controls(int width, int height) : width_(width), height_(height) {}

  // False if the user asked to leave.
  bool update(Input& input) {
    for (SDL_Event event; SDL_PeepEvents(&event, 1, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) > 0;) {
      if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) return false;
      apply(event, input);
    }
    constexpr auto key_step = static_cast<float>(1.5 / Rates().input_hz);
    const auto axis = [&](SDL_Keycode less, SDL_Keycode more) {
      return key_step * static_cast<float>(held_.contains(more) - held_.contains(less));
    };
    input.yaw += axis(SDLK_LEFT, SDLK_RIGHT);
    input.pitch = std::clamp(input.pitch + axis(SDLK_DOWN, SDLK_UP), -1.5F - Orbit().pitch, 1.5F - Orbit().pitch);
    input.zoom = std::clamp(input.zoom + axis(SDLK_s, SDLK_w), -2.0F, 3.0F);
    input.width = std::clamp(width_, 1, max_image_side);
    input.height = std::clamp(height_, 1, max_image_side);
    return true;
  }

 private:
  void apply(const SDL_Event& event, Input& input) {
    constexpr float radians_per_pixel = 0.006F, zoom_per_notch = 0.12F;
    if (event.type == SDL_KEYDOWN && !event.key.repeat) {
      held_.insert(event.key.keysym.sym);
      if (event.key.keysym.sym == SDLK_SPACE) input.paused = !input.paused;
    } else if (event.type == SDL_KEYUP) {
      held_.erase(event.key.keysym.sym);
    } else if (event.type == SDL_MOUSEMOTION && (event.motion.state & SDL_BUTTON_LMASK)) {
      input.yaw -= radians_per_pixel * static_cast<float>(event.motion.xrel);
      input.pitch += radians_per_pixel * static_cast<float>(event.motion.yrel);
    } else if (event.type == SDL_MOUSEWHEEL) {
      input.zoom += zoom_per_notch * event.wheel.preciseY;
    } else if (event.type == SDL_WINDOWEVENT && event.window.event == SDL_WINDOWEVENT_SIZE_CHANGED) {
      width_ = event.window.data1;
      height_ = event.window.data2;
    }
  }

  int width_;
  int height_;
  std::set<SDL_Keycode> held_;
};

class Window final : public Terminal {
 public:
  Window(int width, int height, std::uint64_t frame_limit)
      : window_(SDL_CreateWindow("ordo-render", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width, height,
                                 SDL_WINDOW_RESIZABLE),
                SDL_DestroyWindow),
        controls_(width, height),
        frame_limit_(frame_limit) {
    if (!window_) fail("open a window");
  }

  void sample(Input& input) override {
    if (!controls_.update(input)) closed_.raise();
  }

  bool present(const Picture* picture) override {
    SDL_PumpEvents();
    if (!picture) return true;
    draw(picture->image);
    ++showing.frames;
    update_title(*picture);
    if (!closed_.try_wait() && showing.frames != frame_limit_) return true;
    showing.last_image = picture->image;
    return false;
  }

  Showing showing;

 private:
  // While the window is being resized, a picture may still have the old size.
  void draw(const Image& image) {
    SDL_Surface* const surface = SDL_GetWindowSurface(window_.get());
    if (!surface || SDL_ConvertPixels(std::min(image.width, surface->w), std::min(image.height, surface->h),
                                      SDL_PIXELFORMAT_XBGR8888, image.pixels.data(), image.width * 4,
                                      surface->format->format, surface->pixels, surface->pitch) != 0) {
      fail("draw in the window");
    }
    SDL_UpdateWindowSurface(window_.get());
  }

  struct Counts {
    std::uint64_t milliseconds, frames, worlds, inputs;
  };

  void update_title(const Picture& picture) {
    const Counts now{SDL_GetTicks64(), showing.frames, picture.world.number, picture.world.input.number};
    if (now.milliseconds - counted_.milliseconds < 1000) return;
    const auto rate = [&](std::uint64_t Counts::* count) {
      const auto elapsed = static_cast<double>(now.milliseconds - counted_.milliseconds);
      return std::to_string(SDL_lround(1000 * static_cast<double>(now.*count - counted_.*count) / elapsed));
    };
    const std::string title = "ordo-render: " + rate(&Counts::frames) + " frames a second (simulation " +
                              rate(&Counts::worlds) + " Hz, input " + rate(&Counts::inputs) + " Hz)";
    SDL_SetWindowTitle(window_.get(), title.c_str());
    counted_ = now;
  }

  Video video_;
  std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_;
  Controls controls_;
  const std::uint64_t frame_limit_;
  Signal closed_;
  Counts counted_{SDL_GetTicks64(), 0, 0, 0};
};

}  // namespace

Showing show_window(const Scene& scene, Renderer& renderer, int width, int height, std::uint64_t frame_limit) {
  Window window(width, height, frame_limit);
  run_live(scene, renderer, window);
  return std::move(window.showing);
}

}  // namespace ordo::raster
