// Mie: C epsilon [(sigma/r)^n - (sigma/r)^m], with C such that the well's depth is epsilon
#include <forcelink/plugin.hpp>

struct Mie {
  forcelink::real epsilon, sigma, n, m;
  forcelink::real prefactor = 0;

  void prepare(forcelink::Setup& setup) {
    setup.require(n > m && m > 0, "the exponents must have n > m > 0");
    prefactor = epsilon * n / (n - m) * pow(n / m, m / (n - m));
  }

  template <class T> __device__ T energy(T r) const {
    const T s = sigma / r;
    return prefactor * (pow(s, n) - pow(s, m));
  }
};

FORCELINK_PAIR_POTENTIAL(mie, Mie, epsilon, sigma, n, m);
