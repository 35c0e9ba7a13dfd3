// A picture of the particles, their bonds and the box.
#pragma once

#include <forcelink/system.hpp>

#include "report/appearance.hpp"
#include "report/png.hpp"

namespace forcelink::report {

/// A picture of at most 1000 pixels each way. A 3D system has z pointing up, and a 2D system is seen from
/// above.
Bitmap draw_picture(const System& system, const Appearance& appearance);

}  // namespace forcelink::report
