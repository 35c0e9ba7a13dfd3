// Forward-mode differentiation: a number that carries its derivative through arithmetic.
#pragma once

#include <forcelink/sdk/platform.hpp>

#ifdef FORCELINK_UNWRAPPED
namespace forcelink_scope {
/// As a base, this lets a call with a dual number find the maths functions from anywhere.
struct FindsMaths {};
}  // namespace forcelink_scope
#define FORCELINK_DUAL_BASE : ::forcelink_scope::FindsMaths
#else
#define FORCELINK_DUAL_BASE
#endif

namespace forcelink {
inline namespace FORCELINK_SDK {

/// Plain numbers are converted to its precision, so a literal such as 4.0 brings in no double arithmetic.
/// It does not convert back: passing it to a function of `float` would lose the derivative, and fails to
/// compile.
template <class Real> struct Dual FORCELINK_DUAL_BASE {
  Real value = 0, derivative = 0;

  constexpr Dual() = default;
  FORCELINK_FUNCTION constexpr Dual(sdk::Plain auto constant) : value(Real(constant)) {}
  FORCELINK_FUNCTION constexpr Dual(Real at, Real slope) : value(at), derivative(slope) {}

  FORCELINK_FUNCTION Dual operator+() const { return *this; }
  FORCELINK_FUNCTION Dual operator-() const { return {-value, -derivative}; }
  FORCELINK_FUNCTION Dual& operator+=(auto b) { return *this = *this + b; }
  FORCELINK_FUNCTION Dual& operator-=(auto b) { return *this = *this - b; }
  FORCELINK_FUNCTION Dual& operator*=(auto b) { return *this = *this * b; }
  FORCELINK_FUNCTION Dual& operator/=(auto b) { return *this = *this / b; }
};

// These are not friends, which nvcc does not find in an inline namespace.
template <class Real> FORCELINK_FUNCTION Dual<Real> operator+(Dual<Real> a, Dual<Real> b) {
  return {a.value + b.value, a.derivative + b.derivative};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator-(Dual<Real> a, Dual<Real> b) {
  return {a.value - b.value, a.derivative - b.derivative};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator*(Dual<Real> a, Dual<Real> b) {
  return {a.value * b.value, a.derivative * b.value + a.value * b.derivative};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator/(Dual<Real> a, Dual<Real> b) {
  const Real inverse = 1 / b.value;
  const Real quotient = a.value * inverse;
  return {quotient, (a.derivative - quotient * b.derivative) * inverse};
}

// A compiler may not drop a product with a zero derivative, so constants have operators of their own.
template <class Real> FORCELINK_FUNCTION Dual<Real> operator+(Dual<Real> a, sdk::Plain auto b) {
  return {a.value + Real(b), a.derivative};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator+(sdk::Plain auto a, Dual<Real> b) {
  return b + a;
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator-(Dual<Real> a, sdk::Plain auto b) {
  return {a.value - Real(b), a.derivative};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator-(sdk::Plain auto a, Dual<Real> b) {
  return {Real(a) - b.value, -b.derivative};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator*(Dual<Real> a, sdk::Plain auto b) {
  return {a.value * Real(b), a.derivative * Real(b)};
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator*(sdk::Plain auto a, Dual<Real> b) {
  return b * a;
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator/(Dual<Real> a, sdk::Plain auto b) {
  return a * (1 / Real(b));
}
template <class Real> FORCELINK_FUNCTION Dual<Real> operator/(sdk::Plain auto a, Dual<Real> b) {
  const Real inverse = 1 / b.value;
  const Real quotient = Real(a) * inverse;
  return {quotient, -quotient * inverse * b.derivative};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_COMPARISON(op)                                                               \
  template <class Real> FORCELINK_FUNCTION bool operator op(Dual<Real> a, Dual<Real> b) {      \
    return a.value op b.value;                                                                 \
  }                                                                                            \
  template <class Real> FORCELINK_FUNCTION bool operator op(Dual<Real> a, sdk::Plain auto b) { \
    return a.value op Real(b);                                                                 \
  }                                                                                            \
  template <class Real> FORCELINK_FUNCTION bool operator op(sdk::Plain auto a, Dual<Real> b) { \
    return Real(a) op b.value;                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
FORCELINK_COMPARISON(==)
FORCELINK_COMPARISON(!=)
FORCELINK_COMPARISON(<)
FORCELINK_COMPARISON(>)
FORCELINK_COMPARISON(<=)
FORCELINK_COMPARISON(>=)
#undef FORCELINK_COMPARISON

/// A number without its derivative, for finding a place in a table.
template <class Real> FORCELINK_FUNCTION Real value_of(Dual<Real> x) { return x.value; }
template <sdk::Plain T> FORCELINK_FUNCTION T value_of(T x) { return x; }

}  // namespace FORCELINK_SDK
}  // namespace forcelink
