// Coulomb's law: q_i q_j / (4 pi epsilon_0 dielectric r)
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Coulomb {
  real dielectric = 1;
  real strength = 0;

  void prepare(Setup& setup) {
    Setup::require(dielectric > 0, "dielectric must be positive");
    strength = real(setup.coulomb_constant() / dielectric);
    setup.zero_without("charge");
  }

  template <class T> __device__ T energy(T r, Charges q) const { return strength * q.product / r; }
  __device__ real force_over_r(DistanceSquared r2, Charges q) const {
    const real inverse = rsqrt(r2.value);
    return q.product * (strength * inverse * inverse * inverse);
  }

  // For "long_range": Ewald's split.
  static Weight weight() { return {"charge"}; }
  [[nodiscard]] double short_range(double r, double alpha) const { return strength * erfc(alpha * r) / r; }
  [[nodiscard]] double spectrum(double k, double alpha) const {
    return 4 * M_PI * strength * exp(-k * k / (4 * alpha * alpha)) / (k * k);
  }
};

FORCELINK_PAIR_POTENTIAL(coulomb, Coulomb, dielectric);
