// A card of the report that holds a line chart, with its title, legend and a band for each stage.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plot/line_chart.hpp"
#include "report/png.hpp"

namespace forcelink::report {

/// All strings are plain text.
struct Chart {
  struct Quantity {
    std::string name, unit;
    bool logarithmic = false;
  };
  struct Curve {
    std::string name;  ///< for the legend; may be empty
    std::vector<plot::Point> points;
  };
  struct Band {
    std::string name;
    plot::Range x;
  };

  std::string title;
  Quantity x, y;
  std::vector<Curve> curves;
  std::vector<Band> bands;
  /// By default, that of all points. A note tells of any that this leaves off the scale.
  std::optional<plot::Range> y_range;
};

/// Empty if there is no point to show.
std::string draw_chart(const Chart& chart);

/// A swatch and its name.
std::string legend_entry(const Color& color, const std::string& name);

}  // namespace forcelink::report
