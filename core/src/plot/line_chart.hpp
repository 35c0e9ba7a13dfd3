// Draws the axes and curves of a line chart in SVG, for the HTML report and for `forcelink check --plot`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plot/scale.hpp"

namespace forcelink::plot {

struct Point {
  double x = 0, y = 0;
};

struct Curve {
  std::vector<Point> points;  ///< one that is not finite leaves a gap
  std::string color;
  std::string dashes = "none";  ///< SVG's stroke-dasharray
};

struct Axis {
  Scale scale;
  std::string caption;  ///< plain text, or empty
  std::string color = "#5b6676";
  std::vector<Curve> curves;  ///< drawn against this axis, if it is a y axis
};

struct LineChart {
  Axis x;
  std::optional<Axis> left, right;
};

/// The content of an <svg> element with visible overflow. The plot area fills that element at any size, and
/// the labels lie outside it, with a fixed font size. Curves have a resolution of 0.1 in `width` by `height`.
std::string draw(const LineChart& chart, int width, int height);

/// The pixels that the labels and the caption of a y axis need beside the plot area.
int margin_for(const Axis& y);

}  // namespace forcelink::plot
