// Where the attributes that a run uses are kept: each in a column, with one number for each particle.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

/// How much of their rotation particles keep. Spheres need no orientation unless someone asks for it.
enum class Rotation { none, spin, orientation };

/// A step replaces the *moving* columns: the attributes that have a rate, as they were a step ago, then the
/// spin and the orientation. The *labels* are those same attributes as they are now, the moments of inertia,
/// and all other attributes. After the `sorted_labels` come columns that each evaluation fills anew.
struct ColumnLayout {
  uint32_t integrated;
  Rotation rotation;
  uint32_t sorted_labels, labels;
  uint32_t history_size;  ///< the largest of any force
  /// A split step stores its forces from this label on, for a later pass that moves the particles.
  uint32_t stored;
  bool is_split;
  uint32_t meshes;

  bool operator==(const ColumnLayout&) const = default;

  [[nodiscard]] FORCELINK_SHARED constexpr bool rotates() const { return rotation != Rotation::none; }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t moving() const {
    return integrated + (rotation == Rotation::orientation ? 7 : rotates() ? 3 : 0);
  }

  // Among the moving ones:
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t spin() const { return integrated; }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t orientation() const { return integrated + 3; }

  // Among the labels; a measurement fills the last two.
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t inertia() const { return integrated; }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t spin_now() const { return sorted_labels; }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t torque_now() const { return sorted_labels + 3; }

  // Among the stored ones. The forces come first, since ghosts may need them.
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t mesh_force(uint32_t mesh) const {
    return stored + 3 + 3 * mesh;
  }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t stored_virial() const { return mesh_force(meshes); }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t stored_torque() const { return stored_virial() + 6; }
  /// The six numbers of its virial follow.
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t mesh_energy(uint32_t mesh) const {
    return stored_torque() + (rotates() ? 3 : 0) + 7 * mesh;
  }
};

template <class Real> struct Columns {
  Real* numbers;
  uint32_t length;

  FORCELINK_SHARED Real& operator()(uint32_t column, uint32_t i) const {
    return numbers[uint64_t{column} * length + i];
  }

  template <class T = double>
  [[nodiscard]] FORCELINK_SHARED Triple<T> vector(uint32_t first, uint32_t i) const {
    return {(*this)(first, i), (*this)(first + 1, i), (*this)(first + 2, i)};
  }
  template <class T = double>
  FORCELINK_SHARED void set_vector(uint32_t first, uint32_t i, const Triple<T>& v) const {
    (*this)(first, i) = Real(v.x);
    (*this)(first + 1, i) = Real(v.y);
    (*this)(first + 2, i) = Real(v.z);
  }
  FORCELINK_SHARED void copy(uint32_t columns, uint32_t to, const Columns& source, uint32_t from) const {
    for (uint32_t column = 0; column < columns; ++column) (*this)(column, to) = source(column, from);
  }
};

}  // namespace forcelink
