// Quaternions, for rotating a system and for HOOMD-blue's angular momenta.
#pragma once

#include <array>

#include "system/box.hpp"

namespace forcelink::formats {

struct Quaternion {
  double w = 1;
  Triple<double> v{};

  static Quaternion of(const std::array<double, 4>& q) { return {q[0], {q[1], q[2], q[3]}}; }
  [[nodiscard]] std::array<double, 4> numbers() const { return {w, v.x, v.y, v.z}; }

  friend Quaternion operator*(const Quaternion& a, const Quaternion& b) {
    return {a.w * b.w - dot(a.v, b.v), b.v * a.w + a.v * b.w + cross(a.v, b.v)};
  }

  [[nodiscard]] Quaternion conjugate() const { return {w, v * -1.0}; }

  [[nodiscard]] Quaternion normalised() const {
    const double length = root(w * w + dot(v, v));
    return {w / length, v * (1 / length)};
  }

  /// Rotates `vector`. The quaternion must have length 1.
  [[nodiscard]] Triple<double> turn(const Triple<double>& vector) const {
    return (*this * Quaternion{0, vector} * conjugate()).v;
  }
};

}  // namespace forcelink::formats
