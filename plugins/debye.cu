// Debye-Hueckel screened charges: prefactor q_i q_j exp(-kappa r) / r
#include <forcelink/plugin.hpp>

struct Debye {
  forcelink::real prefactor, kappa;

  void prepare(forcelink::Setup& setup) { setup.zero_without("charge"); }

  template <class T> __device__ T energy(T r, forcelink::Charges q) const {
    return prefactor * q.product * exp(-kappa * r) / r;
  }
};

FORCELINK_PAIR_POTENTIAL(debye, Debye, prefactor, kappa);
