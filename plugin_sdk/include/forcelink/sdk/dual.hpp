// Forward-mode differentiation: a number that carries its derivative through arithmetic.
#pragma once

#include <forcelink/sdk/platform.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

/// Plain numbers are converted to its precision, so a literal such as 4.0 brings in no double arithmetic.
/// It does not convert back: passing it to a function of `float` would lose the derivative, and fails to compile.
template <class Real> struct Dual {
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

  friend FORCELINK_FUNCTION Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.derivative + b.derivative}; }
  friend FORCELINK_FUNCTION Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.derivative - b.derivative}; }
  friend FORCELINK_FUNCTION Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.derivative * b.value + a.value * b.derivative};
  }
  friend FORCELINK_FUNCTION Dual operator/(Dual a, Dual b) {
    const Real inverse = 1 / b.value;
    const Real quotient = a.value * inverse;
    return {quotient, (a.derivative - quotient * b.derivative) * inverse};
  }

  // A compiler may not drop a product with a zero derivative, so constants have operators of their own.
  friend FORCELINK_FUNCTION Dual operator+(Dual a, sdk::Plain auto b) { return {a.value + Real(b), a.derivative}; }
  friend FORCELINK_FUNCTION Dual operator+(sdk::Plain auto a, Dual b) { return b + a; }
  friend FORCELINK_FUNCTION Dual operator-(Dual a, sdk::Plain auto b) { return {a.value - Real(b), a.derivative}; }
  friend FORCELINK_FUNCTION Dual operator-(sdk::Plain auto a, Dual b) { return {Real(a) - b.value, -b.derivative}; }
  friend FORCELINK_FUNCTION Dual operator*(Dual a, sdk::Plain auto b) { return {a.value * Real(b), a.derivative * Real(b)}; }
  friend FORCELINK_FUNCTION Dual operator*(sdk::Plain auto a, Dual b) { return b * a; }
  friend FORCELINK_FUNCTION Dual operator/(Dual a, sdk::Plain auto b) { return a * (1 / Real(b)); }
  friend FORCELINK_FUNCTION Dual operator/(sdk::Plain auto a, Dual b) {
    const Real inverse = 1 / b.value;
    const Real quotient = Real(a) * inverse;
    return {quotient, -quotient * inverse * b.derivative};
  }

  friend FORCELINK_FUNCTION bool operator==(Dual a, Dual b) { return a.value == b.value; }
  friend FORCELINK_FUNCTION bool operator<(Dual a, Dual b) { return a.value < b.value; }
  friend FORCELINK_FUNCTION bool operator>(Dual a, Dual b) { return a.value > b.value; }
  friend FORCELINK_FUNCTION bool operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend FORCELINK_FUNCTION bool operator>=(Dual a, Dual b) { return a.value >= b.value; }
};

/// A number without its derivative, for finding a place in a table.
template <class Real> FORCELINK_FUNCTION Real value_of(Dual<Real> x) { return x.value; }
template <sdk::Plain T> FORCELINK_FUNCTION T value_of(T x) { return x; }

}  // namespace FORCELINK_SDK
}  // namespace forcelink
