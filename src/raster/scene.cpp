// The checks that let the pipeline index meshes and textures without any of its own.
#include "raster/scene.h"

#include <stdexcept>

namespace ordo::raster {

Mesh::Mesh(std::vector<glm::vec3> positions, std::vector<Surface> surfaces, std::vector<Face> faces)
    : positions_(std::move(positions)), surfaces_(std::move(surfaces)), faces_(std::move(faces)) {
  if (surfaces_.size() != positions_.size()) throw std::invalid_argument("a mesh needs one surface for each position");
  for (const Face& face : faces_) {
    for (const std::uint32_t index : face) {
      if (index >= positions_.size()) throw std::invalid_argument("a face names a vertex that its mesh lacks");
    }
  }
}

Texture::Texture(const Image& image) : width_(image.width), height_(image.height) {
  if (width_ < 1 || height_ < 1 || width_ > max_image_side || height_ > max_image_side ||
      image.pixels.size() != static_cast<std::size_t>(width_) * height_) {
    throw std::invalid_argument("a texture needs a whole image of 1 to " + std::to_string(max_image_side) +
                                " pixels a side");
  }
  texels_.reserve(static_cast<std::size_t>(stride()) * (height_ + 2));
  for (int y = height_; y >= -1; --y) {
    const std::uint32_t* row = &image.pixels[static_cast<std::size_t>((y + height_) % height_) * width_];
    texels_.push_back(row[width_ - 1]);
    texels_.insert(texels_.end(), row, row + width_);
    texels_.push_back(row[0]);
  }
}

std::size_t count_faces(const std::vector<Model>& models) {
  std::size_t count = 0;
  for (const Model& model : models) count += model.mesh->faces().size();
  return count;
}

}  // namespace ordo::raster
