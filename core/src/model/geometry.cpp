#include "model/geometry.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "model/box.hpp"

namespace forcelink {
namespace {

constexpr double bins_per_range = 8;
constexpr double most_bins_per_particle = 8;
constexpr double least_bin_budget = 4096;
constexpr double most_bins = 2e9;

/// Particles in a liquid move a share of their spacing between rebuilds, whatever the cutoff.
double default_skin(double cutoff, double spacing) {
  return std::clamp(0.35 * spacing, 0.02 * cutoff, 0.3 * cutoff);
}

template <class T> Matrix<T> scaled(const Matrix<double>& matrix, double by) {
  return matrix.with_columns_times<T>({by, by, by});
}

Grid make_grid(const Box& box, double range, std::size_t particle_count) {
  const double budget =
      std::clamp(most_bins_per_particle * static_cast<double>(particle_count), least_bin_budget, most_bins);
  Vector ranges = widths(box);
  for (double& width : ranges) width /= range;
  const auto bins = [&](std::size_t axis) {
    return std::max(1.0, std::floor(ranges[axis] * (axis == 0 ? bins_per_range : 1)));
  };
  std::array<int, 3> fold{};
  while (bins(0) * bins(1) * bins(2) > budget) {
    const auto longest = std::ranges::max_element(ranges) - ranges.begin();
    ranges[longest] /= 2;
    ++fold[longest];
  }
  const auto pencil = [&](std::size_t axis) {
    return is_tilted(box) || bins(axis) < 3 ? 0 : float(ranges[axis] / bins(axis));
  };
  return {.bins = Triple<double>{bins(0), bins(1), bins(2)}.as<std::uint32_t>(),
          .fold = {fold[0], fold[1], fold[2]},
          .anchor_to_range = scaled<float>(edges(box), 0x1p-32 / range),
          .range_along_x = float(0x1p32 / ranges[0]),
          .pencil_y = pencil(1),
          .pencil_z = pencil(2)};
}

/// Listed pairs stay within two ranges of each other, so a site may repeat after four.
int zoom_for(double width, double range) { return std::max(0, std::ilogb(width / (4 * range))); }

}  // namespace

Geometry::Geometry(const Box& of_box, std::size_t particle_count, const std::vector<double>& cutoffs,
                   std::optional<double> wanted_skin)
    : box(of_box), longest_move(least_width(box) / 2) {
  const double cutoff = std::ranges::max(cutoffs);
  has_pairs = cutoff > 0;
  if (!has_pairs) return;
  if (const double edge = total_edge_length(box) / 3; edge > max_cutoffs_per_edge * cutoff) {
    throw InputError(fmt::format("the box is {:.3g} times the longest cutoff; the limit is {:g}",
                                 edge / cutoff, max_cutoffs_per_edge));
  }

  // A pair is listed by its nearest image alone, and only within half the box is that sure to be found.
  const double spacing = std::cbrt(box.volume() / static_cast<double>(particle_count));
  const double skin =
      std::min(wanted_skin.value_or(default_skin(cutoff, spacing)), least_width(box) / 2 - cutoff);
  // The most by which a distance between anchors, found in single precision, can be wrong.
  const Vector width = widths(box);
  const double skew =
      edge_length(box, 0) / width[0] + edge_length(box, 1) / width[1] + edge_length(box, 2) / width[2] - 2;
  const double rounding = 0x1p-32 * total_edge_length(box) + 1e-6 * skew * (cutoff + skin);
  const auto range_for = [&](double reach) { return reach + skin + 2 * rounding; };
  const double range = range_for(cutoff);

  longest_move = cutoff;
  leeway = std::max(skin / 2 - rounding, 0.0);
  zoom = {zoom_for(width[0], range), zoom_for(width[1], range), zoom_for(width[2], range)};
  grid = make_grid(box, range, particle_count);
  if (std::ranges::min(cutoffs) == cutoff) return;
  for (const double reach : cutoffs)
    ranges_squared.push_back(reach > 0 ? float(std::pow(range_for(reach) / range, 2)) : 0);
}

template <class Real> Metric<Real> Geometry::metric() const {
  const auto last_bit = [](int places) {
    return sizeof(Real) == 8 ? 0x1p-64 : std::ldexp(1.0, -32 - places);
  };
  // With no leeway the scale is infinite, and every step calls for a new list.
  return {.place = {as_triple(box.origin), edges(box)},
          .site_to_space =
              edges(box).with_columns_times<Real>({last_bit(zoom.x), last_bit(zoom.y), last_bit(zoom.z)}),
          .space_to_fraction = scaled<Real>(inverse_edges(box), 0x1p64),
          .anchor_to_leeway = scaled<float>(edges(box), has_pairs ? 0x1p-32 / leeway : 0),
          .inverse_longest_move = Real(1 / longest_move)};
}

template Metric<float> Geometry::metric() const;
template Metric<double> Geometry::metric() const;

}  // namespace forcelink
