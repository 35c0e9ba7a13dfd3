// The smooth particle-mesh sum of Essmann et al., J. Chem. Phys. 103, 8577 (1995).
//
// Weights are spread on the mesh by B-splines, transformed, multiplied by the law's spectrum and transformed
// back. A force is the exact slope of the interpolated energy. The mesh has x as its fastest axis.
#pragma once

#include "physics/internal_coordinates.hpp"
#include "physics/sums.hpp"
#include "physics/wiring.hpp"

#ifndef __CUDACC_RTC__
#include <cstring>
#endif

#ifdef __CUDA_ARCH__
#define FORCELINK_UNROLL _Pragma("unroll")
#else
#define FORCELINK_UNROLL
#endif

namespace forcelink {

inline constexpr uint32_t max_meshes = 4;

/// Of all particles, on all ranks.
struct MeshTotals {
  Triple<double> force;  ///< it would be 0 but for the mesh's error, and is taken off again
  SymmetricTensor virial;
};

/// For the box with no stretch. Weights are in units of their RMS.
struct MeshShape {
  Triple<uint32_t> size;
  int32_t order;
  Matrix<double> gradients;  ///< its columns are those of the fractions of the mesh's edges
  double inverse_alpha;
  /// A slab's mesh has an edge of its own along the open axis. A fraction of the cell times `open_scale` is
  /// one of that.
  int32_t open_axis;
  double open_scale;
  double self_potential;     ///< the smooth part at r = 0
  double uniform_potential;  ///< that of the mode k = 0, which is kept off the mesh
  double total_weight;
  uint32_t first_piece, pieces;  ///< of the spectrum

