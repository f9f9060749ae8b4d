// Image files and resampling, through stb.
#include "raster/image.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace ordo::raster {
namespace {

static_assert(std::endian::native == std::endian::little, "stb stores red first");
constexpr int channels = 4;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Image blank_image(int width, int height) {
  return {width, height, std::vector<std::uint32_t>(static_cast<std::size_t>(width) * height)};
}

}  // namespace

Image read_image(const std::string& path) {
  const auto failure = [&](const std::string& cause) {
    return std::runtime_error("cannot read the image " + path + ": " + cause);
  };
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw failure(std::strerror(errno));

  int width = 0;
  int height = 0;
  if (!stbi_info_from_file(file.get(), &width, &height, nullptr)) throw failure(stbi_failure_reason());
  if (width > max_image_side || height > max_image_side) {
    throw failure("a side is longer than " + std::to_string(max_image_side) + " pixels");
  }
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load_from_file(file.get(), &width, &height, nullptr, channels), stbi_image_free);
  if (!bytes || width < 1 || height < 1) throw failure("it is damaged or cut short");

  Image image = blank_image(width, height);
  std::memcpy(image.pixels.data(), bytes.get(), image.pixels.size() * channels);
  return image;
}

void write_png(const Image& image, const std::string& path) {
  // stb's own file writer ignores a full disk.
  const auto append = [](void* file, void* bytes, int size) {
    std::fwrite(bytes, 1, size, static_cast<std::FILE*>(file));
  };
  const File file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (!file ||
      !stbi_write_png_to_func(append, file.get(), image.width, image.height, channels, image.pixels.data(), 0) ||
      std::fflush(file.get()) != 0 || std::ferror(file.get())) {
    throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }
}

Image shrink(const Image& image, int width, int height) {
  Image result = blank_image(width, height);
  if (!stbir_resize_uint8(reinterpret_cast<const unsigned char*>(image.pixels.data()), image.width, image.height, 0,
                          reinterpret_cast<unsigned char*>(result.pixels.data()), width, height, 0, channels)) {
    throw std::bad_alloc();
  }
  return result;
}

}  // namespace ordo::raster
