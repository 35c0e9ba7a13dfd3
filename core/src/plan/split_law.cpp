#include "plan/split_law.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "plan/quadrature.hpp"

namespace forcelink {
namespace {

using std::numbers::pi;

/// From 0 to `end`, in halves. The panels shrink towards 0, where weak screening gives the spectrum a narrow
/// feature.
std::vector<Node> fine_nodes(double end) {
  std::vector<double> edges = {0};
  for (int power = -24; power < 0; ++power) edges.push_back(std::ldexp(1, power));
  while (edges.back() < end) edges.push_back(edges.back() + 0.5);
  return quadrature(edges);
}

double whole_power(double base, int exponent) {
  double power = 1;
  while (exponent-- > 0) power *= base;
  return power;
}

}  // namespace

PotentialValue<double> SplitLaw::smooth(double r, double alpha) const {
  static const std::vector<Node> nodes = fine_nodes(last_wave);
  PotentialValue<double> sum{};
  for (const auto& [at, weight] : nodes) {
    const double k = at * alpha, x = k * r, xx = x * x;
    const double shell = weight * alpha * k * k * spectrum(k, alpha) / (2 * pi * pi);
    const double sinc = x > 0 ? std::sin(x) / x : 1;
    const double descent =
        x > 0.1 ? (sinc - std::cos(x)) / xx : (1 - xx / 10 * (1 - xx / 28 * (1 - xx / 54))) / 3;
    sum = {sum.energy + shell * sinc, sum.force + shell * k * k * descent};
  }
  return sum;
}

double SplitLaw::short_force(double r, double alpha) const {
  const double step = 1e-5 * r;
  return (short_range(r - step, alpha) - short_range(r + step, alpha)) / (2 * step);
}

double SplitLaw::force(double r, double alpha) const {
  return short_force(r, alpha) + smooth(r, alpha).force * r;
}

double SplitLaw::uniform_part(double alpha) const {
  if (const double at_zero = spectrum(0, alpha); std::isfinite(at_zero)) return at_zero;
  static const std::vector<Node> nodes = fine_nodes(8);
  return -4 * pi * integral(nodes, [&](double x) { return x * x * short_range(x / alpha, alpha); }) /
         whole_power(alpha, 3);
}

bool SplitLaw::is_unscreened(double alpha) const {
  return std::abs(spectrum(1e-9 * alpha, alpha) / spectrum(2e-9 * alpha, alpha) - 4) < 1e-6;
}

SmoothPart<double> SplitLaw::polynomial(double cutoff, double alpha, double tolerance) const {
  constexpr int count = max_smooth_terms;
  std::array<double, count> series{};  // of Chebyshev's polynomials
  for (int node = 0; node < count; ++node) {
    const double angle = pi * (node + 0.5) / count;
    const double value = smooth(cutoff * std::cos(angle / 2), alpha).force;
    for (int n = 0; n < count; ++n) series.at(n) += value * std::cos(n * angle) * (n == 0 ? 1 : 2) / count;
  }
  SmoothPart<double> part{.scale = 2 / (cutoff * cutoff), .terms = count};
  for (double dropped = 0; part.terms > 2; --part.terms) {
    dropped += std::abs(series.at(part.terms - 1));
    if (dropped > tolerance) break;
  }

  // The powers of T(n) and of T(n - 1), starting from T(-1) = T(1).
  std::array<double, count + 1> present{1}, earlier{0, 1};
  for (int n = 0; n < part.terms; ++n) {
    for (int k = 0; k <= n; ++k) part.force_over_r[k] += series.at(n) * present.at(k);
    for (int k = 0; k <= count; ++k) earlier.at(k) = (k > 0 ? 2 * present.at(k - 1) : 0) - earlier.at(k);
    std::swap(present, earlier);
  }
  part.energy[0] = smooth(cutoff * std::sqrt(0.5), alpha).energy;
  for (int k = 0; k < part.terms; ++k)
    part.energy[k + 1] = -part.force_over_r[k] / (2 * part.scale * (k + 1));
  return part;
}

/// As Kolafa and Perram, Mol. Simul. 9, 351 (1992), for any law.
double SplitLaw::error_of_cutoff(double cutoff, double alpha, double density) const {
  static const std::vector<Node> nodes = quadrature({0, 0.5, 2, 6});
  return 4 * pi * density / alpha * integral(nodes, [&](double x) {
           const double r = cutoff + x / alpha;
           return whole_power(r * short_force(r, alpha), 2);
         });
}

/// The leading terms of Hockney and Eastwood's measure, in which a wave is taken for its nearest alias along
/// one axis. A particle also feels itself by them: Ballenegger, Cerda and Holm, Comput. Phys. Commun. 182,
/// 1919 (2011).
double SplitLaw::error_of_mesh(double spacing, int order, double skew, double alpha, double density) const {
  static const std::vector<Node> waves = quadrature({0, 3, 6, last_wave}), cosines = quadrature({0, 1});
  const double alias = 2 * pi / spacing;
  double of_others = 0, of_itself = 0;
  for (const auto& [at, weight] : waves) {
    const double k = at * alpha, value = spectrum(k, alpha), shell = weight * alpha * k * k / (2 * pi * pi);
    for (const auto& [cosine, part] : cosines) {
      for (const double along : {k * cosine, -k * cosine}) {
        const double ratio = std::abs(along) < std::abs(along + alias) && k * cosine < alias
                                 ? whole_power(along / (along + alias), order)
                                 : 1;
        of_others += shell * part * value * value * ratio * ratio *
                     (2 * k * k + skew * alias * (skew * alias + 2 * along));
        of_itself += shell * part * value * ratio * skew * alias;
      }
    }
  }
  return 3 * (density * of_others + of_itself * of_itself / 2);
}

}  // namespace forcelink
