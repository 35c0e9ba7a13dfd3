// What registering a force means in device code: a function of the ABI's signature, and a pointer to it.
#pragma once

#include <forcelink/sdk/adapters.hpp>
#include <forcelink/sdk/many_body.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

template <class Real> struct DevicePairInputs {
  Real r_squared;
  const Real* others;

  __host__ __device__ Real operator[](int slot) const {
    return slot == FORCELINK_PAIR_R_SQUARED ? r_squared : others[slot];
  }
};

template <class Result, class Kind, class Real>
__device__ __forceinline__ Result device_pair(const void* law, Real r_squared, const Real* in, Real* more,
                                              int32_t stage) {
  if constexpr (HasNeighborhood<Kind>) {
    if (stage == FORCELINK_STAGE_NEIGHBORHOOD)
      return {Kind::Around::evaluate(*static_cast<const typename Kind::Law*>(law), in, int(r_squared), more),
              0};
  }
  Result result{};
  at_stage<Kind>(stage, [&]<class Stage>(Stage /*stage*/) {
    Real out[Stage::outputs];
    Stage::evaluate(*static_cast<const typename Kind::Law*>(law), DevicePairInputs<Real>{r_squared, in}, out);
    for (int slot = FORCELINK_PAIR_OUTPUTS; slot < Stage::outputs; ++slot) more[slot] = out[slot];
    result = {out[FORCELINK_PAIR_ENERGY], out[FORCELINK_PAIR_FORCE_OVER_R]};
  });
  return result;
}

template <class Kind>
__device__ __forceinline__ void device_field(const void* law, const double* in, double* out, int32_t stage) {
  at_stage<Kind>(stage, [&]<class Stage>(Stage /*stage*/) {
    Stage::evaluate(*static_cast<const typename Kind::Law*>(law), in, out);
  });
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink

// The pointer keeps the function in the image. __forceinline__ holds across a link with LTO, so a fused
// kernel keeps no call however large the law is.
#define FORCELINK_DEVICE_ENTRY(id, bits, Result, parameters, ...)                                            \
  extern "C" __device__ __forceinline__ Result FORCELINK_SYMBOL(function, id, bits) parameters {             \
    return __VA_ARGS__;                                                                                      \
  }                                                                                                          \
  extern "C" {                                                                                               \
  __device__ Result(*FORCELINK_SYMBOL(pointer, id, bits)) parameters = FORCELINK_SYMBOL(function, id, bits); \
  }

#define FORCELINK_REGISTER_AS(Kind, bits, Real, id, name, model, address, ...)                           \
  FORCELINK_DEVICE_ENTRY(id, bits, forcelink_pair_result_f##bits,                                        \
                         (const void* forcelink_law, Real forcelink_r2, const Real* forcelink_in,        \
                          Real* forcelink_out, int32_t forcelink_when),                                  \
                         ::forcelink::sdk::device_pair<forcelink_pair_result_f##bits,                    \
                                                       ::forcelink::sdk::Kind<FORCELINK_LAW(id), Real>>( \
                             forcelink_law, forcelink_r2, forcelink_in, forcelink_out, forcelink_when))

#define FORCELINK_REGISTER_Field(bits, Real, id, name, model, address, ...)                               \
  FORCELINK_DEVICE_ENTRY(                                                                                 \
      id, bits, void,                                                                                     \
      (const void* forcelink_law, const Real* forcelink_in, Real* forcelink_out, int32_t forcelink_when), \
      ::forcelink::sdk::device_field<::forcelink::sdk::Field<FORCELINK_LAW(id), Real>>(                   \
          forcelink_law, forcelink_in, forcelink_out, forcelink_when))

#define FORCELINK_REGISTER_Object(bits, Real, id, ...)                                          \
  FORCELINK_REGISTER_AS(Pair, bits, Real, id, __VA_ARGS__)                                      \
  extern "C" __device__ int32_t FORCELINK_SYMBOL(lifetime, id, bits)(const void* forcelink_law, \
                                                                     int32_t forcelink_begin) { \
    static_cast<const FORCELINK_LAW(id)*>(forcelink_law)->set_lifetime(forcelink_begin != 0);   \
    return 0;                                                                                   \
  }
