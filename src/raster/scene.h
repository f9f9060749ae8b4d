// What the rasterizer draws, and from where. Space is right-handed with y up; front faces wind counter-clockwise.
// Rendering only reads a scene, so any number of renderers may share one.
#pragma once

#include <glm/ext/matrix_float4x4.hpp>
#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "raster/image.h"

namespace ordo::raster {

/// The eight numbers that are interpolated across a triangle.
struct Surface {
  glm::vec3 normal{0, 0, 1};
  glm::vec3 color{1};
  glm::vec2 uv{0};
};

using Face = std::array<std::uint32_t, 3>;

/// Indexed triangles. Positions may be anything: a face with a corner that is not finite is not drawn.
class Mesh {
 public:
  /// Throws std::invalid_argument unless there is a surface for each position and a position for each index.
  Mesh(std::vector<glm::vec3> positions, std::vector<Surface> surfaces, std::vector<Face> faces);

  const std::vector<glm::vec3>& positions() const { return positions_; }
  const std::vector<Surface>& surfaces() const { return surfaces_; }
  const std::vector<Face>& faces() const { return faces_; }

 private:
  std::vector<glm::vec3> positions_;
  std::vector<Surface> surfaces_;
  std::vector<Face> faces_;
};

/// A repeating picture, with (0, 0) at its bottom left and (1, 1) at its top right.
class Texture {
 public:
  /// Throws std::invalid_argument if `image` is empty or too large.
  explicit Texture(const Image& image);

  int width() const { return width_; }
  int height() const { return height_; }

  /// Rows run from the bottom, inside a one-texel border that wraps around, so that filtering never has to.
  const std::uint32_t* bordered_texels() const { return texels_.data(); }
  int stride() const { return width_ + 2; }

 private:
  int width_;
  int height_;
  std::vector<std::uint32_t> texels_;
};

struct Material {
  glm::vec3 diffuse{0.8F};
  glm::vec3 specular{0.3F};
  float shininess = 32;
  std::shared_ptr<const Texture> texture = nullptr;
};

struct Model {
  std::shared_ptr<const Mesh> mesh;
  Material material = {};
  glm::mat4 transform{1};  ///< Affine. A mirror image keeps its front faces.
  glm::vec3 spin{0};       ///< Axis through the mesh's origin, with radians per second as its length.
};

struct Light {
  enum class Kind { distant, point };

  Kind kind = Kind::distant;
  glm::vec3 position{0, 0, 1};  ///< For a distant light, the direction towards it.
  glm::vec3 color{1};
  float falloff = 0;  ///< A point light's strength is 1 / (1 + falloff * distance²).
};

struct Scene {
  std::vector<Model> models;
  std::vector<Light> lights;
  glm::vec3 ambient{0.1F};
  glm::vec3 sky{0};
};

/// One frame's camera, size and moment. There is no far plane.
struct View {
  int width = 800;
  int height = 800;
  glm::vec3 eye{0, 0, 3};
  glm::vec3 target{0};
  float vertical_fov = 0.7F;  ///< Radians.
  float near = 0.05F;
  double seconds = 0;
};

std::size_t count_faces(const std::vector<Model>& models);

}  // namespace ordo::raster
