#include <forcelink/forces.hpp>
#include <forcelink/plugin.hpp>

__device__ float lj_function(float r) {
  const float inverse = 1 / r;
  const float sixth = inverse * inverse * inverse * inverse * inverse * inverse;
  return 24 * sixth * (2 * sixth - 1) * inverse;
}

FORCELINK_PAIR_FORCE(lj_function);

#ifndef __CUDACC__
namespace forcelink::benchmark {
Function own_function() { return lj_function; }
}  // namespace forcelink::benchmark
#endif
