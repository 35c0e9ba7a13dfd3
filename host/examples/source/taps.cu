// A cosine series whose length, TAPS, is a constant from the config.
#include <cmath>

#include <forcelink/plugin.hpp>

template <int count> struct Taps {
  forcelink::real w[count];

  template <class T> __device__ T energy(T r) const {
    T sum = 0;
    for (int k = 0; k < count; ++k) sum += w[k] * (1 + std::cos((2 * k + 1) * M_PI * r));
    return sum;
  }
};

FORCELINK_PAIR_POTENTIAL(taps, Taps<TAPS>, w);
