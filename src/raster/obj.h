// Wavefront OBJ files: faces, normals, texture coordinates and vertex colours; Kd, Ks, Ns and map_Kd of materials.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "raster/scene.h"

namespace ordo::raster {

enum class Materials { load, ignore };

struct ObjContents {
  std::vector<Model> models;  ///< One for each material that a face uses.
  std::vector<std::string> warnings;
};

/// Throws std::runtime_error naming the file, and the line where there is one, if the mesh has no faces or if it, a
/// material library or a texture is missing or broken.
ObjContents read_obj(const std::string& path, Materials materials = Materials::load);

/// The same for text in memory. `path` names it in messages and locates the files that it refers to.
ObjContents parse_obj(std::string_view text, const std::string& path, Materials materials);

}  // namespace ordo::raster
