// Lennard-Jones, times CHARMM's switching function from `inner` to the cutoff.
// Brooks et al., J. Comput. Chem. 4, 187 (1983)
#include <forcelink/plugin.hpp>

using forcelink::real;

struct LjCharmm {
  real epsilon, sigma, inner;
  real outer_squared = 0, inverse_width = 0;

  void prepare(forcelink::Setup& setup) {
    setup.require(inner >= 0 && inner < setup.cutoff,
                  "it needs a cutoff, and inner must be from 0 to below that");
    outer_squared = real(setup.cutoff * setup.cutoff);
    inverse_width = real(1 / (setup.cutoff * setup.cutoff - double{inner} * inner));
    if (epsilon == 0) setup.zero_everywhere();
  }

  /// 1 up to `inner`, and 0 from the cutoff on.
  __device__ real left(real r2) const {
    return max(real(0), min(real(1), (outer_squared - r2) * inverse_width));
  }

  __device__ real energy(real r) const {
    const real s6 = pow(sigma * (1 / r), 6), x = left(r * r);
    return 4 * epsilon * s6 * (s6 - 1) * x * x * (3 - 2 * x);
  }

  __device__ real force_over_r(forcelink::DistanceSquared r2) const {
    const real inverse = 1 / r2.value, s6 = pow(sigma * sigma * inverse, 3), x = left(r2.value);
    return 24 * epsilon * s6 * x *
           ((2 * s6 - 1) * inverse * x * (3 - 2 * x) + 2 * (s6 - 1) * (1 - x) * inverse_width);
  }
};

FORCELINK_PAIR_POTENTIAL(lj_charmm, LjCharmm, epsilon, sigma, inner);
