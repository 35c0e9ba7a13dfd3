// Forces as a user would first write them, with no thought for speed.
#include <forcelink/plugin.hpp>

struct UserLj {
  forcelink::real epsilon = 1, sigma = 1;

  template <class T> __device__ T energy(T r) const {
    return 4.0 * epsilon * (pow(sigma / r, 12) - pow(sigma / r, 6));
  }
};

struct Custom {
  template <class T> __device__ T energy(T r) const {
    return 4 * (pow(r, -12) - pow(r, -6)) - 0.3 * exp(-pow(r - 1.8, 2) / 0.08);
  }
};

using forcelink::real;

__device__ real twelve_six(real r, const real* p) { return p[0] * pow(r, -13) - p[1] * pow(r, -7); }

struct LjClass : forcelink::PairModel {
  __device__ real energy(real r) const override { return 4 * (pow(r, -12) - pow(r, -6)); }
  __device__ real force(real r) const override { return 48 * pow(r, -13) - 24 * pow(r, -7); }
};

FORCELINK_PAIR_FAMILY(lj_family, 2, twelve_six);
FORCELINK_PAIR_CLASS(lj_class, LjClass);
FORCELINK_PAIR_POTENTIAL(user_lj, UserLj, epsilon, sigma);
FORCELINK_PAIR_POTENTIAL(custom, Custom);
