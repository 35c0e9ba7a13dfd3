// Lets one plugin source serve nvcc, NVRTC and the host compiler, at either precision.
#pragma once

#include <forcelink/abi.h>

// The plugin builder sets these for each compilation. The defaults are for editors.
#ifndef FORCELINK_PRECISION
#define FORCELINK_PRECISION 32
#endif
#ifndef FORCELINK_PREFIX
#define FORCELINK_PREFIX forcelink_unbuilt
#endif

#if defined(__CUDACC_RTC__)
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#else
#include <math.h>  // NOLINT(modernize-deprecated-headers): the C++ overloads must be global too, as in CUDA
#endif

#ifndef __CUDACC__
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __host__
#define __device__
#define __constant__ constexpr  // what the host wrote to one, the GPU would never see
#define __forceinline__ inline
#define __noinline__
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#endif

// A driver is the one source that is not moved into forcelink_scope, and then only on the host.
#if defined(FORCELINK_DRIVER) && !defined(__CUDACC__)
#define FORCELINK_UNWRAPPED
#endif

#define FORCELINK_FUNCTION __host__ __device__ __forceinline__

#define FORCELINK_PASTE(a, b) FORCELINK_PASTE_EXPANDED(a, b)
#define FORCELINK_PASTE_EXPANDED(a, b) a##b

// Inline code is merged by name when plugins are linked together. So each revision of these headers, at each
// precision, has a namespace of its own.
#define FORCELINK_SDK FORCELINK_PASTE(sdk1_f, FORCELINK_PRECISION)

namespace forcelink {
inline namespace FORCELINK_SDK {

/// The precision of pair laws: float in a `mixed` run, double in a `double` run. A driver program is compiled
/// once for both, and there it is double.
#if FORCELINK_PRECISION == 32
using real = float;  // NOLINT(readability-identifier-naming)
#else
using real = double;
#endif

namespace sdk {

// NVRTC has no <type_traits>.
template <class A, class B> inline constexpr bool same = false;
template <class A> inline constexpr bool same<A, A> = true;

template <class T>
concept Floating = same<T, float> || same<T, double>;
template <class T>
concept Integer = requires(T n) {
  n << 1;
};
template <class T>
concept Plain = Floating<T> || Integer<T>;

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
