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
  template <class T> FORCELINK_FUNCTION T energy(T r) const { return interpolate(r, 0); }
  template <class T> FORCELINK_FUNCTION T force(T r) const { return interpolate(r, 4); }

  [[nodiscard]] FORCELINK_FUNCTION real first_distance() const { return knots_[0]; }
  [[nodiscard]] FORCELINK_FUNCTION real last_distance() const { return knots_[knots_.size() - 1]; }

 private:
  friend class Setup;

  template <class T> FORCELINK_FUNCTION T interpolate(T r, int column) const {
    const auto x = real(value_of(r));
    if (!(knots_.size() > 0 && x >= first_distance() && x <= last_distance()))
      return r * (0 / (x - x));  // NOLINT(misc-redundant-expression)
    int k = intervals_[int((x - first_distance()) * buckets_per_length_)];
    while (k + 2 < knots_.size() && x >= knots_[k + 1]) ++k;
    const T t = (r - knots_[k]) / (knots_[k + 1] - knots_[k]);
    const int c = 8 * k + column;
    return cubics_[c] + t * (cubics_[c + 1] + t * (cubics_[c + 2] + t * cubics_[c + 3]));
  }

  Array knots_;
  Array cubics_;  ///< for each interval, four coefficients of the energy and four of the force
  Buffer<int>
      intervals_;  ///< for each of some evenly spaced buckets, an interval that starts at or before it
  real buckets_per_length_ = 0;
};

}  // namespace FORCELINK_SDK
}  // namespace forcelink
