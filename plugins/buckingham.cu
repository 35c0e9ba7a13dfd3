// Buckingham: a exp(-r/rho) - c / r^6
#include <forcelink/plugin.hpp>

struct Buckingham {
  forcelink::real a, rho, c;

  void prepare(forcelink::Setup& setup) const { setup.require(rho > 0, "rho must be positive"); }

  template <class T> __device__ T energy(T r) const { return a * exp(-r / rho) - c * pow(r, -6); }
};

FORCELINK_PAIR_POTENTIAL(buckingham, Buckingham, a, rho, c);
