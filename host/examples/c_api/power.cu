#include <forcelink/plugin.hpp>

// The energy is strength / r^POWER. POWER comes from the entry's "constants", so the loop is unrolled.
struct Power {
  forcelink::real strength = 1;

  template <class T> __device__ T energy(T r) const {
    T product = r;
    for (int k = 1; k < POWER; ++k) product = product * r;
    return strength / product;
  }
};

FORCELINK_PAIR_POTENTIAL(power, Power, strength);
