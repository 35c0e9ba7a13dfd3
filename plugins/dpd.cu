// Dissipative particle dynamics, after Groot and Warren, J. Chem. Phys. 107, 4423 (1997)
#include <forcelink/plugin.hpp>

using forcelink::real;

struct Dpd {
  real a, gamma, temperature;
  real cutoff = 0, noise_amplitude = 0;

  void prepare(forcelink::Setup& setup) {
    setup.require(setup.cutoff > 0,
                  "its weight depends on one \"cutoff\" for all pairs, so it cannot serve as a bond");
    setup.require(gamma >= 0 && temperature >= 0, "gamma and temperature must not be negative");
    cutoff = real(setup.cutoff);
    // Fluctuation balances dissipation. Without an integrator there is no time step, and so no noise.
    if (setup.dt > 0) noise_amplitude = real(sqrt(2.0 * gamma * setup.boltzmann * temperature / setup.dt));
  }

  __device__ real weight(real r) const { return 1 - r * (1 / cutoff); }

  __device__ real energy(real r) const { return a * cutoff * pow(weight(r), 2) / 2; }

  __device__ real force(real r, forcelink::RelativeVelocity v, forcelink::Noise noise) const {
    const real w = weight(r);
    return w * (a - gamma * w * v.radial + noise_amplitude * noise.value);
  }
};

FORCELINK_PAIR_POTENTIAL(dpd, Dpd, a, gamma, temperature);
