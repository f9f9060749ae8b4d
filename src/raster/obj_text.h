// Checks OBJ and MTL text for what tinyobjloader would misread in silence, and rewrites the valid forms it lacks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ordo::raster {

inline constexpr std::size_t max_corners = 4096;

struct CheckedText {
  std::string text;
  std::vector<std::size_t> face_sizes;  ///< tinyobjloader's own count stops at 255.
};

/// Returns text that tinyobjloader reads as its author meant it: no byte-order mark, comments or continued lines, and
/// each material or library name one word. Throws std::runtime_error, naming `file` and the line, for a bad number or
/// index.
CheckedText check_obj_text(std::string_view text, const std::string& file);

/// The original of a name that check_obj_text made one word.
std::string original_name(std::string word);

}  // namespace ordo::raster
