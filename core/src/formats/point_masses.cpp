// The shares m >= 0 with the least sum of squares for which A m = b are max(0, A^T y), where y minimises
// |max(0, A^T y)|^2 / 2 - b . y. That is convex and piecewise quadratic, so Newton's method finds y.
#include "formats/point_masses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace forcelink {
namespace {

using Moments = PointMassProblem::Moments;
constexpr std::size_t moment_count = std::tuple_size_v<Moments>;

/// Times |y|^2 / 2, this is added to the function. It keeps y finite when the points lie in a plane or on a
/// line, or there is no solution.
constexpr double ridge = 1e-9;

double inner(const auto& a, const auto& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// By elimination, for a positive definite matrix.
Moments solve_linear(std::array<Moments, moment_count> matrix, Moments right) {
  for (std::size_t k = 0; k < moment_count; ++k) {
    for (std::size_t row = 0; row < moment_count; ++row) {
      if (row == k) continue;
      const double factor = matrix[row][k] / matrix[k][k];
      for (std::size_t column = k; column < moment_count; ++column)
        matrix[row][column] -= factor * matrix[k][column];
      right[row] -= factor * right[k];
    }
  }
  for (std::size_t k = 0; k < moment_count; ++k) right[k] /= matrix[k][k];
  return right;
}

}  // namespace

PointMassProblem::PointMassProblem(const std::vector<Triple<double>>& offsets, const Triple<double>& moments,
                                   int dimensions, double rounding) {
  double radius = rounding;
  for (const Triple<double>& offset : offsets) radius = std::max(radius, norm(offset));
  for (const Triple<double>& offset : offsets) {
    const auto [x, y, z] = offset * (1 / radius);
    points_.push_back(dimensions == 2 ? Moments{1, x, y, x * x + y * y}
                                      : Moments{1, x, y, z, y * y + z * z, x * x + z * z, x * x + y * y,
                                                x * y, x * z, y * z});
  }
  const auto [x, y, z] = moments * (1 / (radius * radius));
  wanted_ = dimensions == 2 ? Moments{1, 0, 0, z} : Moments{1, 0, 0, 0, x, y, z};
  tolerance_ = std::min(1e-5 + 2 * rounding / radius, 1e-3) * std::min(1.0, 10 * std::max({x, y, z}));
}

std::vector<double> PointMassProblem::shares_at(const Moments& multipliers) const {
  std::vector<double> shares;
  shares.reserve(points_.size());
  for (const Moments& point : points_) shares.push_back(std::max(0.0, inner(point, multipliers)));
  return shares;
}

Moments PointMassProblem::shortfall(const std::vector<double>& shares) const {
  Moments lacking = wanted_;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    for (std::size_t k = 0; k < moment_count; ++k) lacking[k] -= shares[i] * points_[i][k];
  }
  return lacking;
}

double PointMassProblem::dual_value(const Moments& multipliers) const {
  const std::vector<double> shares = shares_at(multipliers);
  return (inner(shares, shares) + ridge * inner(multipliers, multipliers)) / 2 - inner(wanted_, multipliers);
}

std::vector<double> PointMassProblem::solution() const {
  Moments multipliers{1 / double(points_.size())};
  for (int iteration = 0; iteration < 200; ++iteration) {
    const std::vector<double> shares = shares_at(multipliers);
    Moments downhill = shortfall(shares);
    std::array<Moments, moment_count> curvature{};
    for (std::size_t k = 0; k < moment_count; ++k) {
      downhill[k] -= ridge * multipliers[k];
      curvature[k][k] = ridge;
      for (std::size_t i = 0; i < points_.size(); ++i) {
        for (std::size_t j = 0; j < moment_count && shares[i] > 0; ++j)
          curvature[k][j] += points_[i][k] * points_[i][j];
      }
    }
    if (inner(downhill, downhill) < 1e-22) break;
    const Moments step = solve_linear(curvature, downhill);
    const double before = dual_value(multipliers);
    Moments next = multipliers;
    for (int halvings = 0; halvings < 60; ++halvings) {
      for (std::size_t k = 0; k < moment_count; ++k)
        next[k] = multipliers[k] + std::ldexp(step[k], -halvings);
      if (dual_value(next) < before) break;
    }
    if (next == multipliers) break;
    multipliers = next;
  }
  std::vector<double> shares = shares_at(multipliers);
  const double total = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

bool PointMassProblem::is_solved_by(const std::vector<double>& shares) const {
  return shares.size() == points_.size() &&
         std::ranges::all_of(shortfall(shares), [&](double lack) { return std::abs(lack) <= tolerance_; });
}

}  // namespace forcelink
