// The headers in this folder are compiled by the host compiler, by nvcc and by NVRTC. NVRTC has no standard
// library, so they use none.
#pragma once

#include <forcelink/abi.h>

#ifdef __CUDACC__
#define FORCELINK_SHARED __host__ __device__ __forceinline__
#else
#include <cmath>
#define FORCELINK_SHARED inline __attribute__((always_inline))
#endif

namespace forcelink {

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

  template <class U> [[nodiscard]] FORCELINK_SHARED Triple<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }
};

/// An upper triangular matrix. The edges of a box are its columns.
template <class T> struct Triangular {
  T xx, yy, zz, xy, xz, yz;

  /// Only a `tilted` product reads the elements off the diagonal.
  template <bool tilted = true> [[nodiscard]] FORCELINK_SHARED Triple<T> times(const Triple<T>& v) const {
    if constexpr (tilted) return {xx * v.x + xy * v.y + xz * v.z, yy * v.y + yz * v.z, zz * v.z};
    return {xx * v.x, yy * v.y, zz * v.z};
  }
};

/// False for infinity and NaN.
template <class T> FORCELINK_SHARED bool is_finite(T x) { return x * 0 == 0; }

}  // namespace forcelink
