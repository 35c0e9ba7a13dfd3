// London's attraction, and any repulsion: c12 / r^12 - c6 / r^6
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Dispersion {
  real c6, c12 = 0;

  void prepare(Setup& setup) const {
    Setup::require(c6 >= 0, "c6 cannot be negative");
    if (c6 == 0 && c12 == 0) setup.zero_everywhere();
  }

  __device__ real energy(real r) const { return (c12 / pow(r, 6) - c6) / pow(r, 6); }
  __device__ real force_over_r(DistanceSquared r2) const {
    const real inverse = 1 / r2.value, sixth = pow(inverse, 3);
    return (12 * c12 * sixth - 6 * c6) * sixth * inverse;
  }

  // For "long_range", as in Essmann et al., J. Chem. Phys. 103, 8577 (1995). Past the cutoff, two types have
  // the geometric mean of their own c6.
  [[nodiscard]] Weight weight() const { return {.factor = sqrt(double{c6})}; }
  static double short_range(double r, double alpha) {
    const double x = alpha * alpha * r * r;
    return -(1 + x + x * x / 2) * exp(-x) / pow(r, 6);
  }
  static double spectrum(double k, double alpha) {
    const double b = k / (2 * alpha);
    return -pow(sqrt(M_PI) * alpha, 3) / 3 *
           ((1 - 2 * b * b) * exp(-b * b) + 2 * sqrt(M_PI) * b * b * b * erfc(b));
  }
};

FORCELINK_PAIR_POTENTIAL(dispersion, Dispersion, c6, c12);
