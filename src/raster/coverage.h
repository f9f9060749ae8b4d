// Which pixels a triangle covers, and which triangle a pixel shows.
//
// A sample on an edge belongs to the triangle whose top or left edge that is, so a mesh hits each pixel once.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "raster/triangle.h"

namespace ordo::raster {

inline constexpr int tile_area = tile_side * tile_side;

/// The triangle that each pixel of a tile shows so far. Rows run from the bottom.
struct TileVisibility {
  void clear() {
    nearness.fill(0);
    ids.fill(no_triangle);
  }

  /// The depth test. The nearer triangle wins and the earlier one wins a tie, so order of arrival does not matter.
  void offer(int pixel, float offered_nearness, TriangleId id) {
    if (offered_nearness > nearness[pixel] || (offered_nearness == nearness[pixel] && id < ids[pixel])) {
      nearness[pixel] = offered_nearness;
      ids[pixel] = id;
    }
  }

  alignas(64) std::array<float, tile_area> nearness;
  alignas(64) std::array<TriangleId, tile_area> ids;
};

struct Fragment {
  int pixel;  ///< Index within the tile.
  float nearness;
};

/// Offers `tile` every pixel of each chosen triangle, a vector at a time. `area` is the tile's part of the frame, and
/// triangles[i] has the id first_id + i.
void draw_triangles(const Triangle* triangles, TriangleId first_id, std::span<const std::uint32_t> chosen,
                    const Rect& area, TileVisibility& tile);

/// The pixels of `area`, one tile's part of the frame, that `corners` covers. The result points into `room`.
std::span<const Fragment> list_fragments(const Corners& corners, const Rect& area,
                                         std::array<Fragment, tile_area>& room);

}  // namespace ordo::raster
