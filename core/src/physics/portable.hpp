// The headers in this folder are compiled by the host compiler, by nvcc and by NVRTC. NVRTC has no standard
// library, so they use none.
#pragma once

#include <forcelink/abi.h>

#ifdef __CUDACC__
#define FORCELINK_SHARED __host__ __device__ __forceinline__
#define FORCELINK_SHARED_APART FORCELINK_SHARED
#else
#include <math.h>  // NOLINT(modernize-deprecated-headers): the float overloads must be global, as in CUDA
#ifdef _MSC_VER
#define FORCELINK_SHARED __forceinline
#define FORCELINK_SHARED_APART inline __declspec(noinline)
#else
#define FORCELINK_SHARED inline __attribute__((always_inline))
/// For what few runs need: the CPU's loops, which are compiled for each instruction set, leave it out.
#define FORCELINK_SHARED_APART inline __attribute__((noinline))
#endif
#endif

namespace forcelink {

/// Of a particle. A CPU's compiler vectorises a loop only if its index cannot wrap around.
#ifdef __CUDACC__
using Index = uint32_t;
#else
using Index = size_t;
#endif

template <class T> struct Triple {
  T x, y, z;

  FORCELINK_SHARED Triple& operator+=(const Triple& b) { return *this = *this + b; }
  friend FORCELINK_SHARED Triple operator+(const Triple& a, const Triple& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend FORCELINK_SHARED Triple operator-(const Triple& a, const Triple& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend FORCELINK_SHARED Triple operator*(const Triple& a, T b) { return {a.x * b, a.y * b, a.z * b}; }
  friend FORCELINK_SHARED T dot(const Triple& a, const Triple& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  }

  friend FORCELINK_SHARED Triple cross(const Triple& a, const Triple& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  /// Axis by axis.
  friend FORCELINK_SHARED Triple operator*(const Triple& a, const Triple& b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }

  template <class U> [[nodiscard]] FORCELINK_SHARED Triple<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }
};

/// The edges of a box are its columns.
template <class T> struct Matrix {
  T xx, yy, zz, xy, xz, yz, yx, zx, zy;

  /// Only a `tilted` product reads the elements off the diagonal.
  template <bool tilted = true> [[nodiscard]] FORCELINK_SHARED Triple<T> times(const Triple<T>& v) const {
    if constexpr (tilted) {
      return {xx * v.x + xy * v.y + xz * v.z, yx * v.x + yy * v.y + yz * v.z, zx * v.x + zy * v.y + zz * v.z};
    }
    return {xx * v.x, yy * v.y, zz * v.z};
  }

  [[nodiscard]] FORCELINK_SHARED Matrix after(const Matrix& first) const {
    const Triple<T> x = times({first.xx, first.yx, first.zx}), y = times({first.xy, first.yy, first.zy}),
                    z = times({first.xz, first.yz, first.zz});
    return {x.x, y.y, z.z, y.x, z.x, z.y, x.y, x.z, y.z};
  }

  [[nodiscard]] FORCELINK_SHARED Matrix transposed() const { return {xx, yy, zz, yx, zx, zy, xy, xz, yz}; }

  bool operator==(const Matrix&) const = default;

  template <class U = T>
  [[nodiscard]] FORCELINK_SHARED Matrix<U> with_columns_times(const Triple<T>& by) const {
    return {U(xx * by.x), U(yy * by.y), U(zz * by.z), U(xy * by.y), U(xz * by.z),
            U(yz * by.z), U(yx * by.x), U(zx * by.x), U(zy * by.y)};
  }

  [[nodiscard]] FORCELINK_SHARED Matrix with_rows_times(const Triple<T>& by) const {
    return {xx * by.x, yy * by.y, zz * by.z, xy * by.x, xz * by.x,
            yz * by.y, yx * by.y, zx * by.z, zy * by.z};
  }
};

/// The square root in the argument's own precision.
FORCELINK_SHARED float root(float x) { return sqrtf(x); }
FORCELINK_SHARED double root(double x) { return sqrt(x); }

template <class T> FORCELINK_SHARED T norm(const Triple<T>& v) { return root(dot(v, v)); }

template <class T> FORCELINK_SHARED T not_a_number() { return root(T(-1)); }

/// False for infinity and NaN.
template <class T> FORCELINK_SHARED bool is_finite(T x) { return x * 0 == 0; }
template <class T> FORCELINK_SHARED bool is_finite(const Triple<T>& v) {
  return is_finite(v.x) && is_finite(v.y) && is_finite(v.z);
}

}  // namespace forcelink
