#pragma once

#include <cstddef>

#include <forcelink/system.hpp>

namespace forcelink {

/// A system as seen from the axes that LAMMPS and HOOMD-blue demand: the first edge points along +x, the
/// second lies in the xy plane towards +y, and the third points towards +z.
///
/// The system is rotated about the point (0, 0, 0) and never mirrored: a left-handed box has its last edge
/// reversed, which leaves the lattice as it was. A non-periodic edge grows at both ends to hold the
/// particles. Where none of these changes is needed, every number keeps its bits.
class RestrictedTriclinic {
 public:
  /// `system` must outlive the view.
  explicit RestrictedTriclinic(const System& system);

  /// In two dimensions, z runs from -0.5 to 0.5.
  [[nodiscard]] const Box& box() const { return box_; }

  [[nodiscard]] bool is_turned() const { return is_turned_; }

  [[nodiscard]] Vector position(std::size_t i) const { return turned(system_.positions[i]); }
  [[nodiscard]] Vector velocity(std::size_t i) const { return turned(system_.velocities[i]); }
  [[nodiscard]] Image image(std::size_t i) const;

  /// Orientations and vectors are rotated. Moments of inertia are not, so a system that has them gains
  /// orientations.
  [[nodiscard]] const Attributes& attributes() const { return is_turned_ ? attributes_ : system_.attributes; }

 private:
  [[nodiscard]] Vector turned(const Vector& v) const;
  void turn_box();
  void turn_attributes();
  void enclose_particles(std::size_t edge);

  const System& system_;
  Box box_;
  Image image_signs_{1, 1, 1};
  bool is_turned_ = false;
  std::array<Vector, 3> axes_{};
  Attributes attributes_;
};

}  // namespace forcelink
