// Turns text and curves into pieces of SVG or HTML.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forcelink::plot {

/// Any bytes as the content of an element, but not of an attribute. What is not UTF-8, or cannot be shown,
/// becomes U+FFFD.
std::string escaped(std::string_view text, std::size_t most_characters = std::string::npos);

struct Point {
  double x = 0, y = 0;
};

/// The data of an SVG path. Points are in fractions of the frame, from its lower left corner. One that is not
/// finite leaves a gap.
std::string path_through(const std::vector<Point>& points, double width, double height);

}  // namespace forcelink::plot
