#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <forcelink/export.hpp>

namespace forcelink {

using Vector = std::array<double, 3>;

/// The most particles that a system can hold. Indices are 32 bits wide, with room for padding.
inline constexpr std::uint64_t max_particles = 2'000'000'000;

/// A periodic box with the edges (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz), as in LAMMPS.
struct Box {
  Vector origin{};
  Vector lengths{};
  double xy = 0, xz = 0, yz = 0;

  [[nodiscard]] double volume() const { return lengths[0] * lengths[1] * lengths[2]; }
};

/// Particles in a box. Each array has one element for each particle. Only `box` and `positions` are needed:
/// an empty array stands for the default named beside it.
struct System {
  Box box;
  std::vector<Vector> positions;        ///< anywhere; they are wrapped into the box
  std::vector<Vector> velocities;       ///< 0
  std::vector<std::int64_t> ids;        ///< 1, 2, 3, ...; they must increase, and may have gaps
  std::vector<double> masses;           ///< 1
  std::vector<double> charges;          ///< 0
  std::vector<std::uint32_t> types;     ///< 0; indices into `type_names`
  std::vector<std::string> type_names;  ///< one type, "A"
};

/// A cubic lattice of particles of type "A" and mass 1.
struct Lattice {
  std::string kind = "fcc";  ///< "sc", "bcc" or "fcc"
  std::array<std::uint64_t, 3> cells{};
  double density = 0;      ///< particles per volume
  double temperature = 0;  ///< met exactly, by Gaussian velocities with no total momentum
  std::uint64_t seed = 1;
};

FORCELINK_API System make_lattice(const Lattice& lattice);

/// Reads a LAMMPS data file of style `atomic` or `charge`. Particles come back in order of id.
FORCELINK_API System read_system(const std::filesystem::path& file);

}  // namespace forcelink
