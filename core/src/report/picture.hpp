// A picture of the particles, their bonds and the box.
#pragma once

#include <forcelink/system.hpp>

#include "report/appearance.hpp"
#include "report/png.hpp"

namespace forcelink::report {

/// At most 1000 pixels each way. In three dimensions z points up; two are seen from above.
Bitmap draw_picture(const System& system, const Appearance& appearance);

}  // namespace forcelink::report
