// The schedules: all the synchronisation that a frame needs.
#include "raster/renderer.h"

#include <mutex>
#include <thread>

#include <ordo/job_system.h>
#include <ordo/striped_locks.h>
#include <ordo/thread_pool.h>

#include "raster/pipeline.h"

namespace ordo::raster {
namespace {

class SerialRenderer final : public Renderer {
 public:
  explicit SerialRenderer(const RendererOptions& options) : pipeline_(options.grain) {}

  void render(const Scene& scene, const View& view, Image& image) override {
    pipeline_.begin(scene, view, image);
    for (std::size_t range = 0; range < pipeline_.vertex_ranges(); ++range) pipeline_.transform(range);
    for (std::size_t batch = 0; batch < pipeline_.batches(); ++batch) pipeline_.assemble_and_bin(batch);
    for (std::size_t tile = 0; tile < pipeline_.tiles(); ++tile) pipeline_.draw_tile(tile);
  }

 private:
  Pipeline pipeline_;
};

class TileRenderer final : public Renderer {
 public:
  explicit TileRenderer(const RendererOptions& options)
      : pipeline_(options.grain), system_(options.workers - 1, options.tuning) {}

  void render(const Scene& scene, const View& view, Image& image) override {
    pipeline_.begin(scene, view, image);
    list_.clear();
    add_stage<&Pipeline::transform>(pipeline_.vertex_ranges());
    list_.barrier();
    add_stage<&Pipeline::assemble_and_bin>(pipeline_.batches());
    list_.barrier();
    add_stage<&Pipeline::draw_tile>(pipeline_.tiles());
    system_.run(list_);
  }

 private:
  template <auto stage>
  void add_stage(std::size_t items) {
    for (std::size_t item = 0; item < items; ++item) list_.add([this, item] { (pipeline_.*stage)(item); });
  }

  Pipeline pipeline_;
  JobSystem system_;
  JobList list_;
};

class LockRenderer final : public Renderer {
 public:
  explicit LockRenderer(const RendererOptions& options)
      : pipeline_(options.grain), locks_(options.stripes), pool_(options.workers, options.tuning) {}

  void render(const Scene& scene, const View& view, Image& image) override {
    pipeline_.begin(scene, view, image);
    visibility_.resize(pipeline_.tiles());
    colors_.resize(static_cast<std::size_t>(pipeline_.columns()) * view.height);

    enqueue_each(pipeline_.tiles(), [this](std::size_t tile) { visibility_[tile].clear(); });
    enqueue_each(pipeline_.vertex_ranges(), [this](std::size_t range) { pipeline_.transform(range); });
    pool_.wait_all();
    enqueue_each(pipeline_.batches(), [this](std::size_t batch) { draw_batch(batch); });
    pool_.wait_all();
    enqueue_rows([this](int column, int y, ColorSpan& colors) {
      pipeline_.shade_span(column, y, tile_at(column, y / tile_side), colors);
    });
    pool_.wait_all();
    enqueue_rows([this](int column, int y, const ColorSpan& colors) { pipeline_.write_span(column, y, colors); });
    pool_.wait_all();
  }

 private:
  template <class Task>
  void enqueue_each(std::size_t items, Task task) {
    for (std::size_t item = 0; item < items; ++item) pool_.enqueue([task, item] { task(item); });
  }

  template <class Task>
  void enqueue_rows(Task task) {
    constexpr int rows_per_task = 8;
    const int height = pipeline_.frame().top, columns = pipeline_.columns();
    enqueue_each((height + rows_per_task - 1) / rows_per_task, [=, this](std::size_t band) {
      const int first = static_cast<int>(band) * rows_per_task;
      for (int y = first; y < std::min(first + rows_per_task, height); ++y) {
        for (int column = 0; column < columns; ++column) task(column, y, colors_[y * columns + column]);
      }
    });
  }

  TileVisibility& tile_at(int column, int row) { return visibility_[row * pipeline_.columns() + column]; }

  void draw_batch(std::size_t batch) {
    pipeline_.assemble(batch);
    TriangleId id = pipeline_.first_id(batch);
    for (const Triangle& triangle : pipeline_.triangles(batch)) {
      const Rect tiles = tiles_under(intersect(sample_bounds(triangle.corners), pipeline_.frame()));
      for (int row = tiles.bottom; row < tiles.top; ++row) {
        for (int column = tiles.left; column < tiles.right; ++column) draw_part(triangle.corners, id, column, row);
      }
      ++id;
    }
  }

  void draw_part(const Corners& corners, TriangleId id, int column, int row) {
    const Rect area = pipeline_.tile_area(column, row);
    TileVisibility& tile = tile_at(column, row);
    std::array<Fragment, tile_area> room;
    for (const auto [pixel, nearness] : list_fragments(corners, area, room)) {
      const std::lock_guard lock(locks_.lock_for(area.left + pixel % tile_side, area.bottom + pixel / tile_side));
      tile.offer(pixel, nearness, id);
    }
  }

  Pipeline pipeline_;
  std::vector<TileVisibility> visibility_;
  std::vector<ColorSpan> colors_;
  StripedLocks<FetchLock> locks_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(const RendererOptions& options) {
  RendererOptions settled = options;
  if (settled.workers == 0) settled.workers = std::max(std::thread::hardware_concurrency(), 1U);
  if (settled.schedule == Schedule::serial) return std::make_unique<SerialRenderer>(settled);
  if (settled.schedule == Schedule::tiles) return std::make_unique<TileRenderer>(settled);
  return std::make_unique<LockRenderer>(settled);
}

}  // namespace ordo::raster
