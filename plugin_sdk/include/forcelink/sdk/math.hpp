// The maths functions of a plugin, for float, double and dual numbers, the same on the CPU and the GPU.
//
// An author's code is compiled inside forcelink_scope. These names therefore hide the global ones (where
// abs(1.5f) can be the integer function), and the author's own helpers hide these in turn.
#pragma once

#include <forcelink/sdk/dual.hpp>
#include <forcelink/sdk/powers.hpp>
#include <forcelink/sdk/vec3.hpp>
#include <forcelink/sdk/vector_libm.hpp>

namespace forcelink_scope {
inline namespace FORCELINK_SDK {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_PLAIN(name)                                     \
  FORCELINK_FUNCTION float name(float x) { return ::name##f(x); } \
  FORCELINK_FUNCTION double name(double x) { return ::name(x); }

// `slope` is the derivative of y = name(x), times dx. The C spelling, namef, is defined too.
#define FORCELINK_DIFFERENTIATE(name, slope)                                                          \
  template <::forcelink::sdk::Integer N> FORCELINK_FUNCTION auto name(N n) {                          \
    return name(::forcelink::real(n));                                                                \
  }                                                                                                   \
  template <class Real> FORCELINK_FUNCTION ::forcelink::Dual<Real> name(::forcelink::Dual<Real> of) { \
    [[maybe_unused]] const Real x = of.value, dx = of.derivative, y = name(x);                        \
    return {y, slope};                                                                                \
  }                                                                                                   \
  FORCELINK_FUNCTION float name##f(float x) { return name(x); }                                       \
  template <class Real> FORCELINK_FUNCTION auto name##f(::forcelink::Dual<Real> x) { return name(x); }

#define FORCELINK_UNARY(name, slope) FORCELINK_PLAIN(name) FORCELINK_DIFFERENTIATE(name, slope)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __CUDA_ARCH__
FORCELINK_PLAIN(rsqrt)
// A quarter of the work of expf. Its error grows with x just as the effect of the rounding of x does.
FORCELINK_FUNCTION float exp(float x) { return ::__expf(x); }
FORCELINK_FUNCTION double exp(double x) { return ::exp(x); }
#else
FORCELINK_PLAIN(exp)
FORCELINK_FUNCTION float rsqrt(float x) { return 1 / ::sqrtf(x); }
FORCELINK_FUNCTION double rsqrt(double x) { return 1 / ::sqrt(x); }
#endif
FORCELINK_PLAIN(sin)
FORCELINK_PLAIN(cos)
FORCELINK_PLAIN(sinh)
FORCELINK_PLAIN(cosh)

// Where a slope is infinite, a constant argument must still give a constant: think of sqrt(max(0, x)).
FORCELINK_UNARY(sqrt, dx == 0 ? 0 : dx / (2 * y))
FORCELINK_UNARY(cbrt, dx == 0 ? 0 : dx / (3 * y * y))
FORCELINK_UNARY(asin, dx == 0 ? 0 : dx * rsqrt(1 - x * x))
FORCELINK_UNARY(acos, dx == 0 ? 0 : -dx * rsqrt(1 - x * x))
FORCELINK_DIFFERENTIATE(rsqrt, -dx* y* y* y / 2)
FORCELINK_DIFFERENTIATE(exp, (dx * y))
FORCELINK_UNARY(exp2, (dx * y * Real(0.69314718055994531)))
FORCELINK_UNARY(expm1, (dx * (y + 1)))
FORCELINK_DIFFERENTIATE(sin, (dx * cos(x)))
FORCELINK_DIFFERENTIATE(cos, -dx* sin(x))
FORCELINK_UNARY(tan, (dx * (1 + y * y)))
FORCELINK_UNARY(atan, dx / (1 + x * x))
FORCELINK_DIFFERENTIATE(sinh, (dx * cosh(x)))
FORCELINK_DIFFERENTIATE(cosh, (dx * sinh(x)))
FORCELINK_UNARY(asinh, (dx * rsqrt(x * x + 1)))
FORCELINK_UNARY(acosh, dx == 0 ? 0 : dx * rsqrt(x * x - 1))
FORCELINK_UNARY(tanh, (dx * (1 - y * y)))
FORCELINK_UNARY(erf, (dx * Real(1.1283791670955126) * exp(-x * x)))
FORCELINK_UNARY(erfc, -dx* Real(1.1283791670955126) * exp(-x * x))
FORCELINK_UNARY(fabs, x<0 ? -dx : x> 0 ? dx : 0)
FORCELINK_UNARY(floor, 0)
FORCELINK_UNARY(ceil, 0)
FORCELINK_UNARY(round, 0)

// Where there is no value, there must be no slope: most steps compute only forces, and a bond that has passed
// the limit of its logarithm would go on with one of the wrong sign.
FORCELINK_UNARY(log, x < 0 ? Real(NAN) : dx / x)
FORCELINK_UNARY(log2, x < 0 ? Real(NAN) : dx / (x * Real(0.69314718055994531)))
FORCELINK_UNARY(log10, x < 0 ? Real(NAN) : dx / (x * Real(2.3025850929940457)))
FORCELINK_UNARY(log1p, x < -1 ? Real(NAN) : dx / (1 + x))
FORCELINK_UNARY(atanh, fabs(x) > 1 ? Real(NAN) : dx / (1 - x * x))

#undef FORCELINK_PLAIN
#undef FORCELINK_DIFFERENTIATE
#undef FORCELINK_UNARY

template <class T> FORCELINK_FUNCTION T abs(T x) {
  if constexpr (::forcelink::sdk::Integer<T>) {
    return x < 0 ? -x : x;
  } else {
    return fabs(x);
  }
}

FORCELINK_FUNCTION constexpr auto min(auto a, auto b) {
  return b < a ? decltype(a + b)(b) : decltype(a + b)(a);
}
FORCELINK_FUNCTION constexpr auto max(auto a, auto b) {
  return a < b ? decltype(a + b)(b) : decltype(a + b)(a);
}
FORCELINK_FUNCTION auto fmin(auto a, auto b) { return forcelink_scope::min(a, b); }
FORCELINK_FUNCTION auto fmax(auto a, auto b) { return forcelink_scope::max(a, b); }
FORCELINK_FUNCTION auto fminf(auto a, auto b) { return forcelink_scope::min(a, b); }
FORCELINK_FUNCTION auto fmaxf(auto a, auto b) { return forcelink_scope::max(a, b); }
FORCELINK_FUNCTION auto hypot(auto a, auto b) { return sqrt(a * a + b * b); }

/// A small whole power is a few multiplications. Any power is taken at the precision of its base.
template <::forcelink::sdk::Floating Real, ::forcelink::sdk::Plain Exponent>
FORCELINK_FUNCTION Real pow(Real base, Exponent exponent) {
  const auto n = Real(exponent);
  const ::forcelink::sdk::SmallWhole<Real> whole(n);
  if (whole.exists()) return ::forcelink::sdk::whole_power(base, whole.value());
  if constexpr (::forcelink::sdk::same<Real, float>) {
    return ::powf(base, n);
  } else {
    return ::pow(base, n);
  }
}

template <::forcelink::sdk::Integer Base, ::forcelink::sdk::Plain Exponent>
FORCELINK_FUNCTION auto pow(Base base, Exponent exponent) {
  return pow(::forcelink::real(base), exponent);
}

template <class Real, ::forcelink::sdk::Plain Exponent>
FORCELINK_FUNCTION ::forcelink::Dual<Real> pow(::forcelink::Dual<Real> base, Exponent exponent) {
  const auto n = Real(exponent);
  using ::forcelink::sdk::either;
#ifndef __CUDA_ARCH__
  // Of the whole exponents, only 0 needs the care that is taken below.
  if (const ::forcelink::sdk::SmallWhole<Real> whole(n - 1); whole.exists()) {
    const int is_zero = int(whole.value() == -1);
    const Real lower = ::forcelink::sdk::whole_power(base.value, whole.value() + is_zero);
    return {lower * either(is_zero, Real(1), base.value), n * base.derivative * lower};
  }
#endif
  const Real lower =
      ::forcelink::sdk::Integer<Exponent> ? pow(base.value, int(exponent) - 1) : pow(base.value, n - 1);
  // Below 1, `lower` is infinite at a base of 0, where the power itself need not be.
  const bool is_at_root = base.value == either(int(n >= 0) & int(n < 1), Real(0), Real(NAN));
  const Real rate = n * base.derivative, slope = rate * lower, value = lower * base.value;
  return {is_at_root ? Real(n == 0) : value, (int(is_at_root) & int(rate == 0)) != 0 ? 0 : slope};
}

template <class Base, class Real> FORCELINK_FUNCTION auto pow(Base base, ::forcelink::Dual<Real> exponent) {
  return exp(exponent * log(::forcelink::Dual<Real>(base)));
}

FORCELINK_FUNCTION auto powf(auto base, auto exponent) { return forcelink_scope::pow(base, exponent); }

FORCELINK_FUNCTION auto atan2(auto y, auto x) {
  using Result = decltype(y + x + 0.0F);
  if constexpr (::forcelink::sdk::same<Result, float>) {
    return ::atan2f(float(y), float(x));
  } else if constexpr (::forcelink::sdk::same<Result, double>) {
    return ::atan2(double(y), double(x));
  } else {
    const Result a = y;
    const Result b = x;
    return Result(
        forcelink_scope::atan2(a.value, b.value),
        (b.value * a.derivative - a.value * b.derivative) / (a.value * a.value + b.value * b.value));
  }
}

template <class A, class B> FORCELINK_FUNCTION auto dot(::forcelink::Vec3<A> a, ::forcelink::Vec3<B> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class A, class B> FORCELINK_FUNCTION auto cross(::forcelink::Vec3<A> a, ::forcelink::Vec3<B> b) {
  return ::forcelink::Vec3<decltype(a.x * b.x)>{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z,
                                                a.x * b.y - a.y * b.x};
}

template <class T> FORCELINK_FUNCTION auto norm(::forcelink::Vec3<T> a) { return sqrt(dot(a, a)); }

#ifndef __CUDACC__
// CUDA's fast intrinsics, so that a law that uses them also runs on the CPU.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
inline float __expf(float x) { return exp(x); }
inline float __logf(float x) { return log(x); }
inline float __log2f(float x) { return log2(x); }
inline float __sinf(float x) { return sin(x); }
inline float __cosf(float x) { return cos(x); }
inline float __powf(float x, float y) { return pow(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __frsqrt_rn(float x) { return rsqrt(x); }
inline float __fsqrt_rn(float x) { return sqrt(x); }
inline float __fmaf_rn(float x, float y, float z) { return x * y + z; }
inline float __saturatef(float x) { return min(max(0.0F, x), 1.0F); }
template <class T> T __ldg(const T* address) { return *address; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#endif

}  // namespace FORCELINK_SDK
}  // namespace forcelink_scope
