#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "report/picture.hpp"
#include "report/run_charts.hpp"
#include "report/style.hpp"
#include "report/table_charts.hpp"
#include "report/unit_names.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

using namespace report;
using plot::escaped;

std::string grouped(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string rounded(double value) {
  if (std::abs(value) >= 1e4 && value > 0 && value < 1e9) return grouped(std::llround(value));
  return fmt::format("{}{:.4g}", value < 0 ? "−" : "", std::abs(value));
}

std::string element(const char* tag, const std::string& attributes, const std::string& html) {
  return html.empty()
             ? ""
             : fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes.empty() ? "" : " " + attributes, html);
}

std::string card(const char* title, const std::string& html) {
  return html.empty() ? "" : element("section", "class='card'", element("h3", "", title) + html);
}

std::string table_row(const char* tag, const std::vector<std::string>& texts) {
  std::string html;
  for (const std::string& text : texts) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
  return element("tr", "", html);
}

std::string table(const char* attributes, const std::vector<std::string>& headings, const std::string& rows) {
  if (rows.empty()) return {};
  return element("div", "class='table'", element("table", attributes, table_row("th", headings) + rows));
}

/// The last frame of a run that failed may not be drawable.
bool is_drawable(const System& system) {
  const auto in_reach = [](const Vector& x) {
    return std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]) < 1e100;
  };
  return !system.positions.empty() && system.types.size() == system.positions.size() &&
         std::isnormal(system.box.volume()) && std::ranges::all_of(system.positions, in_reach);
}

std::string picture_legend(const System& system, const Appearance& appearance) {
  if (!appearance.molecule_colors.empty())
    return escaped(fmt::format("type {}, coloured by molecule", system.type_names[system.types[0]]), 120);
  constexpr std::size_t most_entries = 12;
  std::string html;
  std::size_t entries = 0;
  for (std::size_t k = 0; k < appearance.types.size(); ++k) {
    const Appearance::Type& type = appearance.types[k];
    if (type.count == 0 || ++entries > most_entries) continue;
    html += legend_entry(type.color, fmt::format("{} ({}{})", system.type_names[k], grouped(type.count),
                                                 type.solvent ? ", thinned to dots" : ""));
  }
  return entries > most_entries ? html + fmt::format("<span>and {} more</span>", entries - most_entries)
                                : html;
}

std::string picture_card(const System& system) {
  const Appearance appearance(system);
  const Bitmap bitmap = draw_picture(system, appearance);
  return fmt::format(
      "<figure class='card'><figcaption><h3>Last frame</h3><div class='legend'>{}</div></figcaption>\n"
      "<img alt='The particles in their box' width='{}' height='{}' src='{}'></figure>\n",
      picture_legend(system, appearance), bitmap.width, bitmap.height, png_data_url(bitmap));
}

std::string describe_box(const Box& box, const UnitNames& units) {
  std::string lengths, open;
  for (int k = 0; k < box.dimensions; ++k) {
    lengths += (k > 0 ? " × " : "") + rounded(edge_length(box, k));
    if (!box.periodic[k]) open += fmt::format("{}{}", open.empty() ? ", open along " : ", ", "xyz"[k]);
  }
  return fmt::format("{} {}{}{}", lengths, units.length, is_tilted(box) ? ", tilted" : "", open);
}

std::string summary_card(const Report& report, const UnitNames& units) {
  std::string html;
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) html += element("dt", "", name) + element("dd", "", escaped(text));
  };
  const System& system = report.system;
  const auto particles = static_cast<double>(system.positions.size());
  if (particles > 0) {
    add("Particles", grouped(system.positions.size()));
    if (!system.bonds.members.empty()) add("Bonds", grouped(system.bonds.members.size()));
    add("Box", describe_box(system.box, units));
    add("Density", fmt::format("{} per {}{}", rounded(particles / system.box.volume()), units.length,
                               system.box.dimensions == 2 ? "²" : "³"));
  }
  add("Units", units.system);
  add("Steps", grouped(report.steps));
  if (!report.stages.empty() && !report.stages.back().history.rows.empty())
    add("Time", rounded(report.stages.back().history.rows.back().time) + " " + units.time);
  if (report.seconds > 0 && report.timed_steps > 0) {
    const double rate = static_cast<double>(report.timed_steps) / report.seconds;
    add("Wall time",
        rounded(report.seconds) + " s" +
            (report.timed_steps < report.steps ? " for the last " + grouped(report.timed_steps) + " steps"
                                               : ""));
    add("Speed", rounded(rate) + " steps/s");
    add("Throughput", rounded(rate * particles / 1e6) + " million particle-steps/s");
  }
  add("Device", report.device);
  add("Precision", report.precision);
  add("Version", "forcelink " FORCELINK_VERSION);
  return card("Summary", element("dl", "", html));
}

