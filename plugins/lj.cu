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

  // It could be derived, with half as many operations again.
  __device__ real force(real r) const {
    const real s6 = pow(sigma * (1 / r), 6);
    return (48 * epsilon * s6 - 24 * epsilon) * s6 * (1 / r);
  }
};

FORCELINK_PAIR_POTENTIAL(lj, LennardJones, epsilon, sigma);