  [[nodiscard]] FORCELINK_SHARED uint32_t points() const { return size.x * size.y * size.z; }
  /// A real mesh has a transform whose other half along x follows by symmetry.
  [[nodiscard]] FORCELINK_SHARED uint32_t modes_along_x() const { return size.x / 2 + 1; }
  [[nodiscard]] FORCELINK_SHARED uint32_t modes() const { return modes_along_x() * size.y * size.z; }
};

/// Calls use.template operator()<order>() with one of the orders that a mesh can have.
inline constexpr int mesh_orders[] = {4, 5, 6, 8};
template <class Use> void with_order(int order, const Use& use) {
  if (order == 4) use.template operator()<4>();
  if (order == 5) use.template operator()<5>();
  if (order == 6) use.template operator()<6>();
  if (order == 8) use.template operator()<8>();
}

/// A B-spline at the points that it covers along one axis.
template <class Real, int order> struct Spline {
  Spline() = default;
  FORCELINK_SHARED Spline(uint64_t fraction, uint32_t size) {
    const uint64_t scaled = (fraction >> 32) * size + ((fraction & 0xffffffff) * size >> 32);
    first = uint32_t(scaled >> 32);
    const Real u =
        sizeof(Real) == 4 ? Real(uint32_t(scaled)) * Real(0x1p-32) : Real(fraction * size) * Real(0x1p-64);
    values[0] = 1;
    for (int n = 1; n < order; ++n) {  // de Boor's recursion, from order n to the next
      values[n] = 0;
      for (int k = 0; n == order - 1 && k < order; ++k) slopes[k] = (k > 0 ? values[k - 1] : 0) - values[k];
      for (int k = n; k >= 0; --k)
        values[k] =
            ((k > 0 ? (u + Real(n - k)) * values[k - 1] : 0) + (Real(k + 1) - u) * values[k]) * (1 / Real(n));
    }
  }

  [[nodiscard]] FORCELINK_SHARED uint32_t point(int k, uint32_t size) const {
    return first + k - (first + k >= size ? size : 0);
  }

  uint32_t first;
  Real values[order], slopes[order];
};

/// The mesh's potential at a particle, and its slope from point to point.
template <class Real> struct MeshSample {
  Real value;
  Triple<Real> slope;
};

template <class Real, int order> struct Stencil {
  [[nodiscard]] FORCELINK_SHARED MeshSample<Real> sample(const Real* points,
                                                         const Triple<uint32_t>& size) const {
    MeshSample<Real> sum{};
    FORCELINK_UNROLL
    for (int c = 0; c < order; ++c) {
      Triple<Real> of_plane{};  // its value comes last
      FORCELINK_UNROLL
      for (int b = 0; b < order; ++b) {
        const Real* row = points + (z.point(c, size.z) * size.y + y.point(b, size.y)) * size.x;
        Real row_value = 0, row_slope = 0;
        FORCELINK_UNROLL
        for (int a = 0; a < order; ++a) {
          const Real here = row[x.point(a, size.x)];
          row_value += x.values[a] * here, row_slope += x.slopes[a] * here;
        }
        of_plane += {y.values[b] * row_slope, y.slopes[b] * row_value, y.values[b] * row_value};
      }
      sum.slope += of_plane * Triple<Real>{z.values[c], z.values[c], z.slopes[c]};
      sum.value += z.values[c] * of_plane.z;
    }
    return sum;
  }

  Spline<Real, order> x, y, z;
};

/// The spectrum is a table of cubics in (k / alpha)^2. A piece is named by the leading bits of that number.
inline constexpr int piece_bits = 8;

template <class Real> struct alignas(16) Cubic { Real constant, linear, square, cube; };

/// What multiplies one mode of the transformed weights.
template <class Real> struct Mode {
  Real influence, slope;  ///< the latter is twice its derivative by the square of `k`
  Triple<Real> k;

  /// Each of the six gives a number of the virial, in place of the energy.
  [[nodiscard]] FORCELINK_SHARED SymmetricTensor of_virial() const {
    const Triple<Real> tilt = k * slope;
    return {(tilt * k + Triple<Real>{influence, influence, influence}).template as<double>(),
            {tilt.x * k.y, tilt.x * k.z, tilt.y * k.z}};
  }

  /// With a `part` from 0 to 5 it is that number of the six.
  [[nodiscard]] FORCELINK_SHARED Real factor(int part) const {
    if (part < 0) return influence;
    const SymmetricTensor tensor = of_virial();
    const Triple<double> three =
        tensor.diagonal * (part < 3 ? 1.0 : 0) + tensor.off_diagonal * (part < 3 ? 0 : 1.0);
    return Real(dot(three, Triple<bool>{part % 3 == 0, part % 3 == 1, part % 3 == 2}.as<double>()));
  }
};

template <class Real> struct Mesh {
  MeshShape shape;
  const Cubic<Real>* spectrum;  ///< over the volume
  const Real* axis_factors;     ///< along x, y and z in turn: they undo the splines' smoothing
  const Real* class_factors;
  bool has_attribute;
  Wire attribute;
  uint32_t force_column, energy_column;

  [[nodiscard]] FORCELINK_SHARED Real weight(const Particles<Real>& particles, uint32_t i) const {
    const Real factor = class_factors[particles.frame.packed_positions[i].particle_class];
    return has_attribute ? factor * read(attribute, particles, i, {}) : factor;
  }

  template <int order> [[nodiscard]] FORCELINK_SHARED Stencil<Real, order> stencil(const Fraction& at) const {
    const auto along = [&](int axis, uint64_t bits, uint32_t size) {
      if (axis == shape.open_axis) {
        const double edges = double(int64_t(bits)) * 0x1p-64 * shape.open_scale;
        bits = uint64_t(int64_t((edges - rint(edges)) * 0x1p63)) << 1;
      }
      return Spline<Real, order>(bits, size);
    };
    return {along(0, at.x, shape.size.x), along(1, at.y, shape.size.y), along(2, at.z, shape.size.z)};
  }

  /// From the numbers of a mode to k / alpha.
  [[nodiscard]] FORCELINK_SHARED Matrix<Real> waves(const Deformation& stretch) const {
    const double unit = 6.283185307179586 * shape.inverse_alpha;
    return stretch.inverse()
        .matrix<double>()
        .transposed()
        .after(shape.gradients)
        .template with_columns_times<Real>({unit, unit, unit});
  }

  /// `shrinking` is the volume with no stretch over the present one.
  [[nodiscard]] FORCELINK_SHARED Mode<Real> mode(const Triple<uint32_t>& at, const Matrix<Real>& waves,
                                                 Real shrinking) const {
    const Triple<uint32_t>& size = shape.size;
    const Triple<int32_t> number{int32_t(at.x), int32_t(at.y - (2 * at.y > size.y ? size.y : 0)),
                                 int32_t(at.z - (2 * at.z > size.z ? size.z : 0))};
    const Triple<Real> k = waves.times(number.as<Real>());
    const Real squared = dot(k, k);

    using Word = typename PackedPosition<Real>::Word;
    constexpr int rest = (sizeof(Real) == 4 ? 23 : 52) - piece_bits,
                  bias = sizeof(Real) == 4 ? 0 : 1023 - 127;
    Word bits = 0;
    memcpy(&bits, &squared, sizeof bits);
    const uint32_t piece = uint32_t(bits >> rest) - (bias << piece_bits) - shape.first_piece;
    if (piece >= shape.pieces) return {};
    const Real t = Real(bits & ((Word{1} << rest) - 1)) * (1 / Real(Word{1} << rest));
    const Real pieces_per_unit =
        (t + Real((1U << piece_bits) + uint32_t(bits >> rest) % (1U << piece_bits))) / squared;

    Real factor =
        shrinking * axis_factors[at.x] * axis_factors[size.x + at.y] * axis_factors[size.x + size.y + at.z];
    // Cutting off the force between sheets at half the edge leaves a slab with no images.
    if (shape.open_axis >= 0 && (shape.open_axis == 0 || at.x == 0) && (shape.open_axis == 1 || at.y == 0) &&
        (shape.open_axis == 2 || at.z == 0))
      factor *= Real((at.x + at.y + at.z) % 2 * 2);
    const auto [a, b, c, d] = spectrum[piece];
    return {factor * (a + t * (b + t * (c + t * d))),
            2 * factor * pieces_per_unit * (b + t * (2 * c + 3 * t * d)), k};
  }

  /// Adds the virial of a mode, and of its mirror image if the transform leaves that out.
  FORCELINK_SHARED void add_virial(SymmetricTensor& virial, const Triple<uint32_t>& at,
                                   const Mode<Real>& mode, Real squared_size, Real shrinking) const {
    virial.add(mode.of_virial(), at.x == 0 ? squared_size / 2 : squared_size);
    const double uniform =
        (at.x | at.y | at.z) == 0 ? shape.total_weight * shape.uniform_potential * shrinking / 2 : 0;
    virial.diagonal += {uniform, uniform, uniform};
  }

  /// Stores the force and the energy of particle i, whose weight is `own`, and returns the force. With a
  /// `part` that is not negative, the potential is from that Mode::factor(), and it stores that number of the
  /// virial instead.
  FORCELINK_SHARED Triple<double> store(const Particles<Real>& particles, uint32_t i, Real own,
                                        const MeshSample<Real>& sample, const Deformation& stretch,
                                        int part) const {
    const auto& [value, slope] = sample;
    const Triple<uint32_t>& size = shape.size;
    const Deformation shrinking = stretch.inverse();
    const double uniform = part < 3 ? shape.uniform_potential * shrinking.volume() : 0;
    const Columns<Real>& columns = particles.labels.columns;
    columns(energy_column + 1 + part, i) =
        Real(own * (value + uniform - (part < 0 ? own * shape.self_potential : 0)) / 2);
    if (part >= 0) return {};
    const Triple<double> force = shrinking.transpose_times(
        shape.gradients.times((slope * size.as<Real>() * -own).template as<double>()));
    columns.set_vector(force_column, i, force);
    return force;
  }
};

}  // namespace forcelink
