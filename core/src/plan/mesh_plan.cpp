#include "plan/mesh_plan.hpp"

#include <bit>
#include <numbers>

#include <fmt/format.h>

#include "plan/split_law.hpp"
#include "plugins/plugin_call.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

using std::numbers::pi;

constexpr double most_points = 0x1p30;
/// The shares of the accuracy that the cutoff, the mesh and the polynomial may take. Their squares add up to
/// less than 1, since one system's error scatters about the estimate.
constexpr double of_cutoff = 0.6, of_mesh = 0.6, of_polynomial = 0.2;
/// A finer one would be lost in the rounding of single precision.
constexpr double finest_in_mixed = 1e-6;

const Potential& potential_of(const Term& term) {
  return *term.potentials[term.potential_indices[term.some_cell]];
}

/// The least that is even and has no factor but 2, 3 and 5, which every library transforms fast.
double fast_size(double least) {
  for (auto size = static_cast<std::uint64_t>(std::clamp(std::ceil(least), 8.0, most_points));; ++size) {
    std::uint64_t rest = size;
    for (const std::uint64_t factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1 && size % 2 == 0) return double(size);
  }
}

/// The first whole number from `low` to `high` that is good, where all after it are.
int first_good(int low, int high, const auto& is_good) {
  while (low < high) {
    const int middle = low + (high - low) / 2;
    is_good(middle) ? high = middle : low = middle + 1;
  }
  return low;
}

/// A slab's mesh has room for the force between two sheets to be cut off, and for a wave along them to die
/// away.
double depth_for(const Box& box, int axis, double thickness, double cutoff, double accuracy) {
  const double longest = std::max(edge_length(box, (axis + 1) % 3), edge_length(box, (axis + 2) % 3));
  return thickness + std::max(thickness + 2 * cutoff, longest * std::log(30 / accuracy) / (2 * pi));
}

/// The order and the sizes that should take the least time. is_fine(spacing, order, skew) tests the error.
void choose_mesh(MeshShape& shape, const Box& cell, double particles, double alpha, const auto& is_fine) {
  constexpr double cost_of_a_point = 12;  // where a particle's use of a point costs 1
  double skew = 1;
  for (std::size_t k = 0; k < 3; ++k) skew = std::max(skew, edge_length(cell, k) / widths(cell)[k]);
  double least_cost = INFINITY, fewest_points = INFINITY;
  for (const int order : mesh_orders) {
    const auto spacing_at = [&](int rung) { return std::exp2(-rung / 32.0) / alpha; };
    const double spacing =
        spacing_at(first_good(0, 400, [&](int rung) { return is_fine(spacing_at(rung), order, skew); }));
    const auto along = [&](std::size_t k) { return fast_size(edge_length(cell, k) / spacing); };
    const Triple<double> size{along(0), along(1), along(2)};
    const double points = size.x * size.y * size.z,
                 cost = particles * order * order * order + cost_of_a_point * points;
    fewest_points = std::min(fewest_points, points);
    if (points > most_points || cost >= least_cost) continue;
    least_cost = cost;
    shape.size = size.as<std::uint32_t>();
    shape.order = order;
  }
  if (fewest_points > most_points)
    throw InputError(fmt::format(
        "its mesh would need {:.3g} points, and the limit is {:.3g}. A longer cutoff needs fewer{}",
        fewest_points, most_points,
        shape.open_axis >= 0 ? ", and a wall would keep the particles of a slab together" : ""));
}

/// The square of a spline's transform, over the square of its sum with all its aliases: Ballenegger, Cerda
/// and Holm, J. Chem. Theory Comput. 8, 936 (2012). The last wave has no direction, and is left out.
double axis_factor(std::uint32_t number, std::uint32_t size, int order) {
  if (number == 0 || 2 * number == size) return number == 0 ? 1 : 0;
  const double half_phase = pi * std::min(number, size - number) / size;
  double aliases = 0;
  for (int alias = -20; alias <= 20; ++alias)
    aliases += std::pow(half_phase / (half_phase + pi * alias), 2 * order);
  return 1 / (aliases * aliases * std::pow(std::sin(half_phase) / half_phase, 2 * order));
}

