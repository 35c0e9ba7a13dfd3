// Draws the curves of a CheckReport.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/check.hpp>

#include "check/plot_range.hpp"
#include "plot/markup.hpp"

namespace forcelink {
namespace {

using plot::Axis;
using plot::escaped;

constexpr int panel_width = 760, panel_height = 400;
constexpr int left = 100, top = 64, width = 560, height = 280;

struct Series {
  const char* name;
  double CurvePoint::*value;
  const char* color;
  const char* dashes;
  bool on_left;
};
constexpr Series energy_series{"energy", &CurvePoint::energy, "#0b62a4", "none", true};
constexpr Series force_series{"force", &CurvePoint::force, "#c24e00", "7 3", false};

std::vector<double> finite_values(const InteractionReport& report, double CurvePoint::*member) {
  std::vector<double> values;
  for (const CurvePoint& point : report.curve) {
    if (std::isfinite(point.*member)) values.push_back(point.*member);
  }
  return values;
}

std::string label(double x, double y, const char* anchor, const char* color, const std::string& text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='{}'>{}</text>\n", x, y, anchor,
                     color, text);
}

std::string stroke(const std::string& path, const char* color, double thickness = 1,
                   const char* dashes = "none") {
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='{}' stroke-dasharray='{}'/>\n", path,
                     color, thickness, dashes);
}

std::string draw_series(const InteractionReport& report, const Series& series, const Axis& across) {
  const std::vector<double> values = finite_values(report, series.value);
  const Axis up(report.axis == "r" ? check::pair_range(values) : plot::bulk_range(values));
  const int edge = series.on_left ? 0 : width, outward = series.on_left ? -1 : 1;

  std::string svg;
  for (int i = 0; i <= up.steps; ++i) {
    const double y = height * (1 - static_cast<double>(i) / up.steps);
    svg += stroke(fmt::format("M{} {:.1f}h{}", edge, y, 5 * outward), series.color);
    svg += label(edge + 8 * outward, y + 4, series.on_left ? "end" : "start", series.color, up.tick_text(i));
    if (up.tick(i) == 0) svg += stroke(fmt::format("M0 {:.1f}h{}", y, width), series.color, 0.5, "1 3");
  }

  // The legend's entry sits over the series' own axis.
  const int key = series.on_left ? 0 : width - 68;
  svg += stroke(fmt::format("M{} -14h27", key), series.color, 2, series.dashes);
  svg += label(key + 33, -10, "start", series.color, series.name);

  std::vector<plot::Point> points;
  points.reserve(report.curve.size());
  for (const CurvePoint& point : report.curve)
    points.push_back({across.fraction(point.at), up.fraction(point.*series.value)});
  const std::string path = plot::path_through(points, width, height);
  if (path.empty()) return svg;
  return svg + "<g clip-path='url(#frame)'>" + stroke(path, series.color, 2, series.dashes) + "</g>\n";
}

std::string draw_panel(const InteractionReport& report) {
  std::string svg =
      fmt::format("<title>{}</title>\n<text y='-38' font-size='14' font-weight='bold'>{}</text>\n",
                  escaped(report.description), escaped(report.description, 72));
  const Axis across(plot::whole_range(finite_values(report, &CurvePoint::at)));
  for (int i = 0; i <= across.steps; ++i) {
    const double x = width * static_cast<double>(i) / across.steps;
    svg += stroke(fmt::format("M{:.1f} 0v{}", x, height + 5), "#ddd");
    svg += label(x, height + 19, "middle", "#222", across.tick_text(i));
  }
  svg += label(width / 2.0, height + 38, "middle", "#222", escaped(report.axis));
  svg += stroke(fmt::format("M0 0H{}V{}H0Z", width, height), "#888");
  if (report.has_energy) svg += draw_series(report, energy_series, across);
  return svg + draw_series(report, force_series, across);
}

}  // namespace

std::string plot_svg(const CheckReport& report) {
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n"
      "<clipPath id='frame'><rect y='-1' width='{2}' height='{3}'/></clipPath>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n",
      panel_width, panel_height * std::max<std::size_t>(report.size(), 1), width, height + 2);
  for (std::size_t i = 0; i < report.size(); ++i) {
    svg += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", left, top + i * panel_height,
                       draw_panel(report[i]));
  }
  return svg + "</svg>\n";
}

}  // namespace forcelink
