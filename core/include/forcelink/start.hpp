// Starting states that need no file.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <forcelink/export.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

/// A cubic lattice of particles of type "A" and mass 1.
struct Lattice {
  std::string kind = "fcc";  ///< "sc", "bcc" or "fcc"
  std::array<std::uint64_t, 3> cells{};
  double density = 0;      ///< particles per volume
  double temperature = 0;  ///< met exactly, by Gaussian velocities with no total momentum
  std::uint64_t seed = 1;
};

FORCELINK_API System make_lattice(const Lattice& lattice);

/// Gives Gaussian velocities with no total momentum, which meet the temperature exactly. Each `stream` of a
/// seed is independent of the others.
FORCELINK_API void draw_velocities(System& system, double temperature, std::uint64_t seed,
                                   std::uint32_t stream = 0);

}  // namespace forcelink
