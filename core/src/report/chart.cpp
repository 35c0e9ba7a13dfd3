#include "report/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "plot/markup.hpp"
#include "report/appearance.hpp"

namespace forcelink::report {
namespace {

using plot::Ends;
using plot::escaped;
using plot::Labels;
using plot::Range;
using plot::Scale;

std::string css(const Color& color) {
  return fmt::format("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]);
}

std::string draw_bands(const std::vector<Chart::Band>& bands, const Scale& across) {
  std::string html;
  for (const Chart::Band& band : bands) {
    html += fmt::format("<div class='band' style='left:{:.2f}%;right:{:.2f}%'><span>{}</span></div>",
                        100 * across.fraction(band.x.low), 100 * (1 - across.fraction(band.x.high)),
                        escaped(band.name, 80));
  }
  return html;
}

std::string off_scale_note(const Range& values, const Scale& up, const std::string& unit) {
  std::string note;
  const auto add = [&](const char* direction, double value) {
    note += fmt::format("{} {} to {} {}", note.empty() ? "" : " and", direction,
                        plot::with_minus_sign(fmt::format("{:.4g}", value)), escaped(unit));
  };
  if (up.fraction(values.high) > 1.01) add("up", values.high);
  if (up.fraction(values.low) < -0.01) add("down", values.low);
  return note.empty() ? "" : "<p class='note'>Values off the scale go" + note + ".</p>";
}

}  // namespace

std::string legend_entry(const Color& color, const std::string& name) {
  return fmt::format("<span><i style='background:{}'></i>{}</span> ", css(color), escaped(name, 120));
}

std::string draw_chart(const Chart& chart) {
  std::vector<plot::Curve> curves;
  std::vector<double> xs, ys;
  std::string legend;
  for (const Chart::Curve& curve : chart.curves) {
    const Color color = nth_color(curves.size());
    if (!curve.name.empty()) legend += legend_entry(color, curve.name);
    curves.push_back({curve.points, css(color)});
    for (plot::Point& point : curves.back().points) {
      if (chart.x.logarithmic) point.x = std::log10(point.x);
      if (chart.y.logarithmic) point.y = std::log10(point.y);
      if (!std::isfinite(point.x) || !std::isfinite(point.y)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  if (xs.empty()) return {};

  const Range along = plot::whole_range(xs), values = plot::whole_range(ys);
  const Scale across =
      chart.x.logarithmic ? decade_scale(along) : linear_scale(along, Ends::at_values, Labels::typeset);
  const Scale up = chart.y.logarithmic
                       ? decade_scale(values)
                       : linear_scale(chart.y_range.value_or(values), Ends::at_ticks, Labels::typeset);
  const plot::Axis x{across, across.caption(chart.x.name, chart.x.unit)};
  const plot::Axis y{.scale = up, .caption = up.caption(chart.y.name, chart.y.unit), .curves = curves};

  return fmt::format(
      "<figure class='card chart'><figcaption><h3>{}</h3><div class='legend'>{}</div></figcaption>"
      "<div class='frame' style='margin-left:{}px'>{}<svg overflow='visible'>{}</svg></div>{}</figure>\n",
      escaped(chart.title), legend, plot::margin_for(y), draw_bands(chart.bands, across),
      plot::draw({x, y}, 1000, 1000), chart.y_range ? off_scale_note(values, up, chart.y.unit) : "");
}

}  // namespace forcelink::report
