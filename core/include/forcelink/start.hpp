// Starting states that need no file, and changes to any starting state. The same arguments always give the
// same system. Bad ones throw an ArgumentError. In `lj` units, a system whose types are all elements
// and give no mass has no `masses`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/export.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

struct ParticleType {
  std::string name;
  /// Its share of a mixture, to the nearest particle. Types that give none split what the others leave.
  std::optional<double> fraction;
  /// By default 1 in `lj` units. In others it is the atomic weight if `name` is an element's symbol, and must
  /// otherwise be given.
  std::optional<double> mass;
  double charge = 0;
};

/// A particle that each point of a lattice has.
struct BasisSite {
  std::string type;
  Vector at{};  ///< from the point, in fractions of the sides of the rectangular cell
};

struct Lattice {
  std::string kind = "fcc";  ///< "sc", "bcc", "fcc", "diamond" or "hcp"; "square" or "hex", in two dimensions
  std::array<std::uint64_t, 3> cells{};  ///< the third is 0 or 1 in two dimensions
  double density = 0;                    ///< particles per volume
  double temperature = 0;                ///< as for draw_velocities()
  std::uint64_t seed = 1;
  std::vector<ParticleType> types;                 ///< mixed at random; by default "A"
  std::array<bool, 3> periodic{true, true, true};  ///< the sites are centred along an open axis
  /// Lengths of a larger box, in whose low corner the cells lie. The sites are centred along these axes too.
  std::array<std::optional<double>, 3> box{};
  double jitter = 0;  ///< each coordinate of each site moves at random by up to this much, either way
  std::optional<double> constant{};  ///< the cell's side along x, in place of a density
  std::optional<double>
      c_over_a{};  ///< its side along z, over that; by default 1, and for "hcp" the ideal ratio
  std::vector<BasisSite> basis{};  ///< its types are not mixed at random, and need not be in `types`
};

FORCELINK_API System make_lattice(const Lattice& lattice, Units units = Units::lj);

/// A rectangular box to fill, with a corner at the origin. Give one of `density` and `lengths`.
struct Space {
  std::optional<double> density;  ///< makes a cube or a square
  std::optional<Vector> lengths;
  std::array<bool, 3> periodic{true, true, true};
  int dimensions = 3;
  /// Kept clear inside each face of an open axis; by default `min_distance`, or the longest bond.
  std::optional<double> margin;
};

/// Particles put down one by one, each anywhere that is `min_distance` or more from those before it.
struct Packing {
  std::uint64_t count = 0;
  Space space;
  double min_distance = 0;
  std::vector<ParticleType> types;  ///< mixed at random; by default "A"
  std::uint64_t seed = 1;
};

FORCELINK_API System make_packing(const Packing& packing, Units units = Units::lj);

struct ChainBlock {
  std::string type;
  std::uint64_t length = 1;  ///< in beads
};

/// One kind of linear molecule. A single bead makes a solvent.
struct ChainKind {
  std::uint64_t count = 0;
  std::vector<ChainBlock> blocks;
  double bond_length = 1;
  double min_second_distance = 0;  ///< between beads that are two bonds apart
  /// The type of its bonds, and of its angles and dihedrals if it is to have any.
  std::string bonds = "1";
  std::optional<std::string> angles, dihedrals;
};

/// Random walks, which may overlap each other and themselves.
struct Chains {
  std::vector<ChainKind> kinds;
  Space space;
  std::vector<ParticleType> types;  ///< only needed for masses and charges; no fractions
  std::uint64_t seed = 1;
};

FORCELINK_API System make_chains(const Chains& chains, Units units = Units::lj);

/// Copies of the system side by side, so many along each edge. Bonded particles stay joined to their nearest
/// images, and image flags are mended to agree with that.
FORCELINK_API System replicate(System system, const std::array<std::uint64_t, 3>& copies);

/// Makes each edge periodic or open. Along one that it opens, image flags become 0 and particles stay where
/// they are, except that a molecule which lies across the faces is put together on one side.
FORCELINK_API void set_periodic(System& system, const std::array<bool, 3>& periodic);

/// Gives Gaussian velocities with no total momentum, which meet the temperature exactly, in the system's
/// units. Each `stream` of a seed is independent of the others.
FORCELINK_API void draw_velocities(System& system, double temperature, std::uint64_t seed,
                                   std::uint32_t stream = 0);

}  // namespace forcelink
