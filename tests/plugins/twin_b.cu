// The twins share every name but that of the force.
#include <forcelink/plugin.hpp>

__constant__ float strength[1] = {7};

__device__ __noinline__ forcelink::real helper(forcelink::real r) { return pow(r, 2); }

struct Force {
  __device__ forcelink::real force(forcelink::real r) const { return strength[0] * helper(r); }
};

FORCELINK_PAIR_POTENTIAL(twin_b, Force);
