// One frame's work, cut into items that a schedule may run on any threads.
//
//   begin -> transform(range) -> assemble_and_bin(batch) -> draw_tile(tile)
//
// Items of one stage touch separate data. A stage reads what every item of the stage before it wrote. The pipeline has
// no synchronisation of its own, and no pixel depends on how the work was cut or ordered.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "raster/batch.h"
#include "raster/clip.h"
#include "raster/coverage.h"
#include "raster/scene.h"
#include "raster/shading.h"

namespace ordo::raster {

class Pipeline {
 public:
  static constexpr std::size_t max_faces = std::size_t{1} << 27;

  /// `grain` is the least number of vertices or faces in an item.
  explicit Pipeline(std::size_t grain) : grain_(grain) {}

  /// Sizes `image`. It and `scene` must outlive the frame's work.
  /// Throws std::invalid_argument for a view that cannot be drawn or a scene of more than max_faces.
  void begin(const Scene& scene, const View& view, Image& image);

  std::size_t vertex_ranges() const { return vertices_.items(); }
  std::size_t batches() const { return faces_.items(); }
  std::size_t tiles() const { return static_cast<std::size_t>(columns()) * tiles_under(frame_).top; }
  int columns() const { return tiles_under(frame_).right; }
  const Rect& frame() const { return frame_; }

  void transform(std::size_t range);
  void assemble_and_bin(std::size_t batch) {
    assemble(batch);
    batches_[batch].sort_into_tiles();
  }
  void draw_tile(std::size_t tile) const;

  // The parts of the last two stages, for a schedule that resolves visibility in its own way and needs no bins.
  void assemble(std::size_t batch);
  const std::vector<Triangle>& triangles(std::size_t batch) const { return batches_[batch].triangles(); }
  TriangleId first_id(std::size_t batch) const { return static_cast<TriangleId>(batch << shading_.id_bits); }
  Rect tile_area(int column, int row) const { return intersect(tile_pixels(column, row), frame_); }
  void shade_span(int column, int y, const TileVisibility& tile, ColorSpan& colors) const;
  /// Converts to 8 bits and flips: the pipeline counts rows from the bottom and an Image from the top.
  void write_span(int column, int y, const ColorSpan& colors) const;

 private:
  // The vertices or the faces of all models, end to end, cut into items of 2^bits.
  struct Sequence {
    void cut(std::size_t grain);
    std::size_t items() const { return (model_starts.back() + (std::size_t{1} << bits) - 1) >> bits; }
    /// Calls visit(model, begin, end) with the item's share of each model, in that model's own numbering.
    template <class Visit>
    void for_each_part(std::size_t item, Visit visit) const;

    std::vector<std::size_t> model_starts{0};
    int bits = 0;
  };

  struct Placement {
    ClipPoint operator()(const glm::vec3& position) const;

    std::array<std::array<double, 4>, 3> rows;
    bool mirrored;
  };

  struct Vertex {
    ScreenPoint point;      ///< Set only if the vertex is inside.
    std::uint32_t outside;  ///< See Frustum::outside.
  };

  void place_scene(const Scene& scene, const View& view);

  std::size_t grain_;
  Image* image_ = nullptr;
  Rect frame_;
  Frustum frustum_;
  Sequence vertices_;
  Sequence faces_;
  std::vector<Placement> placements_;
  std::vector<Vertex> transformed_;
  std::vector<Batch> batches_;
  ShadingInputs shading_;
};

}  // namespace ordo::raster
