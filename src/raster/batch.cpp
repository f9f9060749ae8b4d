// Fans of clipped polygons, and a counting sort of triangles into tiles.
#include "raster/batch.h"

namespace ordo::raster {

void Batch::reset(const Rect& frame) {
  frame_ = frame;
  triangles_.clear();
  reaches_.clear();
  cut_surfaces_.clear();
  large_.clear();
}

void Batch::add_clipped(const Frustum& frustum, const std::array<ClipCorner, 3>& triangle, std::uint32_t model) {
  const Frustum::Polygon polygon = frustum.clip(triangle);
  static_assert(std::tuple_size_v<decltype(polygon.corners)> - 2 <= 1 << piece_bits);
  Corners corners{};
  std::array<const Surface*, 3> surfaces{};
  for (std::size_t i = 0; i < polygon.size; ++i) {
    const std::size_t slot = i == 0 ? 0 : 2;
    corners[1] = corners[2];
    surfaces[1] = surfaces[2];
    corners[slot] = frustum.project(polygon.corners[i].point);
    surfaces[slot] = &cut_surfaces_.emplace_front(polygon.corners[i].surface);
    if (i >= 2) add(corners, model, surfaces);
  }
}

void Batch::sort_into_tiles() {
  constexpr int most_tiles_of_a_small_triangle = 16;
  const Rect grid = tiles_under(frame_);
  const auto for_each_tile = [&](const Reach& reach, auto visit) {
    if ((reach.right - reach.left) * (reach.top - reach.bottom) > most_tiles_of_a_small_triangle) return false;
    for (int row = reach.bottom; row < reach.top; ++row) {
      for (int column = reach.left; column < reach.right; ++column) visit(row * grid.right + column);
    }
    return true;
  };

  // Tile t is counted in slot t + 2. Summing leaves its start in slot t + 1, which filling advances to its end.
  tile_starts_.assign(grid.right * grid.top + 2, 0);
  for (const Reach& reach : reaches_) for_each_tile(reach, [&](int tile) { ++tile_starts_[tile + 2]; });
  for (std::size_t slot = 1; slot < tile_starts_.size(); ++slot) tile_starts_[slot] += tile_starts_[slot - 1];
  sorted_.resize(tile_starts_.back());
  for (std::uint32_t i = 0; i < reaches_.size(); ++i) {
    if (!for_each_tile(reaches_[i], [&](int tile) { sorted_[tile_starts_[tile + 1]++] = i; })) large_.push_back(i);
  }
}

}  // namespace ordo::raster
