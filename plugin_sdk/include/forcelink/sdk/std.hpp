// What `std::` means to an author: the standard library, with the parts that a law needs made to work in
// device code and on dual numbers.
//
// nvcc's --expt-relaxed-constexpr would let device code use the real ones. But it also lets a constexpr
// helper call host code, and then deletes that branch on the GPU without a word.
#pragma once

#include <forcelink/sdk/math.hpp>

namespace std {}

namespace forcelink_scope::std {
inline namespace FORCELINK_SDK {

// NOLINTBEGIN(misc-unused-using-decls, readability-identifier-naming)
using forcelink_scope::abs, forcelink_scope::acos, forcelink_scope::acosh, forcelink_scope::asin,
    forcelink_scope::asinh, forcelink_scope::atan, forcelink_scope::atan2, forcelink_scope::atanh,
    forcelink_scope::cbrt, forcelink_scope::ceil, forcelink_scope::cos, forcelink_scope::cosh,
    forcelink_scope::erf, forcelink_scope::erfc, forcelink_scope::exp, forcelink_scope::exp2,
    forcelink_scope::expm1, forcelink_scope::fabs, forcelink_scope::floor, forcelink_scope::fmax,
    forcelink_scope::fmin, forcelink_scope::hypot, forcelink_scope::log, forcelink_scope::log10,
    forcelink_scope::log1p, forcelink_scope::log2, forcelink_scope::max, forcelink_scope::min,
    forcelink_scope::pow, forcelink_scope::round, forcelink_scope::sin, forcelink_scope::sinh,
    forcelink_scope::sqrt, forcelink_scope::tan, forcelink_scope::tanh;

using size_t = decltype(sizeof 0);

FORCELINK_FUNCTION constexpr auto clamp(auto x, auto low, auto high) {
  return forcelink_scope::min(forcelink_scope::max(x, low), high);
}

template <class T, size_t count> struct array {
  T elements[count];

  FORCELINK_FUNCTION constexpr T& operator[](size_t k) { return elements[k]; }
  FORCELINK_FUNCTION constexpr const T& operator[](size_t k) const { return elements[k]; }
  static FORCELINK_FUNCTION constexpr size_t size() { return count; }
  FORCELINK_FUNCTION constexpr T* begin() { return elements; }
  FORCELINK_FUNCTION constexpr T* end() { return elements + count; }
  FORCELINK_FUNCTION constexpr const T* begin() const { return elements; }
  FORCELINK_FUNCTION constexpr const T* end() const { return elements + count; }
  FORCELINK_FUNCTION constexpr T* data() { return elements; }
  FORCELINK_FUNCTION constexpr const T* data() const { return elements; }
};
template <class T, class... Rest> array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;
// NOLINTEND(misc-unused-using-decls, readability-identifier-naming)

}  // namespace FORCELINK_SDK

using namespace ::std;

}  // namespace forcelink_scope::std
