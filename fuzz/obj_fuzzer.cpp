// Any text is either refused with its file's name, or read with every face kept; and Windows's spelling of it is too.
// Materials are ignored, so an input opens no file. The statements of MTL files pass through the same checker.
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "oracle.h"
#include "raster/obj.h"
#include "raster/obj_text.h"

namespace ordo::fuzz {
namespace {

using namespace raster;

std::optional<Mesh> parse(const std::string& text) {
  try {
    return *parse_obj(text, "input.obj", Materials::ignore).models.at(0).mesh;
  } catch (const std::runtime_error& error) {
    expect(std::string_view(error.what()).starts_with("input.obj:"), "an error names the file");
    return std::nullopt;
  }
}

std::string as_windows_saves(const std::string& text) {
  const std::string mark = "\xEF\xBB\xBF";
  std::string saved = text.starts_with(mark) ? "" : mark;
  for (const char c : text) {
    if (c == '\n' && !saved.ends_with('\r')) saved += '\r';
    saved += c;
  }
  return saved;
}

void check(const std::string& text) {
  const std::optional<Mesh> mesh = parse(text), windows = parse(as_windows_saves(text));
  expect(mesh.has_value() == windows.has_value(), "line ends and a byte-order mark change no verdict");
  if (!mesh) return;
  expect(mesh->faces() == windows->faces(), "line ends and a byte-order mark change no face");

  std::size_t triangles = 0;
  for (const std::size_t corners : check_obj_text(text, "input.obj").face_sizes) triangles += corners - 2;
  expect(mesh->faces().size() == triangles, "a face of n corners becomes n - 2 triangles");
}

}  // namespace
}  // namespace ordo::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  ordo::fuzz::check(std::string(bytes, bytes + size));
  return 0;
}
