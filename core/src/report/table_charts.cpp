#include "report/table_charts.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

namespace forcelink::report {
namespace {

constexpr std::size_t most_curves = 8, most_points = 1000;

Chart::Curve curve_of(std::string name, std::span<const std::vector<double>> rows, std::size_t x,
                      std::size_t y) {
  Chart::Curve curve{std::move(name)};
  for (std::size_t k = 0; k < rows.size(); k += rows.size() / (most_points + 1) + 1) {
    if (std::isfinite(rows[k][y])) curve.points.push_back({rows[k][x], rows[k][y]});
  }
  return curve;
}

std::vector<Chart> lag_charts(const Report::Table& table) {
  const std::size_t end = table.columns.size() - (table.has_integral ? 1 : 0);
  const auto rows = std::span(table.rows).subspan(table.rows[0][0] == 0 ? 1 : 0);  // for a logarithmic axis
  std::vector<Chart> charts = {{table.title,
                                {"lag", "", true},
                                {table.has_integral ? "correlation" : "⟨Δr²⟩", "", !table.has_integral}}};
  for (std::size_t column = 1; column < std::min(end, most_curves + 1); ++column)
    charts[0].curves.push_back(curve_of(table.columns[column], rows, 0, column));
  if (table.has_integral)
    charts.push_back(
        {table.title + ": integral", {"lag", "", true}, {"integral"}, {curve_of("", rows, 0, end)}});
  return charts;
}

}  // namespace

std::vector<Chart> table_charts(const Report::Table& table) {
  if (table.axes == 0 || table.rows.empty()) return {};
  if (table.is_over_lags) return lag_charts(table);

  const std::size_t x = table.axes - 1;
  const auto is_on_first_curve = [&](const std::vector<double>& row) {
    return std::ranges::equal(std::span(row).first(x), std::span(table.rows[0]).first(x));
  };
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(table.rows, is_on_first_curve) - table.rows.begin());
  const std::size_t curves = table.rows.size() / length;
  std::vector<Chart> charts;
  for (std::size_t column = table.axes; column < table.columns.size(); column += 2) {
    Chart& chart = charts.emplace_back(
        Chart{table.title + ": " + table.columns[column], {table.columns[x]}, {table.columns[column]}});
    for (std::size_t k = 0; k < curves; k += (curves - 1) / most_curves + 1) {
      const auto rows = std::span(table.rows).subspan(k * length, length);
      std::string name;
      for (std::size_t axis = 0; axis < x; ++axis)
        name += fmt::format("{}{} = {:.4g}", axis > 0 ? ", " : "", table.columns[axis], rows[0][axis]);
      chart.curves.push_back(curve_of(name, rows, x, column));
    }
  }
  return charts;
}

}  // namespace forcelink::report
