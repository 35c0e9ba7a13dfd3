#include "start/velocities.hpp"

#include <algorithm>
#include <functional>
#include <numbers>

#include "physics/coordinates.hpp"
#include "physics/philox.hpp"
#include "start/arguments.hpp"
#include "system/masses.hpp"

namespace forcelink {
namespace {

/// Three independent normal deviates, by the Box-Muller transform.
Vector gaussian_vector(uint64_t key, uint32_t particle) {
  const RandomBits bits = philox(key, {particle, 0, 0, 0});
  const auto uniform = [](uint32_t word) { return (word + 0.5) * 0x1p-32; };  // never 0
  const auto radius = [&](uint32_t word) { return std::sqrt(-2 * std::log(uniform(word))); };
  const auto angle = [&](uint32_t word) { return 2 * std::numbers::pi * uniform(word); };
  return {radius(bits.a) * std::cos(angle(bits.b)), radius(bits.a) * std::sin(angle(bits.b)),
          radius(bits.c) * std::cos(angle(bits.d))};
}

void check_masses(const System& system) {
  if (!system.masses.empty() && system.masses.size() != system.positions.size()) {
    throw InputError(
        fmt::format("there are {} masses for {} particles", system.masses.size(), system.positions.size()));
  }
  for (const double mass : system.masses) {
    if (!std::isfinite(mass) || mass < 0)
      throw InputError(fmt::format("masses must be finite and 0 or more, and one is {}", mass));
  }
}

}  // namespace

void draw_velocities(System& system, double temperature, std::uint64_t seed, std::uint32_t stream) {
  draw_velocities(system, temperature, seed, stream, {});
}

void draw_velocities(System& system, double temperature, std::uint64_t seed, std::uint32_t stream,
                     const Slicing& share) {
  const std::size_t count = system.positions.size();
  expect_zero_or_more("temperature", temperature);
  if (share.particle_count(count) == 1 && temperature > 0)
    throw ArgumentError("temperature", "must be 0 for a single particle, as the total momentum is zero");
  if (system.units != Units::lj) fill_masses(system);
  check_masses(system);

  system.velocities.assign(count, {});
  if (temperature == 0) return;
  const auto massless = share.sum(std::uint64_t(std::ranges::count_if(system.masses, std::not_fn(has_mass))));
  if (massless > 0 && share.particle_count(count) - massless < 2)
    throw ArgumentError("temperature", "must be 0 unless two particles or more have a mass");

  const std::size_t dimensions = system.box.dimensions == 2 ? 2 : 3;
  const auto mass = [&](std::size_t i) { return system.masses.empty() ? 1 : system.masses[i]; };
  const uint64_t key = stream_key(seed, Purpose::initial_velocities, stream);
  Vector momentum{};
  double total_mass = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const Vector gaussian = gaussian_vector(key, share.first_ordinal() + i);
    total_mass += mass(i);
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      system.velocities[i][axis] = has_mass(mass(i)) ? gaussian[axis] / std::sqrt(mass(i)) : 0;
      momentum[axis] += mass(i) * system.velocities[i][axis];
    }
  }
  total_mass = share.sum(total_mass);
  for (double& component : momentum) component = share.sum(component);
  double twice_kinetic = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      double& velocity = system.velocities[i][axis];
      velocity -= momentum[axis] / total_mass;
      twice_kinetic += mass(i) * velocity * velocity;
    }
  }
  const UnitFactors factors = factors_of(system.units);
  const auto freedoms = static_cast<double>(dimensions * (share.particle_count(count) - massless - 1));
  const double scale = std::sqrt(factors.boltzmann * temperature / factors.inertia) *
                       std::sqrt(freedoms / share.sum(twice_kinetic));
  for (Vector& velocity : system.velocities) {
    for (double& component : velocity) component *= scale;
  }
}

}  // namespace forcelink
