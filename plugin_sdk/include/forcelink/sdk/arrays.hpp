// Parameters and members of a law that are more than one number.
#pragma once

#include <forcelink/sdk/math.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

class Setup;

/// Memory that the engine keeps for a law, with a copy on each device. Do not keep a pointer into it in the
/// law, since that would stay a host address. For the same reason, it cannot be assigned.
template <class T> class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = default;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] FORCELINK_FUNCTION int size() const { return size_; }
  FORCELINK_FUNCTION T operator[](int k) const { return data_[k]; }
  [[nodiscard]] FORCELINK_FUNCTION const T* begin() const { return data_; }
  [[nodiscard]] FORCELINK_FUNCTION const T* end() const { return data_ + size_; }

 private:
  friend class Setup;
  const T* data_ = nullptr;
  int size_ = 0;
};

/// An array whose length the config decides.
using Array = Buffer<real>;

/// A parameter that is text. It can be read in `prepare` only.
struct Text {
  Text() = default;
  FORCELINK_FUNCTION constexpr Text(const char* text) : value(text) {}

  const char* value = nullptr;
};

/// A parameter that is a path, relative to the config. It can be read in `prepare` only.
struct File : Text {};

/// A parameter that is an array of any length, in double precision whatever the run's. It can be read in
/// `prepare` only, and is empty if the config leaves it out.
struct Numbers {
  [[nodiscard]] FORCELINK_FUNCTION int size() const { return value != nullptr ? int(value->count) : 0; }
  FORCELINK_FUNCTION double operator[](int k) const { return value->numbers[k]; }
  [[nodiscard]] FORCELINK_FUNCTION const double* begin() const {
    return size() > 0 ? value->numbers : nullptr;
  }
  [[nodiscard]] FORCELINK_FUNCTION const double* end() const { return begin() + size(); }

  const forcelink_value* value = nullptr;
};

/// An energy and a force at tabulated distances, each interpolated by cubics with a continuous slope. Outside
/// the table (or if it was never filled) both are NaN, which stops the run.
class Table {
 public:
  template <class T> FORCELINK_FUNCTION T energy(T r) const { return interpolate(r, energies_); }
  template <class T> FORCELINK_FUNCTION T force(T r) const { return interpolate(r, forces_); }

  [[nodiscard]] FORCELINK_FUNCTION real first_distance() const { return first_; }
  [[nodiscard]] FORCELINK_FUNCTION real last_distance() const { return last_; }

 private:
  friend class Setup;

  /// Over one interval, in a variable that runs from 0 to 1.
  struct alignas(16) Cubic {
    real a, b, c, d;
  };

  /// As a member of Cubic, this would keep g++ from vectorising a loop over pairs.
  template <class T> static FORCELINK_FUNCTION T value_at(const Buffer<Cubic>& cubics, int k, T x) {
    const Cubic cubic = cubics[k];
    return cubic.a + x * (cubic.b + x * (cubic.c + x * cubic.d));
  }

  template <class T> FORCELINK_FUNCTION T interpolate(T r, const Buffer<Cubic>& cubics) const {
#ifdef __CUDA_ARCH__
    // One test finds the usual case, which is inside an even table. A GPU's conversions saturate.
    const T bucket = (r - first_) * buckets_per_length_;
    const auto whole = unsigned(int(::floor(real(value_of(bucket)))));
    if (whole < unsigned(is_even_ ? cubics.size() : 0))
      return value_at(cubics, int(whole), bucket - real(whole));
#endif
    const auto given = real(value_of(r));
    const bool is_inside = (int(given >= first_) & int(given <= last_)) != 0;
    const T past_first = is_inside ? r - first_ : r * real(NAN);
    T place = past_first * buckets_per_length_;
    int k = int(is_inside ? real(value_of(place)) : 0);
    if (is_even_) {
      k = forcelink_scope::min(k, cubics.size() - 1);
      place = place - real(k);
    } else {
      if (cubics.size() == 0) return r * real(NAN);
      k = interval_of(given, knots_.begin(), cubics.size(), intervals_[k]);
      place = ((is_inside ? r : past_first) - knots_[k]) / (knots_[k + 1] - knots_[k]);
    }
    return value_at(cubics, k, place);
  }

  /// If this loop were inlined on the CPU, the caller's could not be vectorised for even tables either.
#if defined(__GNUC__) && !defined(__CUDACC__)
  __attribute__((noinline, pure))
#endif
  static FORCELINK_FUNCTION int
  interval_of(real x, const real* knots, int intervals, int k) {
    while (k + 1 < intervals && x >= knots[k + 1]) ++k;
    return k;
  }

  Buffer<Cubic> energies_, forces_;
  real first_ = 0, last_ = 0, buckets_per_length_ = 0;
  bool is_even_ = false;  ///< each bucket is then an interval, and these two are empty
  Array knots_;
  Buffer<int> intervals_;  ///< for each bucket, an interval that starts at or before it
};

}  // namespace FORCELINK_SDK
}  // namespace forcelink
