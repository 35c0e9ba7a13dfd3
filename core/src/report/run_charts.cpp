#include "report/run_charts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

#include <fmt/format.h>

#include "report/appearance.hpp"
#include "report/unit_names.hpp"
#include "system/box.hpp"

namespace forcelink::report {
namespace {

using Row = History::Row;

struct Column {
  const char* name;
  std::function<double(const Row&)> value;
};

/// Overlaps at the start, or a failure at the end, can give any energy and pressure. So a few values are left
/// out if they dwarf those in the second half of each stage.
std::optional<plot::Range> range_without_spikes(const std::vector<double>& values,
                                                const std::vector<double>& late) {
  const plot::Range settled = plot::whole_range(late);
  const double limit = 10 * std::max(std::abs(settled.low), std::abs(settled.high));
  std::vector<double> kept;
  std::ranges::copy_if(values, std::back_inserter(kept),
                       [&](double value) { return std::abs(value) <= limit; });
  if (4 * kept.size() < 3 * values.size()) return std::nullopt;
  return plot::whole_range(kept);
}

void add_curves(Chart& chart, const std::vector<const Report::Stage*>& stages,
                const std::vector<Column>& columns) {
  std::vector<double> values, late;
  for (const Column& column : columns) {
    chart.curves.push_back({column.name});
    for (const Report::Stage* stage : stages) {
      const std::size_t start = values.size();
      for (const Row& row : stage->history.rows) {
        const double value = column.value(row);
        chart.curves.back().points.push_back({row.time, value});
        if (std::isfinite(value)) values.push_back(value);
      }
      const std::size_t count = values.size() - start;
      for (std::size_t i = count / 2; i < count - count / 20; ++i) late.push_back(values[start + i]);
    }
  }
  chart.y_range = range_without_spikes(values, late);
}

/// The energy may fall by any number of decades, and to any value.
Chart minimization_chart(const Report& report, std::size_t stage, const Column& energy, const char* unit) {
  const std::vector<Row>& rows = report.stages[stage].history.rows;
  const double least = energy.value(std::ranges::min(rows, {}, energy.value));
  Chart chart{
      "Minimisation, stage " + stage_label(report, stage), {"step"}, {"energy above the least", unit, true}};
  Chart::Curve& curve = chart.curves.emplace_back();
  curve.name = "potential, per particle";
  for (const Row& row : rows) {
    if (energy.value(row) > least)
      curve.points.push_back({static_cast<double>(row.step), energy.value(row) - least});
  }
  return chart;
}

}  // namespace

bool is_minimization(const Report::Stage& stage) {
  const std::vector<Row>& rows = stage.history.rows;
  return rows.size() > 1 && rows.back().time == rows.front().time && rows.back().step > rows.front().step;
}

bool is_macroscopic(const Report& report) {
  constexpr double hottest = 1e5;  // K; a grain of 10 µm passes it at about 2 mm/s
  const auto is_too_hot = [](const Row& row) { return row.temperature > hottest; };
  return report.system.units == Units::si && std::ranges::any_of(report.stages, [&](const auto& stage) {
           return std::ranges::any_of(stage.history.rows, is_too_hot);
         });
}

std::string stage_label(const Report& report, std::size_t stage) {
  const std::string& name = report.stages[stage].name;
  return fmt::format("{}{}{}", stage + 1, name.empty() ? "" : ". ", name);
}

std::vector<Chart> history_charts(const Report& report) {
  const System& system = report.system;
  const UnitNames units = names_of(system.units, system.box.dimensions);
  const double count = std::max(1.0, static_cast<double>(system.positions.size()));
  const Chart::Quantity energy{"energy per particle", units.energy};
  const Column potential{"potential", [&](const Row& row) { return row.potential_energy / count; }};
  const Column total{"total",
                     [&](const Row& row) { return (row.potential_energy + row.kinetic_energy) / count; }};

  std::vector<Chart> charts;
  std::vector<const Report::Stage*> dynamics;
  std::vector<Chart::Band> bands;
  std::vector<double> volumes;
  for (std::size_t k = 0; k < report.stages.size(); ++k) {
    const Report::Stage& stage = report.stages[k];
    const std::vector<Row>& rows = stage.history.rows;
    if (is_minimization(stage)) {
      charts.push_back(minimization_chart(report, k, potential, units.energy));
    } else if (!rows.empty()) {
      dynamics.push_back(&stage);
      if (report.stages.size() > 1)
        bands.push_back({stage_label(report, k), {rows.front().time, rows.back().time}});
      for (const Row& row : rows) volumes.push_back(row.volume);
    }
  }

  const auto add = [&](const char* title, const Chart::Quantity& quantity,
                       const std::vector<Column>& columns) {
    charts.push_back({title, {"time", units.time}, quantity, {}, bands});
    add_curves(charts.back(), dynamics, columns);
  };
  add("Energy", energy, {potential, total});
  if (is_macroscopic(report)) {
    add("Kinetic energy", energy, {{"", [&](const Row& row) { return row.kinetic_energy / count; }}});
  } else {
    add("Temperature", {"temperature", units.temperature}, {{"", &Row::temperature}});
  }
  add("Pressure", {"pressure", units.pressure}, {{"", &Row::pressure}});
  if (plot::whole_range(volumes).span() > 0) {
    const bool flat = system.box.dimensions == 2;
    add(flat ? "Area" : "Volume", {flat ? "area" : "volume", units.length + std::string(flat ? "²" : "³")},
        {{"", &Row::volume}});
  }
  return charts;
}

Chart rdf_chart(const std::vector<Report::Rdf>& rdfs, const System& system) {
  Chart chart{"Radial distribution", {"r", names_of(system.units, system.box.dimensions).length}, {"g(r)"}};
  for (const Report::Rdf& rdf : rdfs) {
    Chart::Curve& curve = chart.curves.emplace_back();
    curve.name = rdf.first + " – " + rdf.second;
    // Narrow bins are averaged in groups.
    const std::size_t group = rdf.bins.size() / 1001 + 1;
    for (std::size_t start = 0; start + group <= rdf.bins.size(); start += group) {
      plot::Point& mean = curve.points.emplace_back();
      for (std::size_t k = start; k < start + group; ++k) {
        mean.x += rdf.bins[k].r / static_cast<double>(group);
        mean.y += rdf.bins[k].g / static_cast<double>(group);
      }
    }
  }
  return chart;
}

Chart frame_rdf_chart(const System& system) {
  const std::vector<bool> all(system.positions.size(), true);
  RadialDistribution rdf(all, all,
                         std::min(4 * mean_spacing(system), least_width(with_depth(system.box)) / 2), 100);
  rdf.add(system);
  Chart chart = rdf_chart({{"all", "all", rdf.result()}}, system);
  chart.title += ", last frame only";
  return chart;
}

Chart msd_chart(const Report& report) {
  const UnitNames units = names_of(report.system.units, report.system.box.dimensions);
  Chart chart{"Mean squared displacement",
              {"time since the origin", units.time, true},
              {"⟨Δr²⟩", units.length + std::string("²"), true}};
  for (const Report::Msd& msd : report.msds) {
    Chart::Curve& curve = chart.curves.emplace_back();
    curve.name = msd.set;
    const std::size_t count = std::min(msd.times.size(), msd.values.size());
    // The points are spread evenly along the logarithmic axis, and counted from the end so that the last
    // point is among them.
    for (std::size_t n = count; n > 0; n -= n / 100 + 1)
      curve.points.push_back({msd.times[n - 1], msd.values[n - 1]});
  }
  return chart;
}

}  // namespace forcelink::report
