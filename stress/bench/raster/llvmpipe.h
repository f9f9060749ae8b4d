// Draws a Scene with OpenGL on Mesa's llvmpipe, with the lighting of raster/shading.h.
#pragma once

#include <map>
#include <string>

#include "raster/scene.h"

struct osmesa_context;

namespace ordo::raster {

/// Meshes, textures and the shader are prepared once, outside the timed frames. The shader leaves out vertex colours
/// and takes point lights only. Only one may exist at a time.
class Llvmpipe {
 public:
  /// `scene` must outlive it. Throws std::runtime_error if OSMesa does not provide llvmpipe.
  Llvmpipe(const Scene& scene, const View& view);
  Llvmpipe(const Llvmpipe&) = delete;
  ~Llvmpipe();

  /// Returns when the frame is complete.
  const Image& render();

  std::string version() const;

 private:
  void upload(const Mesh& mesh);
  void upload(const Texture* texture);

  const Scene& scene_;
  const View view_;
  Image image_;
  osmesa_context* context_;
  unsigned program_ = 0;
  std::map<const Mesh*, unsigned> vertex_arrays_;
  std::map<const Texture*, unsigned> textures_;
};

}  // namespace ordo::raster
