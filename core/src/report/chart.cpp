#include "report/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/appearance.hpp"

namespace forcelink::report {
namespace {

using plot::escaped;
using plot::Range;

/// An axis as it is drawn.
struct Scale {
  struct Tick {
    double value;
    std::string html;
  };
  Range range;
  std::vector<Tick> ticks;
  int exponent = 0;  ///< of the power of ten that the ticks leave out

  [[nodiscard]] double fraction(double value) const { return (value - range.low) / range.span(); }
  [[nodiscard]] double percent(double value) const { return 100 * fraction(value); }
};

std::string with_minus_sign(const std::string& number) {
  return number.starts_with('-') ? "−" + number.substr(1) : number;
}

std::string power_of_ten(int exponent) {
  return fmt::format("10<sup>{}</sup>", with_minus_sign(std::to_string(exponent)));
}

/// A `tight` scale ends with the values, and not at the next tick.
Scale linear_scale(const Range& values, bool tight) {
  const plot::Axis axis(values);
  Scale scale{{axis.tick(0), axis.tick(axis.steps)}};
  const double size = std::max(std::abs(scale.range.low), std::abs(scale.range.high));
  if (size >= 1e5 || size < 1e-2) scale.exponent = 3 * static_cast<int>(std::floor(std::log10(size) / 3));
  if (tight && values.span() > axis.step) scale.range = values;
  for (int i = 0; i <= axis.steps; ++i) {
    if (std::abs(scale.fraction(axis.tick(i)) - 0.5) > 0.51) continue;
    scale.ticks.push_back({axis.tick(i), with_minus_sign(axis.tick_text(i, std::pow(10.0, scale.exponent)))});
  }
  return scale;
}

Scale decade_scale(const Range& logarithms) {
  const auto low = static_cast<int>(std::floor(logarithms.low + 0.01));
  const int high = std::max(low + 1, static_cast<int>(std::ceil(logarithms.high - 0.01)));
  Scale scale{{1.0 * low, 1.0 * high}};
  for (int decade = low; decade <= high; decade += (high - low) / 8 + 1)
    scale.ticks.push_back({1.0 * decade, power_of_ten(decade)});
  return scale;
}

std::string caption(const Chart::Quantity& quantity, const Scale& scale) {
  std::string unit = escaped(quantity.unit);
  if (scale.exponent != 0) unit = power_of_ten(scale.exponent) + (unit.empty() ? "" : " " + unit);
  return escaped(quantity.name) + (unit.empty() ? "" : " (" + unit + ")");
}

std::string css(const Color& color) {
  return fmt::format("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]);
}

std::string draw_bands(const std::vector<Chart::Band>& bands, const Scale& across) {
  std::string html;
  for (const Chart::Band& band : bands) {
    html +=
        fmt::format("<div class='band' style='left:{:.2f}%;right:{:.2f}%'><span>{}</span></div>",
                    across.percent(band.x.low), 100 - across.percent(band.x.high), escaped(band.name, 80));
  }
  return html;
}

std::string draw_ticks(const Scale& across, const Scale& up) {
  std::string html;
  for (const auto& [value, text] : across.ticks)
    html +=
        fmt::format("<div class='x' style='left:{:.2f}%'><span>{}</span></div>", across.percent(value), text);
  for (const auto& [value, text] : up.ticks)
    html +=
        fmt::format("<div class='y' style='bottom:{:.2f}%'><span>{}</span></div>", up.percent(value), text);
  return html;
}

std::string draw_curves(std::vector<Chart::Curve> curves, const Scale& across, const Scale& up) {
  std::string svg = "<svg viewBox='0 0 1000 1000' preserveAspectRatio='none' aria-hidden='true'>";
  for (std::size_t k = 0; k < curves.size(); ++k) {
    std::vector<plot::Point>& points = curves[k].points;
    for (plot::Point& point : points) point = {across.fraction(point.x), up.fraction(point.y)};
    const std::string path = plot::path_through(points, 1000, 1000);
    // A last stroke of no length shows a curve of one point as a dot.
    if (!path.empty()) svg += fmt::format("<path stroke='{}' d='{}h0'/>", css(nth_color(k)), path);
  }
  return svg + "</svg>";
}

std::string off_scale_note(const Range& values, const Scale& up, const std::string& unit) {
  std::string note;
  const auto add = [&](const char* direction, double value) {
    note += fmt::format("{} {} to {} {}", note.empty() ? "" : " and", direction,
                        with_minus_sign(fmt::format("{:.4g}", value)), escaped(unit));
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
  std::vector<Chart::Curve> curves = chart.curves;
  std::vector<double> xs, ys;
  std::string legend;
  for (std::size_t k = 0; k < curves.size(); ++k) {
    if (!curves[k].name.empty()) legend += legend_entry(nth_color(k), curves[k].name);
    for (plot::Point& point : curves[k].points) {
      if (chart.x.logarithmic) point.x = std::log10(point.x);
      if (chart.y.logarithmic) point.y = std::log10(point.y);
      if (!std::isfinite(point.x) || !std::isfinite(point.y)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  if (xs.empty()) return {};

  const Range along = plot::whole_range(xs), values = plot::whole_range(ys);
  const Scale across = chart.x.logarithmic ? decade_scale(along) : linear_scale(along, true);
  const Scale up =
      chart.y.logarithmic ? decade_scale(values) : linear_scale(chart.y_range.value_or(values), false);
  std::size_t widest = 5;
  for (const Scale::Tick& tick : up.ticks)
    widest = std::max(widest, chart.y.logarithmic ? 0 : tick.html.size());

  return fmt::format(
      "<figure class='card chart'><figcaption><h3>{}</h3><div class='legend'>{}</div></figcaption>"
      "<div class='axes'><div class='y-name'>{}</div><div class='frame' style='margin-left:{}ch'>{}{}{}</div>"
      "<div class='x-name'>{}</div></div>{}</figure>\n",
      escaped(chart.title), legend, caption(chart.y, up), widest + 1, draw_bands(chart.bands, across),
      draw_ticks(across, up), draw_curves(std::move(curves), across, up), caption(chart.x, across),
      chart.y_range ? off_scale_note(values, up, chart.y.unit) : "");
}

}  // namespace forcelink::report