std::uint32_t piece_of(double squared) {
  return std::bit_cast<std::uint32_t>(float(squared)) >> (23 - piece_bits);
}
double start_of(std::uint32_t piece) { return std::bit_cast<float>(piece << (23 - piece_bits)); }

}  // namespace

MeshPlan::MeshPlan(const ForcePlan& plan, std::size_t of_term, const Geometry& geometry, double thickness)
    : term(of_term) {
  const Term& its = plan.terms[term];
  const LongRangeTerm& long_range = its.long_range.value();
  const SplitLaw law(potential_of(its));
  const Box& box = geometry.box;
  const double cutoff = its.cutoffs[its.some_cell], count = long_range.weights.count;
  const double accuracy =
      std::max(long_range.accuracy, its.precision == Precision::mixed ? finest_in_mixed : 0);
  const double unit = std::sqrt(long_range.weights.squares / count);
  const double allowed = accuracy * reference_force(its, box) / (unit * unit);
  if (!(std::abs(law.force(cutoff, 1 / cutoff) - law.force(cutoff, 2 / cutoff)) <=
        1e-5 * std::abs(law.force(cutoff / 2, 1 / cutoff))))
    throw InputError("its short_range() and its spectrum() do not add up to the same law for every alpha");

  Box cell = geometry.cell;
  double density =
      geometry.neighbors_within(cutoff) / ball_volume(cutoff, 3) * count / geometry.particle_count;
  shape.open_axis = slab_axis(plan, box);
  if (const int axis = shape.open_axis; axis >= 0) {
    if (!law.is_unscreened(1 / cutoff)) throw InputError("with an open axis, the law must be Coulomb's");
    if (std::abs(long_range.weights.total) > 0.01 * unit)
      throw InputError(
          fmt::format("a slab must be neutral, and its weights add up to {:.6g}", long_range.weights.total));
    const double area =
        norm(cross(as_triple(box.edges[(axis + 1) % 3]), as_triple(box.edges[(axis + 2) % 3])));
    density = std::max(density, count / (area * std::max(thickness / 2, cutoff / 4)));
    shape.open_scale = widths(cell)[axis] / depth_for(box, axis, thickness, cutoff, accuracy);
    cell.edges[axis] = as_vector(as_triple(cell.edges[axis]) * (1 / shape.open_scale));
  }
  cell.dimensions = 3;

  const auto alpha_at = [&](int rung) { return rung / (64 * cutoff); };
  const double alpha = alpha_at(first_good(64, 448, [&](int rung) {
    return std::sqrt(law.error_of_cutoff(cutoff, alpha_at(rung), density)) <= of_cutoff * allowed;
  }));
  choose_mesh(shape, cell, count, alpha, [&](double spacing, int order, double skew) {
    return std::sqrt(law.error_of_mesh(spacing, order, skew, alpha, density)) <= of_mesh * allowed;
  });

  const double neighbors = std::max(density * ball_volume(cutoff, 3), 1.0);
  smooth_part_ =
      law.polynomial(cutoff, alpha, of_polynomial * allowed / (cutoff * std::sqrt(0.3 * neighbors)));
  const double folded = long_range.has_one_factor() ? long_range.factors[0] * long_range.factors[0] : 1;
  for (double& number : smooth_part_.force_over_r) number *= folded;
  for (double& number : smooth_part_.energy) number *= folded;

  const Matrix<double> n = inverse_edges(cell);
  shape.gradients = {n.xx, n.yy, n.zz, n.yx, n.zx, n.zy, n.xy, n.xz, n.yz};
  shape.inverse_alpha = 1 / alpha;
  shape.self_potential = unit * unit * law.smooth(0, alpha).energy;
  shape.total_weight = long_range.weights.total / unit;
  shape.uniform_potential = unit * long_range.weights.total * law.uniform_part(alpha) / cell.volume();
  total_size = long_range.weights.total_size / unit;
  has_attribute_ = !long_range.attribute.empty();
  attribute_ = long_range.wire;
  force_column_ = plan.columns.layout.mesh_force(long_range.mesh);
  energy_column_ = plan.columns.layout.mesh_energy(long_range.mesh);
  fill_tables(its, cell, unit);
}

