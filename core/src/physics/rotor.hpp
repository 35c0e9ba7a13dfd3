// The rotation of one particle, in its own axes.
//
// It is worked out in double precision. In single, the way from the box's axes to the particle's and back
// would change its angular momentum by a little at every step, and more often one way than the other.
#pragma once

#include "physics/coordinates.hpp"
#include "physics/rounding.hpp"

namespace forcelink {

/// `u` rotated by the unit quaternion (w, v).
FORCELINK_SHARED Triple<double> rotated(double w, const Triple<double>& v, const Triple<double>& u) {
  const Triple<double> t = cross(v, u) * 2;
  return u + t * w + cross(v, t);
}

class Rotor {
 public:
  template <class Real>
  FORCELINK_SHARED Rotor(const Particles<Real>& particles, const ColumnLayout& layout, bool flat, uint32_t i)
      : inertia(particles.labels.columns.vector(layout.inertia(), i)),
        has_orientation_(layout.rotation == Rotation::orientation) {
    const Columns<Real>& columns = particles.frame.columns;
    if (has_orientation_) {
      w_ = columns(layout.orientation(), i);
      v_ = columns.vector(layout.orientation() + 1, i);
      const double scale = 1 / sqrt(w_ * w_ + dot(v_, v_));
      // Rounding a new length would rotate a particle at rest by a little at every step.
      if (sizeof(Real) == 4 && fabs(scale - 1) < 0x1p-22) stored_length_ = 1 / scale;
      w_ *= scale;
      v_ = v_ * scale;
    }
    if (flat) inertia.x = inertia.y = 0;
    const auto alike = [](double a, double b) { return a == b || a == 0 || b == 0; };
    keeps_axis_ = alike(inertia.x, inertia.y) && alike(inertia.y, inertia.z) && alike(inertia.x, inertia.z);
    const auto invert = [](double moment) { return moment > 0 ? 1 / moment : 0; };
    inverse_inertia = {invert(inertia.x), invert(inertia.y), invert(inertia.z)};
    spin = in_own_axes(columns.vector(layout.spin(), i));
  }

  Triple<double> inertia;
  Triple<double> inverse_inertia{};  ///< 0 about an axis that it cannot rotate about
  Triple<double> spin{};

  template <class Real>
  FORCELINK_SHARED void store(const Columns<Real>& columns, const ColumnLayout& layout, uint32_t i,
                              float dither) const {
    const auto set_vector = [&](uint32_t first, const Triple<double>& v) {
      columns(first, i) = round_to<Real>(v.x, dither);
      columns(first + 1, i) = round_to<Real>(v.y, dither);
      columns(first + 2, i) = round_to<Real>(v.z, dither);
    };
    set_vector(layout.spin(), in_box_axes(spin));
    if (!has_orientation_) return;
    columns(layout.orientation(), i) = round_to<Real>(w_ * stored_length_, dither);
    set_vector(layout.orientation() + 1, v_ * stored_length_);
  }

  /// Of a spin or a torque, less what it cannot follow.
  [[nodiscard]] FORCELINK_SHARED Triple<double> in_own_axes(const Triple<double>& u) const {
    const Triple<double> own = has_orientation_ ? rotated(-w_, v_, u) : u;
    return {inertia.x > 0 ? own.x : 0, inertia.y > 0 ? own.y : 0, inertia.z > 0 ? own.z : 0};
  }

  [[nodiscard]] FORCELINK_SHARED Triple<double> in_box_axes(const Triple<double>& u) const {
    return has_orientation_ ? rotated(w_, v_, u) : u;
  }

  [[nodiscard]] FORCELINK_SHARED double twice_energy() const { return dot(spin * spin, inertia); }

  /// By the length of `angle`, about its direction. The angular momentum stays as it is in the box's axes.
  FORCELINK_SHARED void rotate(const Triple<double>& angle) {
    if (!has_orientation_) return;
    const double size = norm(angle);
    const double w = cos(size / 2);
    const Triple<double> v = angle * (size > 0 ? sin(size / 2) / size : 0);
    const double new_w = w_ * w - dot(v_, v);
    v_ = v * w_ + v_ * w + cross(v_, v);
    w_ = new_w;
    spin = rotated(-w, v, spin * inertia) * inverse_inertia;
  }

  /// With no torque. Rotations about one axis at a time are exact, and in this order they are symplectic and
  /// of second order: Dullweber, Leimkuhler and McLachlan, J. Chem. Phys. 107, 5840 (1997).
  FORCELINK_SHARED void coast(double duration) {
    if (keeps_axis_) return rotate(spin * duration);
    for (int k = 0; k < 5; ++k) {
      const Triple<double> axis{k % 4 == 0 ? 0.5 : 0, k % 2 == 1 ? 0.5 : 0, k == 2 ? 1.0 : 0};
      rotate(spin * axis * duration);
    }
  }

 private:
  bool has_orientation_, keeps_axis_ = true;
  double w_ = 1, stored_length_ = 1;
  Triple<double> v_{};
};

}  // namespace forcelink
