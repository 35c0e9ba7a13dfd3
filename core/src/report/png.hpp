// Embeds a bitmap in an HTML page.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace forcelink::report {

using Color = std::array<std::uint8_t, 3>;  ///< sRGB

struct Bitmap {
  int width = 0, height = 0;
  std::vector<Color> pixels;  ///< by rows, from the top
};

/// A `data:` URL that holds the bitmap as a PNG file.
std::string png_data_url(const Bitmap& bitmap);

}  // namespace forcelink::report
