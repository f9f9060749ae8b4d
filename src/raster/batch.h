// The triangles that a range of the scene's faces turned into, and the tiles that each may touch.
#pragma once

#include <cstdint>
#include <forward_list>
#include <span>
#include <vector>

#include "raster/clip.h"
#include "raster/triangle.h"

namespace ordo::raster {

/// One thread fills a batch; after that any number may read it. It keeps its memory from frame to frame.
class alignas(64) Batch {
 public:
  void reset(const Rect& frame);

  /// Drops a triangle that faces away, has no area or covers no sample of the frame's.
  [[gnu::always_inline]] void add(const Corners& corners, std::uint32_t model,
                                  const std::array<const Surface*, 3>& surfaces) {
    if (doubled_area(corners) <= 0) return;
    const Rect pixels = intersect(sample_bounds(corners), frame_);
    if (pixels.empty()) return;
    const Rect tiles = tiles_under(pixels);
    triangles_.push_back({corners, model, surfaces});
    reaches_.push_back({static_cast<std::uint8_t>(tiles.left), static_cast<std::uint8_t>(tiles.bottom),
                        static_cast<std::uint8_t>(tiles.right), static_cast<std::uint8_t>(tiles.top)});
  }

  /// Adds the visible part of a triangle that crosses the frustum, as at most 2^piece_bits pieces.
  void add_clipped(const Frustum& frustum, const std::array<ClipCorner, 3>& triangle, std::uint32_t model);
  static constexpr int piece_bits = 3;

  const std::vector<Triangle>& triangles() const { return triangles_; }

  /// Call after the last add and before in_tile or large.
  void sort_into_tiles();

  /// Indices of the small triangles whose bounds touch a tile. Tiles count along rows from the bottom left.
  std::span<const std::uint32_t> in_tile(std::size_t tile) const {
    return {sorted_.data() + tile_starts_[tile], sorted_.data() + tile_starts_[tile + 1]};
  }

  /// Triangles that touch many tiles are listed once, for all, so memory does not grow with their area.
  std::span<const std::uint32_t> large() const { return large_; }

 private:
  struct Reach {
    std::uint8_t left, bottom, right, top;
  };
  static_assert(max_image_side / tile_side <= UINT8_MAX);

  Rect frame_;
  std::vector<Triangle> triangles_;
  std::vector<Reach> reaches_;
  std::forward_list<Surface> cut_surfaces_;
  std::vector<std::uint32_t> tile_starts_;
  std::vector<std::uint32_t> sorted_;
  std::vector<std::uint32_t> large_;
};

}  // namespace ordo::raster
