// Draws the curves of a CheckReport.
#include <algorithm>
#include <cmath>
#include <string_view>

#include <fmt/format.h>
#include <forcelink/check.hpp>

#include "check/plot_range.hpp"

namespace forcelink {
namespace {

using check::Axis;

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

/// The length of the UTF-8 character that `text` starts with, or 0 if it is not one that XML can show.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  unsigned code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  const bool reserved =
      (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return overlong || reserved ? 0 : length;
}

std::string escaped(std::string_view text, std::size_t most_characters = std::string::npos) {
  std::string result;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == most_characters) return result + "...";
    const std::size_t length = character_length(text);
    if (length == 0) {
      result += text[0] == '\n' || text[0] == '\t' ? " " : "&#xfffd;";
    } else if (text[0] == '&' || text[0] == '<' || text[0] == '>') {
      result += text[0] == '&' ? "&amp;" : text[0] == '<' ? "&lt;" : "&gt;";
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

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

std::string tick_text(const Axis& axis, int index) {
  const int digits = 1 + static_cast<int>(std::log10(std::abs(axis.first) + axis.steps) + 1);
  return fmt::format("{:.{}g}", axis.tick(index), std::max(digits, 5));
}

std::string draw_series(const InteractionReport& report, const Series& series, const Axis& across) {
  const std::vector<double> values = finite_values(report, series.value);
  const Axis up(report.axis == "r" ? check::pair_range(values) : check::field_range(values));
  const int edge = series.on_left ? 0 : width, outward = series.on_left ? -1 : 1;

  std::string svg;
  for (int i = 0; i <= up.steps; ++i) {
    const double y = height * (1 - static_cast<double>(i) / up.steps);
    svg += stroke(fmt::format("M{} {:.1f}h{}", edge, y, 5 * outward), series.color);
    svg += label(edge + 8 * outward, y + 4, series.on_left ? "end" : "start", series.color, tick_text(up, i));
    if (up.tick(i) == 0) svg += stroke(fmt::format("M0 {:.1f}h{}", y, width), series.color, 0.5, "1 3");
  }

  // The legend's entry sits over the series' own axis.
  const int key = series.on_left ? 0 : width - 68;
  svg += stroke(fmt::format("M{} -14h27", key), series.color, 2, series.dashes);
  svg += label(key + 33, -10, "start", series.color, series.name);

  std::string path;
  bool joined = false;
  for (const CurvePoint& point : report.curve) {
    const double value = point.*series.value;
    const bool finite = std::isfinite(point.at) && std::isfinite(value);
    if (finite) {
      // Viewers draw nothing when a coordinate is huge.
      const double y = height * (1 - std::clamp(up.fraction(value), -2.0, 3.0));
      path += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', width * across.fraction(point.at), y);
    }
    joined = finite;
  }
  if (path.empty()) return svg;
  return svg + "<g clip-path='url(#frame)'>" + stroke(path, series.color, 2, series.dashes) + "</g>\n";
}

std::string draw_panel(const InteractionReport& report) {
  std::string svg =
      fmt::format("<title>{}</title>\n<text y='-38' font-size='14' font-weight='bold'>{}</text>\n",
                  escaped(report.description), escaped(report.description, 72));
  const Axis across(check::whole_range(finite_values(report, &CurvePoint::at)));
  for (int i = 0; i <= across.steps; ++i) {
    const double x = width * static_cast<double>(i) / across.steps;
    svg += stroke(fmt::format("M{:.1f} 0v{}", x, height + 5), "#ddd");
    svg += label(x, height + 19, "middle", "#222", tick_text(across, i));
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
