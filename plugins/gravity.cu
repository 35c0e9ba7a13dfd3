// Newton's gravity between all pairs, with Plummer's softening: -g m_i m_j / sqrt(r^2 + softening^2)
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Gravity {
  real g, softening;

  static void prepare(Setup& setup) { setup.set_cutoff(INFINITY); }

  [[nodiscard]] __device__ real inverse_distance(Vec3<real> r) const {
    return rsqrt(softening * softening + r.x * r.x + r.y * r.y + r.z * r.z);
  }

  __device__ real energy(Vec3<real> r, Masses m) const { return -g * m.i * inverse_distance(r) * m.j; }

  __device__ Vec3<real> force(Vec3<real> r, Masses m) const {
    const real inverse = inverse_distance(r);
    return r * ((-g * m.i * inverse) * (m.j * inverse) * inverse);
  }
};

FORCELINK_PAIR_POTENTIAL(gravity, Gravity, g, softening);
