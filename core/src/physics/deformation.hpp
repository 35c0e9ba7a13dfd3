// Stresses and strains, and how the box has been deformed.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

struct SymmetricTensor {
  Triple<double> diagonal;
  Triple<double> off_diagonal;  ///< xy, xz, yz

  /// Adds the symmetric part of the outer product.
  FORCELINK_SHARED void add_product(const Triple<double>& a, const Triple<double>& b) {
    diagonal += a * b;
    off_diagonal += Triple<double>{a.x * b.y + a.y * b.x, a.x * b.z + a.z * b.x, a.y * b.z + a.z * b.y} * 0.5;
  }

  FORCELINK_SHARED void add(const SymmetricTensor& other, double factor) {
    diagonal += other.diagonal * factor;
    off_diagonal += other.off_diagonal * factor;
  }

  friend FORCELINK_SHARED SymmetricTensor operator+(const SymmetricTensor& a, const SymmetricTensor& b) {
    return {a.diagonal + b.diagonal, a.off_diagonal + b.off_diagonal};
  }
  friend FORCELINK_SHARED SymmetricTensor operator*(const SymmetricTensor& a, double b) {
    return {a.diagonal * b, a.off_diagonal * b};
  }
  /// Over the six numbers, each once.
  friend FORCELINK_SHARED double dot(const SymmetricTensor& a, const SymmetricTensor& b) {
    return dot(a.diagonal, b.diagonal) + dot(a.off_diagonal, b.off_diagonal);
  }
};

/// An upper triangular matrix, which keeps the x axis and the xy plane where they are.
struct Deformation {
  Triple<double> diagonal{1, 1, 1};
  Triple<double> shear{};  ///< xy, xz, yz

  /// After a small strain, whose numbers off the diagonal are those of a simple shear.
  static FORCELINK_SHARED Deformation by(const SymmetricTensor& strain) {
    return {{exp(strain.diagonal.x), exp(strain.diagonal.y), exp(strain.diagonal.z)}, strain.off_diagonal};
  }

  [[nodiscard]] FORCELINK_SHARED bool is_sheared() const {
    return shear.x != 0 || shear.y != 0 || shear.z != 0;
  }
  [[nodiscard]] FORCELINK_SHARED double volume() const { return diagonal.x * diagonal.y * diagonal.z; }

  [[nodiscard]] FORCELINK_SHARED Triple<double> times(const Triple<double>& v) const {
    return is_sheared() ? v * diagonal + Triple<double>{shear.x * v.y + shear.y * v.z, shear.z * v.z, 0}
                        : v * diagonal;
  }
  /// That of its inverse deforms a gradient or a momentum.
  [[nodiscard]] FORCELINK_SHARED Triple<double> transpose_times(const Triple<double>& v) const {
    return is_sheared() ? v * diagonal + Triple<double>{0, shear.x * v.x, shear.y * v.x + shear.z * v.y}
                        : v * diagonal;
  }

  template <class T> [[nodiscard]] FORCELINK_SHARED Matrix<T> matrix() const {
    return {T(diagonal.x), T(diagonal.y), T(diagonal.z), T(shear.x), T(shear.y), T(shear.z), 0, 0, 0};
  }

  [[nodiscard]] FORCELINK_SHARED Deformation inverse() const {
    const Triple<double> d{1 / diagonal.x, 1 / diagonal.y, 1 / diagonal.z};
    if (!is_sheared()) return {d};
    return {d, {-shear.x * d.x * d.y, (shear.x * shear.z * d.y - shear.y) * d.x * d.z, -shear.z * d.y * d.z}};
  }

  [[nodiscard]] FORCELINK_SHARED Deformation after(const Deformation& first) const {
    const Triple<double> of_y = times({first.shear.x, first.diagonal.y, 0}),
                         of_z = times({first.shear.y, first.shear.z, first.diagonal.z});
    return {first.diagonal * diagonal, {of_y.x, of_z.x, of_z.y}};
  }

  /// Whether it is sure to multiply every length by a factor between these.
  [[nodiscard]] FORCELINK_SHARED bool is_within(double least, double most) const {
    const double skew = is_sheared() ? norm(shear) : 0;
    const auto within = [&](double x) { return x - 0.7072 * skew >= least && x + skew <= most; };
    return within(diagonal.x) && within(diagonal.y) && within(diagonal.z);
  }
};

}  // namespace forcelink