void MeshPlan::fill_tables(const Term& its, const Box& cell, double unit) {
  const SplitLaw law(potential_of(its));
  const double alpha = 1 / shape.inverse_alpha;
  const double slowest = 2 * pi / (alpha * total_edge_length(cell));
  shape.first_piece = piece_of(slowest * slowest);
  shape.pieces = piece_of(SplitLaw::last_wave * SplitLaw::last_wave) - shape.first_piece;
  const double scale = unit * unit / cell.volume();
  for (std::uint32_t piece = shape.first_piece; piece < shape.first_piece + shape.pieces; ++piece) {
    const auto at = [&](int third) {
      return scale *
             law.spectrum(alpha * std::sqrt(std::lerp(start_of(piece), start_of(piece + 1), third / 3.0)),
                          alpha);
    };
    const double first = at(0), b = at(1) - first, c = at(2) - first, d = at(3) - first;
    tables_.insert(tables_.end(),
                   {first, 9 * b - 4.5 * c + d, -22.5 * b + 18 * c - 4.5 * d, 13.5 * (b - c) + 4.5 * d});
  }
  if (!std::ranges::all_of(tables_, [](double number) { return std::isfinite(number); }))
    throw InputError("its spectrum() is not finite");
  for (const std::uint32_t size : {shape.size.x, shape.size.y, shape.size.z}) {
    for (std::uint32_t number = 0; number < size; ++number)
      tables_.push_back(axis_factor(number, size, shape.order));
  }
  for (const double factor : its.long_range.value().factors) tables_.push_back(factor / unit);
}

template <class Real> SmoothPart<Real> MeshPlan::smooth_part() const {
  SmoothPart<Real> part{.scale = Real(smooth_part_.scale), .terms = smooth_part_.terms};
  const auto narrow = [](double number) { return Real(number); };
  std::ranges::transform(smooth_part_.force_over_r, part.force_over_r, narrow);
  std::ranges::transform(smooth_part_.energy, part.energy, narrow);
  return part;
}

template <class Real> Mesh<Real> MeshPlan::view(const Real* tables) const {
  const Real* const factors = tables + std::size_t{4} * shape.pieces;
  return {shape,          reinterpret_cast<const Cubic<Real>*>(tables),
          factors,        factors + shape.size.x + shape.size.y + shape.size.z,
          has_attribute_, attribute_,
          force_column_,  energy_column_};
}

template SmoothPart<float> MeshPlan::smooth_part() const;
template SmoothPart<double> MeshPlan::smooth_part() const;
template Mesh<float> MeshPlan::view(const float*) const;
template Mesh<double> MeshPlan::view(const double*) const;

double reference_force(const Term& term, const Box& box) {
  const LongRangeTerm::Weights& weights = term.long_range.value().weights;
  const double spacing = std::pow(box.volume() / weights.count, 1.0 / box.dimensions);
  return weights.squares / weights.count * std::abs(SplitLaw(potential_of(term)).force(spacing, 1 / spacing));
}

int slab_axis(const ForcePlan& plan, const Box& box) {
  const auto open = std::ranges::find(box.periodic, false) - box.periodic.begin();
  return plan.mesh_count > 0 && open < 3 ? int(open) : -1;
}

Meshes plan_meshes(const ForcePlan& plan, const Geometry& geometry, double thickness) {
  Meshes meshes;
  for (std::size_t k = 0; k < plan.terms.size(); ++k) {
    const Term& term = plan.terms[k];
    if (!term.long_range) continue;
    try {
      const std::string label = "the force " + term.force->title();
      const PluginCall call(label);
      meshes.emplace_back(plan, k, geometry, thickness);
    } catch (const InputError& error) {
      throw InputError(fmt::format("interactions[{}] ({}): long_range: {}", term.first_interaction(),
                                   term.force->title(), error.what()));
    }
  }
  return meshes;
}

}  // namespace forcelink
