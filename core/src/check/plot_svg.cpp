// Draws the curves of a CheckReport, one panel for each interaction.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/check.hpp>

#include "check/plot_range.hpp"
#include "plot/line_chart.hpp"
#include "plot/markup.hpp"

namespace forcelink {
namespace {

constexpr int panel_width = 760, panel_height = 400;
constexpr int left = 100, top = 64, width = 560, height = 280;

struct Series {
  const char* name;
  double CurvePoint::*value;
  const char* color;
  const char* dashes;
};
constexpr Series energy_series{"energy", &CurvePoint::energy, "#0b62a4", "none"};
constexpr Series force_series{"force", &CurvePoint::force, "#c24e00", "5 5"};

std::vector<double> finite_values(const InteractionReport& report, double CurvePoint::*member) {
  std::vector<double> values;
  for (const CurvePoint& point : report.curve) {
    if (std::isfinite(point.*member)) values.push_back(point.*member);
  }
  return values;
}

plot::Axis axis_for(const InteractionReport& report, const Series& series) {
  const std::vector<double> values = finite_values(report, series.value);
  const plot::Scale scale =
      plot::linear_scale(report.axis == "r" ? check::pair_range(values) : plot::bulk_range(values),
                         plot::Ends::at_ticks, plot::Labels::plain);
  plot::Curve curve{{}, series.color, series.dashes};
  for (const CurvePoint& point : report.curve) curve.points.push_back({point.at, point.*series.value});
  return {.scale = scale, .color = series.color, .curves = {curve}};
}

std::string draw_key(const Series& series, int x) {
  return fmt::format(
      "<path d='M{0} -14h28' stroke='{1}' stroke-width='2' stroke-dasharray='{2}' stroke-linecap='round'/>"
      "<text x='{0}' dx='34' y='-10' fill='{1}'>{3}</text>\n",
      x, series.color, series.dashes, series.name);
}

std::string draw_panel(const InteractionReport& report) {
  const plot::Scale across = plot::linear_scale(plot::whole_range(finite_values(report, &CurvePoint::at)),
                                                plot::Ends::at_ticks, plot::Labels::plain);
  plot::LineChart chart{.x = {across, report.axis, "#222"}, .right = axis_for(report, force_series)};
  std::string legend = draw_key(force_series, width - 68);
  if (report.has_energy) {
    chart.left = axis_for(report, energy_series);
    legend += draw_key(energy_series, 0);
  }
  return fmt::format("<title>{}</title>\n<text y='-38' font-size='14' font-weight='bold'>{}</text>\n{}{}",
                     plot::escaped(report.description), plot::escaped(report.description, 72), legend,
                     plot::draw(chart, width, height));
}

}  // namespace

std::string plot_svg(const CheckReport& report) {
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n",
      panel_width, panel_height * std::max<std::size_t>(report.size(), 1));
  for (std::size_t i = 0; i < report.size(); ++i) {
    svg += fmt::format("<svg x='{}' y='{}' width='{}' height='{}' overflow='visible'>\n{}</svg>\n", left,
                       top + i * panel_height, width, height, draw_panel(report[i]));
  }
  return svg + "</svg>\n";
}

}  // namespace forcelink
