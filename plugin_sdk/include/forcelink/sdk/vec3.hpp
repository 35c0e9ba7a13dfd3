// Vectors and rotations, of plain or dual numbers.
#pragma once

#include <forcelink/sdk/platform.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

template <class T> struct Vec3 {
  T x{}, y{}, z{};

  template <class U> FORCELINK_FUNCTION operator Vec3<U>() const { return {U(x), U(y), U(z)}; }
  FORCELINK_FUNCTION Vec3 operator-() const { return {-x, -y, -z}; }
  FORCELINK_FUNCTION Vec3& operator+=(auto b) { return *this = *this + b; }
  FORCELINK_FUNCTION Vec3& operator-=(auto b) { return *this = *this - b; }
  FORCELINK_FUNCTION Vec3& operator*=(auto b) { return *this = *this * b; }
  FORCELINK_FUNCTION Vec3& operator/=(auto b) { return *this = *this / b; }
};

/// Vec3{1, 1, 0} is of reals, so that its length is not cut to a whole number.
template <class X, class Y, class Z> Vec3(X x, Y y, Z z) -> Vec3<decltype(x + y + z + real())>;

template <class A, class B> FORCELINK_FUNCTION auto operator+(Vec3<A> a, Vec3<B> b) {
  return Vec3<decltype(a.x + b.x)>{a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class A, class B> FORCELINK_FUNCTION auto operator-(Vec3<A> a, Vec3<B> b) { return a + -b; }
template <class A, class B> FORCELINK_FUNCTION auto operator*(Vec3<A> a, B b) {
  return Vec3<decltype(a.x * b)>{a.x * b, a.y * b, a.z * b};
}
template <class A, class B> FORCELINK_FUNCTION auto operator*(A a, Vec3<B> b) { return b * a; }
template <class A, class B> FORCELINK_FUNCTION auto operator/(Vec3<A> a, B b) { return a * (A(1) / b); }

/// A rotation. A particle's orientation turns its own axes into those of the box.
template <class T> struct Quaternion {
  T w = 1, x{}, y{}, z{};

  FORCELINK_FUNCTION Vec3<T> rotate(Vec3<real> v) const {
    const Vec3<T> t{2 * (y * v.z - z * v.y), 2 * (z * v.x - x * v.z), 2 * (x * v.y - y * v.x)};
    return v + t * w + Vec3<T>{y * t.z - z * t.y, z * t.x - x * t.z, x * t.y - y * t.x};
  }
};

}  // namespace FORCELINK_SDK
}  // namespace forcelink
