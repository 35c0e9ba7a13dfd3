// Lennard-Jones: 4 epsilon [(sigma/r)^12 - (sigma/r)^6]
#include <forcelink/plugin.hpp>

using forcelink::real;

struct LennardJones {
  real epsilon, sigma;

  void prepare(forcelink::Setup& setup) const {
    if (epsilon == 0) setup.zero_everywhere();
  }

  __device__ real energy(real r) const {
    const real s6 = pow(sigma * (1 / r), 6);
    return 4 * epsilon * s6 * (s6 - 1);
  }

  // The force could be derived, but this needs no square root.
  __device__ real force_over_r(forcelink::DistanceSquared r2) const {
    const real inverse = 1 / r2.value, s6 = pow(sigma * sigma * inverse, 3);
    return (48 * epsilon * s6 - 24 * epsilon) * s6 * inverse;
  }
};

FORCELINK_PAIR_POTENTIAL(lj, LennardJones, epsilon, sigma);