std::string stages_card(const Report& report, const UnitNames& units) {
  const double particles = std::max(1.0, static_cast<double>(report.system.positions.size()));
  const bool macroscopic = is_macroscopic(report);
  std::string html;
  for (std::size_t k = 0; k < report.stages.size(); ++k) {
    const Report::Stage& stage = report.stages[k];
    const std::span rows(stage.history.rows);
    if (rows.empty()) continue;
    const auto mean = [&](double History::Row::*value) {
      const auto late = rows.subspan(is_minimization(stage) ? rows.size() - 1 : rows.size() / 2);
      double sum = 0;
      for (const History::Row& row : late) sum += row.*value;
      return sum / static_cast<double>(late.size());
    };
    html += table_row(
        "td",
        {stage_label(report, k), stage.integrator, grouped(rows.back().step - rows.front().step),
         rounded(macroscopic ? mean(&History::Row::kinetic_energy) / particles
                             : mean(&History::Row::temperature)),
         rounded(mean(&History::Row::potential_energy) / particles), rounded(mean(&History::Row::pressure))});
  }
  if (html.empty()) return {};
  return card("Stages", table("class='figures'",
                              {"Stage", "Integrator", "Steps",
                               macroscopic ? fmt::format("Kinetic energy per particle ({})", units.energy)
                                           : fmt::format("Temperature ({})", units.temperature),
                               fmt::format("Potential energy per particle ({})", units.energy),
                               fmt::format("Pressure ({})", units.pressure)},
                              html) +
                            "<p class='note'>Means of the plotted points in each stage's second half; for a "
                            "minimisation, its last values.</p>");
}

/// Those that are one number each.
std::string averages(const Report& report) {
  std::string rows;
  for (const Report::Table& each : report.tables) {
    for (std::size_t k = 0; each.axes == 0 && !each.rows.empty() && k < each.columns.size(); k += 2)
      rows += table_row("td", {each.title, each.columns[k], fmt::format("{:.6g}", each.rows[0][k]),
                               fmt::format("{:.2g}", each.rows[0][k + 1])});
  }
  return card("Averages", table("", {"File", "Of", "Mean", "Error"}, rows));
}

std::string charts(const Report& report, bool drawable) {
  std::vector<Chart> all = history_charts(report);
  if (!report.rdfs.empty()) {
    all.push_back(rdf_chart(report.rdfs, report.system));
  } else if (drawable && report.system.positions.size() > 1) {
    all.push_back(frame_rdf_chart(report.system));
  }
  all.push_back(msd_chart(report));
  for (const Report::Table& each : report.tables)
    std::ranges::move(table_charts(each), std::back_inserter(all));
  std::string html;
  for (const Chart& chart : all) html += draw_chart(chart);
  html += averages(report);
  return element("div", "class='grid'", html);
}

std::string forces_card(const std::vector<Report::Force>& forces) {
  const bool has_stages = std::ranges::any_of(forces, [](const auto& force) { return !force.stage.empty(); });
  const auto cells = [&](std::vector<std::string> texts) {
    if (!has_stages) texts.erase(texts.begin() + 1);
    return texts;
  };
  std::string rows;
  for (const Report::Force& force : forces)
    rows += table_row("td", cells({force.name, force.stage, force.description, force.origin}));
  return card("Forces", table("", cells({"Name", "Stage", "Interaction", "From"}), rows));
}

std::string inputs(const Report& report) {
  std::string overrides;
  for (const std::string& text : report.overrides) overrides += escaped(text) + "\n";
  return forces_card(report.forces) + card("Overrides", element("pre", "", overrides)) +
         card("Config", element("pre", "", escaped(report.config)));
}

std::string section(const char* title, const std::string& html) {
  return html.empty() ? "" : element("h2", "", title) + html;
}

}  // namespace

std::string picture_url(const System& system) {
  return is_drawable(system) ? png_data_url(draw_picture(system, Appearance(system))) : "";
}

std::string render_report(const Report& report) {
  const UnitNames units = names_of(report.system.units, report.system.box.dimensions);
  const bool drawable = is_drawable(report.system);
  const std::string title = report.title.empty() ? "Simulation" : escaped(report.title, 300);
  std::string body = element("header", "", "<p>forcelink report</p>" + element("h1", "", title));
  if (!report.outcome.empty())
    body += element("p", "class='card outcome'", "<b>The run ended early.</b> " + escaped(report.outcome));
  body += element("div", "class='grid'",
                  (drawable ? picture_card(report.system) : "") + summary_card(report, units));
  body += section("Results", charts(report, drawable) + stages_card(report, units));
  body += section("What was run", inputs(report));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{} · forcelink</title>
<style>{}</style>
</head>
<body><main>
{}</main></body>
</html>
)",
                     title, style_sheet, body);
}

}  // namespace forcelink
