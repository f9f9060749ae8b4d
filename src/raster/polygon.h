// Cuts a polygon, concave or not, into triangles.
#pragma once

#include <span>
#include <vector>

#include "raster/scene.h"

namespace ordo::raster {

/// Appends corners.size() - 2 faces that index `corners` and wind as the polygon does. They cover a flat polygon that
/// does not cross itself exactly, and any other somehow.
void triangulate(std::span<const glm::vec3> corners, std::vector<Face>& faces);

}  // namespace ordo::raster
