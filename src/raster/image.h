// Pictures in memory, and their files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ordo::raster {

/// Rows run from the top. A pixel holds red in its low byte, then green, blue and alpha.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;

  bool operator==(const Image&) const = default;
};

/// The longest side of a frame or a texture.
inline constexpr int max_image_side = 8192;

/// Reads PNG, JPEG, TGA, BMP and the other formats of stb_image. Throws std::runtime_error naming the file.
Image read_image(const std::string& path);

/// Throws std::runtime_error naming the file.
void write_png(const Image& image, const std::string& path);

/// Filters `image` down to a new size.
Image shrink(const Image& image, int width, int height);

}  // namespace ordo::raster
