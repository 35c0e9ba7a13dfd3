// Whole powers, as a few multiplications that leave a loop over pairs fit to be vectorised.
//
// g++ copies such a loop for each outcome of a test that is the same for all pairs, but only four tests deep,
// and the outer tests first. So whether an exponent is whole must stay the only outer test of a power.
#pragma once

#include <forcelink/sdk/platform.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// `a` if `is_a` is 1, and `b` if it is 0, with no test.
template <class Real> FORCELINK_FUNCTION Real either(int is_a, Real a, Real b) {
#if defined(__GNUC__) && !defined(__CUDACC__)
  using Bits = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  return __builtin_bit_cast(
      Real, (__builtin_bit_cast(Bits, a) & -Bits(is_a)) | (__builtin_bit_cast(Bits, b) & (Bits(is_a) - 1)));
#else
  return is_a != 0 ? a : b;
#endif
}

/// A number as a whole number from -63 to 63, if it is one.
template <class Real> class SmallWhole {
 public:
  FORCELINK_FUNCTION explicit SmallWhole(Real n) : number_(n), small_(either(::fabs(n) < 64, n, Real(0))) {}

  [[nodiscard]] FORCELINK_FUNCTION bool exists() const {
    // This sum rounds to a whole number. g++ takes it out of a loop, which it does not do for trunc().
    constexpr auto large = Real(sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52);
    return (small_ + large) - large == number_;
  }
  [[nodiscard]] FORCELINK_FUNCTION int value() const { return int(small_); }

 private:
  Real number_, small_;
};

/// For an exponent from 0 to `most`, which is 63 or less.
template <int most, class Real> FORCELINK_FUNCTION Real power_by_squares(Real base, int exponent) {
#ifdef __CUDA_ARCH__
  // From the highest bit down, the powers 6 and 12, or 7 and 13, share all but one of their products. A
  // product with 1 would stay, since it flushes a denormal.
  Real result = 1;
#pragma unroll
  for (int bit = (most + 1) / 2; bit > 0; bit /= 2) {
    if (exponent >= 2 * bit) result *= result;
    if ((exponent & bit) != 0) result = exponent >= 2 * bit ? result * base : base;
  }
#else
  Real square = base;
  Real result = either(exponent & 1, square, Real(1));
  const auto take = [&](int bit) {  // a loop here would keep the caller's from being vectorised
    if (bit > most) return;
    square *= square;
    result *= either((exponent & bit) / bit, square, Real(1));
  };
  take(2), take(4), take(8), take(16), take(32);
#endif
  return result;
}

/// For an exponent from -63 to 63.
template <class Real> FORCELINK_FUNCTION Real whole_power(Real base, int exponent) {
  const int size = exponent < 0 ? -exponent : exponent;
#if defined(__GNUC__) && !defined(__CUDACC__)
  if (__builtin_constant_p(exponent) == 0) {  // then each of its bits has a cost, whether it is 1 or 0
    if (unsigned(exponent) < 16) return power_by_squares<15>(base, exponent);
    const Real power = power_by_squares<63>(base, size);  // whose squares other powers of this base share
    return either(exponent < 0, 1 / power, power);
  }
#endif
  return power_by_squares<63>(exponent < 0 ? 1 / base : base, size);
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
