// Edge functions (Pineda, SIGGRAPH 1988), a vector of pixels at a time. Highway compiles this once per instruction set.
#include "raster/coverage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/coverage.cpp"
#include <hwy/foreach_target.h>

#include "raster/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace ordo::raster::HWY_NAMESPACE {
namespace {

using Mask = hn::Mask<decltype(floats)>;

// An edge function in units of whole pixels: not negative at the samples that the triangle owns.
struct Edge {
  HWY_INLINE Edge(const ScreenPoint& from, const ScreenPoint& to, int x, int y) {
    const std::int32_t along_x = from.y - to.y;
    const std::int32_t along_y = to.x - from.x;
    const bool top_left = (along_x > 0) | ((along_x == 0) & (along_y < 0));
    const std::int64_t exact =
        std::int64_t{along_x} * (sample_at(x) - from.x) + std::int64_t{along_y} * (sample_at(y) - from.y) - !top_left;
    // Within a tile the value moves by less than the limit, so clamping changes no sign and 32 bits suffice.
    constexpr std::int64_t limit = 1 << 30;
    static_assert(std::int64_t{2 * guard_band * subpixels} * 2 * (tile_side + lanes) < limit);
    const auto start = static_cast<std::int32_t>(std::clamp(exact >> subpixel_bits, -limit, limit));
    row = hn::Set(ints, start) + hn::Iota(ints, 0) * hn::Set(ints, along_x);
    right = hn::Set(ints, along_x * lanes);
    up = hn::Set(ints, along_y);
  }

  Ints row, right, up;
};

// Calls visit(pixel, covered, nearness) for each aligned vector of the tile that the bounding box touches.
template <class Visit>
HWY_INLINE void scan(const Corners& corners, const Rect& area, Visit visit) {
  const Rect box = intersect(sample_bounds(corners), area);
  if (box.empty()) return;
  const int left = box.left & -lanes;
  const auto& [a, b, c] = corners;
  Edge ab(a, b, left, box.bottom), bc(b, c, left, box.bottom), ca(c, a, left, box.bottom);

  const Gradients gradients(corners);
  const float to_b = b.nearness - a.nearness;
  const float to_c = c.nearness - a.nearness;
  const Floats slope_x = hn::Set(floats, gradients.x1 * to_b + gradients.x2 * to_c);
  const float slope_y = gradients.y1 * to_b + gradients.y2 * to_c;
  const Floats first_offsets = hn::Set(floats, gradients.offset_x(left)) + hn::Iota(floats, 0);
  // A sliver's slopes are steep enough for rounding to leave the range of its corners.
  const Floats farthest = hn::Set(floats, std::min(std::min(a.nearness, b.nearness), c.nearness));
  const Floats nearest = hn::Set(floats, std::max(std::max(a.nearness, b.nearness), c.nearness));

  for (int y = box.bottom; y < box.top; ++y) {
    const Floats row_nearness = hn::Set(floats, a.nearness + slope_y * gradients.offset_y(y));
    Floats offsets = first_offsets;
    Ints e0 = ab.row, e1 = bc.row, e2 = ca.row;
    for (int x = left; x < box.right; x += lanes) {
      const Mask covered = hn::RebindMask(floats, hn::Or3(e0, e1, e2) > hn::Set(ints, -1));
      visit((y - area.bottom) * tile_side + x - area.left, covered,
            hn::Clamp(hn::MulAdd(offsets, slope_x, row_nearness), farthest, nearest));
      offsets += hn::Set(floats, lanes);
      e0 += ab.right, e1 += bc.right, e2 += ca.right;
    }
    ab.row += ab.up, bc.row += bc.up, ca.row += ca.up;
  }
}

// TileVisibility::offer for a vector of pixels.
struct DepthTest {
  HWY_INLINE void operator()(int pixel, Mask covered, Floats nearness) const {
    const Floats old_nearness = hn::Load(floats, &tile.nearness[pixel]);
    const Ints old_id = hn::Load(ints, &tile.ids[pixel]);
    const Mask wins_tie = hn::And(nearness == old_nearness, hn::RebindMask(floats, id < old_id));
    const Mask wins = hn::And(covered, hn::Or(nearness > old_nearness, wins_tie));
    hn::Store(hn::IfThenElse(wins, nearness, old_nearness), floats, &tile.nearness[pixel]);
    hn::Store(hn::IfThenElse(hn::RebindMask(ints, wins), id, old_id), ints, &tile.ids[pixel]);
  }

  TileVisibility& tile;
  Ints id;
};

struct AppendFragments {
  HWY_INLINE void operator()(int pixel, Mask covered, Floats nearness) const {
    if (hn::AllFalse(floats, covered)) return;
    HWY_ALIGN float values[lanes];
    hn::Store(hn::IfThenElseZero(covered, nearness), floats, values);
    for (int lane = 0; lane < std::min(lanes, width - pixel % tile_side); ++lane) {
      if (values[lane] > 0) *end++ = {pixel + lane, values[lane]};
    }
  }

  int width;
  Fragment*& end;
};

void draw_chosen(const Triangle* triangles, TriangleId first_id, std::span<const std::uint32_t> chosen,
                 const Rect& area, TileVisibility& tile) {
  constexpr std::size_t look_ahead = 8;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (i + look_ahead < chosen.size()) __builtin_prefetch(&triangles[chosen[i + look_ahead]]);
    const Ints id = hn::Set(ints, first_id + static_cast<TriangleId>(chosen[i]));
    scan(triangles[chosen[i]].corners, area, DepthTest{tile, id});
  }
}

Fragment* append_fragments(const Corners& corners, const Rect& area, Fragment* end) {
  scan(corners, area, AppendFragments{area.right - area.left, end});
  return end;
}

}  // namespace
}  // namespace ordo::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ordo::raster {

HWY_EXPORT(draw_chosen);
HWY_EXPORT(append_fragments);

void draw_triangles(const Triangle* triangles, TriangleId first_id, std::span<const std::uint32_t> chosen,
                    const Rect& area, TileVisibility& tile) {
  HWY_DYNAMIC_DISPATCH(draw_chosen)(triangles, first_id, chosen, area, tile);
}

std::span<const Fragment> list_fragments(const Corners& corners, const Rect& area,
                                         std::array<Fragment, tile_area>& room) {
  return {room.data(), HWY_DYNAMIC_DISPATCH(append_fragments)(corners, area, room.data())};
}

}  // namespace ordo::raster
#endif
