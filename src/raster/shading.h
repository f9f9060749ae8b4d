// The colour of each pixel, once its triangle is known. Each pixel is shaded once, however many triangles cover it.
//
//   albedo = vertex colour * texture * diffuse
//   colour = albedo * (ambient + sum of light * n.l) + specular * (sum of light * (n.h)^shininess, where n.l > 0)
#pragma once

#include <glm/ext/matrix_float3x3.hpp>

#include <array>
#include <cstdint>
#include <vector>

#include "raster/scene.h"
#include "raster/triangle.h"

namespace ordo::raster {

/// Everything that shading reads, in view space: the eye at the origin, looking along -z.
struct ShadingInputs {
  struct ModelInputs {
    const Material* material;
    glm::mat3 normal_to_view;
    float shininess;                 ///< The material's, within [1, 100000].
    float least_gleaming_alignment;  ///< Below this n.h, the highlight is too faint to compute.
  };

  const Triangle& triangle(TriangleId id) const { return batches[id >> id_bits][id & ((1 << id_bits) - 1)]; }

  const Scene* scene = nullptr;
  std::vector<ModelInputs> models;
  std::vector<Light> lights;
  glm::vec2 frame_size{1};
  float focal_length = 1;  ///< In pixels.
  std::vector<const Triangle*> batches;
  int id_bits = 0;  ///< An id is a batch's number, then this many bits of index within it.
};

/// Up to one tile's width of a row.
struct PixelSpan {
  int x, y, size;
  const float* nearness;
  const TriangleId* ids;
};

/// Red, green and blue of one span, with room for a vector that starts at its last pixel.
struct ColorSpan {
  alignas(32) std::array<std::array<float, tile_side + 8>, 3> channels;
};

void shade(const ShadingInputs& inputs, const PixelSpan& span, ColorSpan& colors);

/// Clamps and rounds the first `size` colours to the pixels of an Image. NaN becomes 0.
void convert(const ColorSpan& colors, int size, std::uint32_t* pixels);

}  // namespace ordo::raster
