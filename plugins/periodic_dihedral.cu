// Periodic dihedral: k (1 + cos(n phi - phi0)), where trans is phi = pi
#include <forcelink/plugin.hpp>

struct PeriodicDihedral {
  forcelink::real k, phi0;
  int n;

  void prepare(forcelink::Setup& setup) const {
    // The slack is for a 2 pi that was rounded up.
    setup.require(abs(phi0) < 2 * M_PI + 0.02, "phi0 must be in radians, from -2 pi to 2 pi");
  }

  template <class T> __device__ T energy(T phi) const { return k * (1 + cos(n * phi - phi0)); }
};

FORCELINK_DIHEDRAL_POTENTIAL(periodic_dihedral, PeriodicDihedral, k, n, phi0);
