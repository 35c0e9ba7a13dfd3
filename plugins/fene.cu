// Finitely extensible nonlinear elastic bond: -k r0^2 ln(1 - (r/r0)^2) / 2, with no repulsive part
#include <forcelink/plugin.hpp>

using forcelink::real;

struct Fene {
  real k, r0;

  void prepare(forcelink::Setup& setup) const { setup.require(r0 > 0, "r0 must be positive"); }

  template <class T> __device__ T energy(T r) const {
    // NaN stops the run. The margin is for the rounding of r, so that a bond of exactly r0 counts as broken.
    constexpr auto margin = real(sizeof(real) == 4 ? 5e-7 : 1e-15);
    const T stretch = r * (r < r0 * (1 - margin) ? 1 / r0 : real(NAN));
    return -k * r0 * r0 / 2 * log1p(-stretch * stretch);
  }
};

FORCELINK_BOND_POTENTIAL(fene, Fene, k, r0);
