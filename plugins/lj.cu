// Lennard-Jones: 4 epsilon [(sigma/r)^12 - (sigma/r)^6]
#include <forcelink/plugin.hpp>

struct LennardJones {
  forcelink::real epsilon, sigma;

  template <class T> __device__ T energy(T r) const {
    const T s6 = pow(sigma / r, 6);
    return 4 * epsilon * s6 * (s6 - 1);
  }
};

FORCELINK_PAIR_POTENTIAL(lj, LennardJones, epsilon, sigma);
