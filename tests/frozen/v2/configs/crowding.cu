#include <forcelink/plugin.hpp>

struct Crowding {
  __device__ void sum(forcelink::real r, forcelink::Sum<"rho">& rho) const { rho.value = pow(r, -POWER); }
};
FORCELINK_OBSERVABLE(crowding, Crowding);
