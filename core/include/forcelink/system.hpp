#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <forcelink/export.hpp>
#include <forcelink/units.hpp>

namespace forcelink {

using Vector = std::array<double, 3>;

/// How many of each of the box's edges lie between a wrapped position and the unwrapped one.
using Image = std::array<std::int32_t, 3>;

/// The most particles that a system can hold. Indices are 32 bits wide, with room for padding.
inline constexpr std::uint64_t max_particles = 2'000'000'000;

/// Likewise for its bonds, and for each other kind of group.
inline constexpr std::uint64_t max_groups = 1'000'000'000;

/// The parallelepiped that three edges span from a corner. They may point anywhere.
struct FORCELINK_API Box {
  Vector origin{};
  std::array<Vector, 3> edges{};
  /// By edge. Along one that is open, particles may leave the box, and its length serves only for the volume.
  std::array<bool, 3> periodic{true, true, true};
  /// In 2, every z is 0, the first two edges lie in that plane, and the third is ignored.
  int dimensions = 3;

  static Box rectangular(const Vector& lengths, const Vector& origin = {}) {
    return {origin, {{{lengths[0], 0, 0}, {0, lengths[1], 0}, {0, 0, lengths[2]}}}};
  }

  /// The area, in two dimensions.
  [[nodiscard]] double volume() const;

  [[nodiscard]] Vector unwrapped(const Vector& position, const Image& image) const;
};

/// Bonds, angles or dihedrals. The middle particle of an angle is its vertex.
template <std::size_t size> struct Groups {
  std::vector<std::array<std::uint32_t, size>> members;  ///< indices into the particles' arrays, not ids
  std::vector<std::uint32_t> types;                      ///< 0; indices into `type_names`
  std::vector<std::string> type_names;                   ///< one type, "1", if there are any members
};

/// Further numbers of each particle, by name, which forces can read and write. A name is a C identifier, and
/// a vector is three: `name_x`, `name_y` and `name_z`. These mean something to the engine:
///
/// - `diameter`
/// - `orientation_w`, `_x`, `_y` and `_z`: the unit quaternion that turns the particle's own axes into the
///   box's
/// - `spin_x`, `_y` and `_z`: its angular velocity, in the box's axes
/// - `inertia_x`, `_y` and `_z`: its moments about its own axes. It does not turn about one whose moment is
///   0. Without them, it is a solid sphere of its mass and diameter.
using Attributes = std::map<std::string, std::vector<double>>;

inline constexpr std::size_t max_attributes = 256;

/// Particles in a box. Each array has one element for each particle. Only `box` and `positions` are needed:
/// an empty array stands for the default named beside it.
struct System {
  Box box;
  std::vector<Vector> positions;        ///< anywhere; they are wrapped into the box, and `images` follow
  std::vector<Vector> velocities;       ///< 0
  std::vector<std::int64_t> ids;        ///< 1, 2, 3, ...; they must increase, and may have gaps
  std::vector<double> masses;           ///< 1 in `lj` units, and otherwise the elements' atomic weights
  std::vector<double> charges;          ///< 0
  std::vector<std::uint32_t> types;     ///< 0; indices into `type_names`
  std::vector<std::string> type_names;  ///< one type, "A"
  std::vector<Image> images;            ///< 0
  std::vector<std::int64_t> molecules;  ///< 0; labels, which also tell rigid bodies apart
  Attributes attributes;

  Groups<2> bonds;
  Groups<3> angles;
  Groups<4> dihedrals, impropers;
  /// Pairs that are held at a distance, as GSD has them. The name of each type is its length, such as
  /// "0.9572". They are no bonds, so nothing is excluded for them.
  Groups<2> constraints{};

  Units units = Units::lj;

  /// The chemical symbol of each type that is not named for its element, as "Cu" for the type "1", or "".
  /// It may be empty as a whole.
  std::vector<std::string> elements;

  /// The library's mark on positions that it has generated, and that no noise has moved yet. It lapses when
  /// they change. See Simulation::set_noise_stream().
  std::uint64_t generated = 0;
};

/// With every array filled and the positions wrapped. Throws an InputError if it holds nonsense, or if it
/// has no masses and they have no default.
FORCELINK_API System completed(System system);

}  // namespace forcelink
