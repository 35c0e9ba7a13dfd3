#include "start/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <forcelink/error.hpp>

namespace forcelink {
namespace {

double draw_angle(Draws& draws) { return draws.between(0, 2 * std::numbers::pi); }

double draw_normal(Draws& draws) {
  const double radius = std::sqrt(-2 * std::log(draws.uniform()));
  return radius * std::cos(draw_angle(draws));
}

/// Inverts the cumulative distribution from its heavier end, so that no power overflows.
double draw_power_law(Draws& draws, double low, double high, double exponent) {
  const double power = exponent + 1, span = std::log(high / low), u = draws.uniform();
  const double log_ratio =
      power == 0 ? u * span : std::log1p(u * std::expm1(-std::abs(power) * span)) / power;
  return std::clamp((power > 0 ? high : low) * std::exp(log_ratio), low, high);
}

double draw_unbounded(const Distribution& of, Draws& draws) {
  switch (of.kind) {
    case Distribution::Kind::uniform:
      return draws.between(of.first, of.second);
    case Distribution::Kind::normal:
      return of.first + of.second * draw_normal(draws);
    case Distribution::Kind::lognormal: {
      const double log_variance = std::log1p(std::pow(of.second / of.first, 2));
      return of.first * std::exp(std::sqrt(log_variance) * draw_normal(draws) - log_variance / 2);
    }
    default:
      return draw_power_law(draws, of.first, of.second, of.exponent);
  }
}

}  // namespace

double Distribution::draw(Draws& draws) const {
  constexpr int most_tries = 10'000;
  for (int tries = 0; tries < most_tries; ++tries) {
    if (const double value = draw_unbounded(*this, draws); value >= min && value <= max) return value;
  }
  throw InputError(fmt::format(R"(none of {} draws fell between "min" and "max"; widen them)", most_tries));
}

std::array<double, 4> draw_orientation(Draws& draws, int dimensions) {
  // On the unit sphere in four dimensions, x^2 + y^2 is uniform, and so are the angles in both planes.
  const double share = dimensions == 2 ? 0 : draws.uniform();
  const double wz = std::sqrt(1 - share), xy = std::sqrt(share);
  const double a = draw_angle(draws), b = dimensions == 2 ? 0 : draw_angle(draws);
  return {wz * std::cos(a), xy * std::cos(b), xy * std::sin(b), wz * std::sin(a)};
}

std::uint64_t attribute_key(std::uint64_t seed, std::string_view name) {
  for (const unsigned char letter : name) seed = stream_key(seed, Purpose::initial_attributes, letter);
  return seed;
}

}  // namespace forcelink
