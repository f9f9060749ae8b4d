// The lit stage that ordo-render shows. Everything of interest lies within two units of the origin.
#pragma once

#include <vector>

#include "raster/scene.h"

namespace ordo::raster {

/// A camera that looks at the middle of the stage.
struct Orbit {
  View view(int width, int height, double seconds) const;

  float yaw = 0.3F;    ///< Radians.
  float pitch = 0.3F;  ///< Radians above the horizon.
  float distance = 6.2F;
};

/// A knot, spheres and rings on a tiled floor.
Scene showcase();

/// Puts `models`, which share one space, on a turntable, scaled to fill it. Stray vertices do not affect the fit.
Scene exhibit(std::vector<Model> models);

}  // namespace ordo::raster
