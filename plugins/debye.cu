// Debye-Hueckel screened charges: prefactor q_i q_j exp(-kappa r) / r
#include <forcelink/plugin.hpp>

struct Debye {
  forcelink::real prefactor, kappa;

  void prepare(forcelink::Setup& setup) { setup.zero_without("charge"); }

  template <class T> __device__ T energy(T r, forcelink::Charges q) const {
    return prefactor * q.product * exp(-kappa * r) / r;
  }

  // For "long_range", as in Salin and Caillol, J. Chem. Phys. 113, 10459 (2000).
  static forcelink::Weight weight() { return {"charge"}; }
  [[nodiscard]] double short_range(double r, double alpha) const {
    const auto part = [&](double rate) { return exp(rate * r) * erfc(alpha * r + rate / (2 * alpha)); };
    return prefactor * (part(kappa) + part(-kappa)) / (2 * r);
  }
  [[nodiscard]] double spectrum(double k, double alpha) const {
    const double squared = k * k + double{kappa} * kappa;
    return 4 * M_PI * prefactor * exp(-squared / (4 * alpha * alpha)) / squared;
  }
};

FORCELINK_PAIR_POTENTIAL(debye, Debye, prefactor, kappa);
