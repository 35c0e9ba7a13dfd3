#include "plot/line_chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "plot/markup.hpp"

namespace forcelink::plot {
namespace {

constexpr const char *grid_color = "#e2e6ec", *border_color = "#9aa4b2";
constexpr int font_size = 12;

/// Shifts `content`, which is in pixels, to a point given in fractions of the plot area from its lower left.
std::string at(double x, double y, const std::string& content) {
  return fmt::format("<svg x='{:.2f}%' y='{:.2f}%' overflow='visible'>{}</svg>", 100 * x, 100 * (1 - y),
                     content);
}

std::string horizontal_line(double y, const std::string& color, const char* dashes) {
  return fmt::format("<line x2='100%' y1='{0:.2f}%' y2='{0:.2f}%' stroke='{1}' stroke-dasharray='{2}'/>",
                     100 * (1 - y), color, dashes);
}

std::string draw_x_axis(const Axis& axis, bool has_grid) {
  std::string svg;
  for (const auto& [value, label] : axis.scale.ticks) {
    const double x = axis.scale.fraction(value);
    if (has_grid) svg += at(x, 1, fmt::format("<line y2='100%' stroke='{}'/>", grid_color));
    svg += at(x, 0, fmt::format("<line y2='5' stroke='{}'/><text y='18'>{}</text>", border_color, label));
  }
  return fmt::format("<g fill='{}' text-anchor='middle'>{}<text x='50%' y='100%' dy='38'>{}</text></g>\n",
                     axis.color, svg, escaped(axis.caption));
}

/// An axis with no grid marks its zero with a dotted line.
std::string draw_y_axis(const Axis& axis, bool on_right, bool has_grid) {
  const int outward = on_right ? 1 : -1;
  const double x = on_right ? 1 : 0;
  std::string svg;
  for (const auto& [value, label] : axis.scale.ticks) {
    const double y = axis.scale.fraction(value);
    if (has_grid) {
      svg += horizontal_line(y, grid_color, "none");
    } else if (value == 0) {
      svg += horizontal_line(y, axis.color, "1 4");
    }
    svg += at(x, y,
              fmt::format("<line x2='{}' stroke='{}'/><text x='{}' y='4'>{}</text>", 4 * outward,
                          border_color, 8 * outward, label));
  }
  if (!axis.caption.empty())
    svg += at(x, 0.5,
              fmt::format("<text transform='rotate({})' y='{}' text-anchor='middle'>{}</text>", 90 * outward,
                          font_size - margin_for(axis), escaped(axis.caption)));
  return fmt::format("<g fill='{}' text-anchor='{}'>{}</g>\n", axis.color, on_right ? "start" : "end", svg);
}

std::string draw_curves(const Scale& across, const Axis& y, int width, int height) {
  std::string svg;
  for (const Curve& curve : y.curves) {
    std::string path;
    bool joined = false;
    for (const Point& point : curve.points) {
      const double right = across.fraction(point.x), up = y.scale.fraction(point.y);
      const bool finite = std::isfinite(right) && std::isfinite(up);
      // Viewers draw nothing when a coordinate is huge.
      if (finite) {
        path += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', width * right,
                            height * (1 - std::clamp(up, -2.0, 3.0)));
      }
      joined = finite;
    }
    if (path.empty()) continue;
    // A last stroke of no length shows a curve of one point as a dot.
    svg +=
        fmt::format("<path stroke='{}' stroke-dasharray='{}' vector-effect='non-scaling-stroke' d='{}h0'/>\n",
                    curve.color, curve.dashes, path);
  }
  return svg;
}

}  // namespace

std::string draw(const LineChart& chart, int width, int height) {
  // Two y axes cannot share grid lines, so a chart with a right axis has them along x.
  const bool has_y_grid = !chart.right;
  std::string axes = draw_x_axis(chart.x, !has_y_grid), curves;
  const auto add = [&](const Axis& y, bool on_right) {
    axes += draw_y_axis(y, on_right, has_y_grid);
    curves += draw_curves(chart.x.scale, y, width, height);
  };
  if (chart.left) add(*chart.left, false);
  if (chart.right) add(*chart.right, true);
  return fmt::format(
      "<g font-size='{}'>{}</g><rect width='100%' height='100%' fill='none' stroke='{}'/>\n"
      "<svg viewBox='0 0 {} {}' preserveAspectRatio='none' fill='none' stroke-width='1.8' "
      "stroke-linejoin='round' stroke-linecap='round'>{}</svg>",
      font_size, axes, border_color, width, height, curves);
}

int margin_for(const Axis& y) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  std::ptrdiff_t characters = 4;
  for (const Scale::Tick& tick : y.scale.ticks)
    characters = std::max(characters, std::ranges::count_if(tick.label, starts_character));
  return 2 * font_size + 8 + static_cast<int>(characters) * font_size * 2 / 3;
}

}  // namespace forcelink::plot
