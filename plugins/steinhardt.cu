// Steinhardt's bond order q_l of each particle, from the directions to its neighbours. With none it is 0.
#include <forcelink/plugin.hpp>

using namespace forcelink;

struct Steinhardt {
  static constexpr int most = 10;
  using Harmonics = Row<2 * most + 1>;  // the real ones, scaled so that their squares add up to 1

  int l = 6;

  void prepare(Setup& setup) const { setup.require(l >= 1 && l <= most, "l must be from 1 to 10"); }

  __device__ void sum(Vec3<real> d, Sum<"harmonics", Harmonics>& harmonics, Sum<"count">& count) const {
    const Vec3<real> u = d / norm(d);
    real cosine = 1, sine = 0,
         diagonal = 1;  // (x + iy)^m, and the scaled Legendre function of degree m over that
    for (int m = 0; m <= l; ++m) {
      real legendre = diagonal, below = 0;
      for (int n = m + 1; n <= l; ++n) {
        const real next = ((2 * n - 1) * u.z * legendre - sqrt(real((n - 1) * (n - 1) - m * m)) * below) /
                          sqrt(real(n * n - m * m));
        below = legendre, legendre = next;
      }
      harmonics.value[2 * m] = legendre * cosine;
      if (m > 0) harmonics.value[2 * m - 1] = legendre * sine;
      diagonal *= m == 0 ? 1 : sqrt(real(2 * m + 1) / real(2 * m + 2));
      const real turned = cosine * u.x - sine * u.y;
      sine = cosine * u.y + sine * u.x, cosine = turned;
    }
    count.value = 1;
  }

  __device__ void update(Own<"harmonics", Harmonics> harmonics, Own<"count"> count,
                         Set<"order">& order) const {
    real squares = 0;
    for (const real part : harmonics.value.numbers) squares += part * part;
    order.value = sqrt(squares) / max(count.value, 1);
  }
};

FORCELINK_OBSERVABLE(steinhardt, Steinhardt, l);
