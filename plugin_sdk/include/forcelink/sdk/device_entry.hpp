// What registering a force means in device code: a function of the ABI's signature, and a pointer to it.
#pragma once

#include <forcelink/sdk/law.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

using PairResult = FORCELINK_PASTE(forcelink_pair_result_f, FORCELINK_PRECISION);

struct DevicePairInputs {
  real r_squared;
  const real* others;

  __host__ __device__ real operator[](int slot) const {
    return slot == FORCELINK_PAIR_R_SQUARED ? r_squared : others[slot];
  }
};

template <class Law>
__device__ __forceinline__ PairResult device_pair(const void* law, real r_squared, const real* in) {
  real out[FORCELINK_PAIR_OUTPUTS];
  Pair<Law>::evaluate(*static_cast<const Law*>(law), DevicePairInputs{r_squared, in}, out);
  return {out[FORCELINK_PAIR_ENERGY], out[FORCELINK_PAIR_FORCE_OVER_R]};
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink

// The pointer keeps the function in the image. __forceinline__ holds across a link with LTO, so a fused
// kernel keeps no call however large the law is.
#define FORCELINK_DEVICE_ENTRY(function, pointer, Result, parameters, call)         \
  extern "C" __device__ __forceinline__ Result function parameters { return call; } \
  extern "C" {                                                                      \
  __device__ Result(*pointer) parameters = function;                                \
  }                                                                                 \
  static_assert(true)

#define FORCELINK_REGISTER_PAIR(name, function, pointer, Law, ...)                                        \
  FORCELINK_DEVICE_ENTRY(                                                                                 \
      function, pointer, ::forcelink::sdk::PairResult,                                                    \
      (const void* forcelink_law, ::forcelink::real forcelink_r2, const ::forcelink::real* forcelink_in), \
      ::forcelink::sdk::device_pair<Law>(forcelink_law, forcelink_r2, forcelink_in))

#define FORCELINK_REGISTER_FIELD(name, function, pointer, Law, ...)                                      \
  FORCELINK_DEVICE_ENTRY(function, pointer, void,                                                        \
                         (const void* forcelink_law, const double* forcelink_in, double* forcelink_out), \
                         ::forcelink::sdk::Field<Law>::evaluate(*static_cast<const Law*>(forcelink_law), \
                                                                forcelink_in, forcelink_out))
