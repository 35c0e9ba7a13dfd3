// Tells g++ about glibc's vector maths functions. glibc does so itself only under -ffast-math, which would
// also hide the NaNs that the engine has to see.
#pragma once

#include <forcelink/sdk/platform.hpp>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__CUDACC__)

#define FORCELINK_VECTORISED(name, count)                                                               \
  extern "C"                                                                                            \
      __attribute__((simd("notinbranch"), const)) double name(FORCELINK_##count##_OF(double)) noexcept; \
  extern "C"                                                                                            \
      __attribute__((simd("notinbranch"), const)) float name##f(FORCELINK_##count##_OF(float)) noexcept;
#define FORCELINK_ONE_OF(type) type
#define FORCELINK_TWO_OF(type) type, type

FORCELINK_VECTORISED(exp, ONE)
FORCELINK_VECTORISED(log, ONE)
FORCELINK_VECTORISED(sin, ONE)
FORCELINK_VECTORISED(cos, ONE)
FORCELINK_VECTORISED(pow, TWO)
#if __GLIBC_PREREQ(2, 35)
FORCELINK_VECTORISED(exp2, ONE)
FORCELINK_VECTORISED(expm1, ONE)
FORCELINK_VECTORISED(log2, ONE)
FORCELINK_VECTORISED(log10, ONE)
FORCELINK_VECTORISED(log1p, ONE)
FORCELINK_VECTORISED(cbrt, ONE)
FORCELINK_VECTORISED(tan, ONE)
FORCELINK_VECTORISED(asin, ONE)
FORCELINK_VECTORISED(acos, ONE)
FORCELINK_VECTORISED(atan, ONE)
FORCELINK_VECTORISED(sinh, ONE)
FORCELINK_VECTORISED(cosh, ONE)
FORCELINK_VECTORISED(tanh, ONE)
FORCELINK_VECTORISED(erf, ONE)
FORCELINK_VECTORISED(erfc, ONE)
FORCELINK_VECTORISED(atan2, TWO)
#endif

#undef FORCELINK_VECTORISED
#undef FORCELINK_ONE_OF
#undef FORCELINK_TWO_OF

#endif
