#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>
#include <forcelink/start.hpp>

#include "physics/philox.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// The sites of one cubic cell, in units of its side.
std::vector<Vector> basis_of(const std::string& kind) {
  if (kind == "sc") return {{0, 0, 0}};
  if (kind == "bcc") return {{0, 0, 0}, {0.5, 0.5, 0.5}};
  if (kind == "fcc") return {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  throw ArgumentError("lattice", fmt::format("unknown lattice {} (there are sc, bcc, fcc)", quote(kind)));
}

std::size_t count_particles(const std::array<std::uint64_t, 3>& cells, std::size_t per_cell) {
  std::uint64_t count = per_cell;
  for (const std::uint64_t along_axis : cells) {
    if (along_axis == 0) throw ArgumentError("cells", "each axis needs at least 1 cell");
    if (along_axis > max_particles / count) {
      throw ArgumentError("cells", fmt::format("{} cells hold too many particles; the limit is {}",
                                               fmt::join(cells, " x "), max_particles));
    }
    count *= along_axis;
  }
  return count;
}

/// Three independent normal deviates, by the Box-Muller transform.
Vector gaussian_vector(uint64_t key, uint32_t particle) {
  const RandomBits bits = philox(key, {particle, 0, 0, 0});
  const auto uniform = [](uint32_t word) { return (word + 0.5) * 0x1p-32; };  // never 0
  const auto radius = [&](uint32_t word) { return std::sqrt(-2 * std::log(uniform(word))); };
  const auto angle = [&](uint32_t word) { return 2 * std::numbers::pi * uniform(word); };
  return {radius(bits.a) * std::cos(angle(bits.b)), radius(bits.a) * std::sin(angle(bits.b)),
          radius(bits.c) * std::cos(angle(bits.d))};
}

/// For unit masses, with no total momentum and with 2K / (3N - 3) equal to `temperature`.
std::vector<Vector> thermal_velocities(std::size_t count, double temperature, std::uint64_t seed) {
  std::vector<Vector> velocities(count);
  if (temperature == 0) return velocities;

  const uint64_t key = stream_key(seed, Purpose::initial_velocities);
  const auto n = static_cast<double>(count);
  Vector momentum{};
  for (uint32_t particle = 0; particle < count; ++particle) {
    velocities[particle] = gaussian_vector(key, particle);
    for (std::size_t axis = 0; axis < 3; ++axis) momentum[axis] += velocities[particle][axis];
  }
  double twice_kinetic = 0;
  for (Vector& velocity : velocities) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      velocity[axis] -= momentum[axis] / n;
      twice_kinetic += velocity[axis] * velocity[axis];
    }
  }
  const double scale = std::sqrt(temperature) * std::sqrt((3 * n - 3) / twice_kinetic);
  for (Vector& velocity : velocities) {
    for (double& component : velocity) component *= scale;
  }
  return velocities;
}

std::vector<Vector> sites(const std::array<std::uint64_t, 3>& cells, const std::vector<Vector>& basis,
                          double side) {
  const auto at = [side](std::uint64_t cell, double offset) {
    return (static_cast<double>(cell) + offset) * side;
  };
  std::vector<Vector> positions;
  positions.reserve(cells[0] * cells[1] * cells[2] * basis.size());
  for (std::uint64_t z = 0; z < cells[2]; ++z) {
    for (std::uint64_t y = 0; y < cells[1]; ++y) {
      for (std::uint64_t x = 0; x < cells[0]; ++x) {
        for (const Vector& site : basis)
          positions.push_back({at(x, site[0]), at(y, site[1]), at(z, site[2])});
      }
    }
  }
  return positions;
}

}  // namespace

System make_lattice(const Lattice& lattice) {
  const std::vector<Vector> basis = basis_of(lattice.kind);
  const std::size_t count = count_particles(lattice.cells, basis.size());
  const double volume = static_cast<double>(count) / lattice.density;
  if (!std::isfinite(volume) || volume <= 0) {
    throw ArgumentError("density",
                        fmt::format("must be positive and give a finite box, not {}", lattice.density));
  }
  if (!std::isfinite(lattice.temperature) || lattice.temperature < 0) {
    throw ArgumentError("temperature",
                        fmt::format("must be finite and 0 or more, not {}", lattice.temperature));
  }
  if (count == 1 && lattice.temperature > 0) {
    throw ArgumentError("temperature", "must be 0 for a single particle, as the total momentum is zero");
  }

  const double side = std::cbrt(static_cast<double>(basis.size()) / lattice.density);
  System system;
  for (std::size_t axis = 0; axis < 3; ++axis)
    system.box.edges[axis][axis] = static_cast<double>(lattice.cells[axis]) * side;
  system.positions = sites(lattice.cells, basis, side);
  system.velocities = thermal_velocities(count, lattice.temperature, lattice.seed);
  system.type_names = {"A"};
  return system;
}

}  // namespace forcelink
