// Morse: d0 [exp(-2 alpha (r - r0)) - 2 exp(-alpha (r - r0))]
#include <forcelink/plugin.hpp>

struct Morse {
  forcelink::real d0, alpha, r0;

  template <class T> __device__ T energy(T r) const {
    const T decay = exp(-alpha * (r - r0));
    return d0 * decay * (decay - 2);
  }
};

FORCELINK_PAIR_POTENTIAL(morse, Morse, d0, alpha, r0);
