// Yukawa: a exp(-kappa r) / r
#include <forcelink/plugin.hpp>

struct Yukawa {
  forcelink::real a, kappa;

  template <class T> __device__ T energy(T r) const { return a * exp(-kappa * r) / r; }
};

FORCELINK_PAIR_POTENTIAL(yukawa, Yukawa, a, kappa);
