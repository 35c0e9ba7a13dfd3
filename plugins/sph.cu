// Weakly compressible smoothed-particle hydrodynamics: Wendland's kernel, the continuity equation, Tait's
// equation of state and Monaghan's viscosity. The particles need a "density" to start from.
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Sph {
  real h, rest_density, sound_speed;  // the kernel reaches 2 h
  real alpha;                         // of the viscosity
  real scale = 0;

  void prepare(Setup& setup) {
    setup.require(h > 0 && rest_density > 0 && sound_speed > 0,
                  "h, rest_density and sound_speed must be positive");
    setup.require(setup.inertia == 1, "it needs lj or si units");
    setup.set_cutoff(2 * h);
    const int dimensions = setup.dimensions;
    scale = real(5 * (dimensions == 2 ? 7 / (4 * M_PI) : 21 / (16 * M_PI)) / pow(double(h), dimensions + 1));
  }

  /// -dW/dr
  [[nodiscard]] __device__ real steepness(real r) const { return scale * (r / h) * pow(1 - r / (2 * h), 3); }

  __device__ void sum(real r, RelativeVelocity v, Masses m, Rate<"density">& rate) const {
    rate.value = -m.j * steepness(r) * v.radial;
  }

  // The energy is that of compression.
  __device__ real update(Own<"density"> density, Own<"mass"> m, Set<"pressure">& pressure) const {
    const real x = density.value / rest_density, stiffness = sound_speed * sound_speed / 7;
    pressure.value = stiffness * rest_density * (pow(x, 7) - 1);
    return m.value * stiffness * ((pow(x, 6) - 1) / 6 + 1 / x - 1);
  }

  __device__ real force(real r, RelativeVelocity v, Masses m, Both<"density"> rho, Both<"pressure"> p) const {
    const real approach = max(0, -v.radial) * h * r / (r * r + h * h / 100);
    const real viscosity = 2 * alpha * sound_speed * approach / (rho.i + rho.j);
    return m.i * m.j * (p.i / (rho.i * rho.i) + p.j / (rho.j * rho.j) + viscosity) * steepness(r);
  }
};

FORCELINK_PAIR_POTENTIAL(sph, Sph, h, rest_density, sound_speed, alpha);
