// Harmonic spring: k (r - r0)^2 / 2
#include <forcelink/plugin.hpp>

struct Spring {
  forcelink::real k, r0;

  template <class T> __device__ T energy(T r) const { return k * pow(r - r0, 2) / 2; }
};

FORCELINK_PAIR_POTENTIAL(spring, Spring, k, r0);
