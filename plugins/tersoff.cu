// Tersoff's bond-order potential, from the files of LAMMPS's tersoff: Phys. Rev. B 39, 5566 (1989)
#include <forcelink/plugin.hpp>

#include "triplet_file.hpp"

using namespace forcelink;

struct Tersoff {
  struct Entry {
    real m, gamma, lambda3, c, d, cos0, n, beta, lambda2, b, middle, half_width, lambda1, a;

    template <class T> __device__ T fade(T r) const {
      if (r <= middle - half_width) return 1;
      if (r >= middle + half_width) return 0;
      return (1 - sin((r - middle) * (real(M_PI / 2) / half_width))) / 2;
    }
  };

  File file;
  Text elements = "";
  ByTriplet<Entry> table;

  void prepare(Setup& setup) {
    double cutoff = 0;
    table.fill<14>(setup, file, elements, "tersoff", [&](const double* x, const auto& require) {
      require(x[0] == 1 || x[0] == 3, "m must be 1 or 3");
      for (int k = 0; k < 14; ++k)
        require(x[k] >= 0 || k == 2 || k == 5, "only lambda3 and costheta0 can be negative");
      require(x[11] <= x[10] && x[4] > 0, "D cannot be more than R, and d cannot be 0");
      cutoff = max(cutoff, x[10] + x[11]);
      return Entry{real(x[0]), real(x[1]), real(x[2]), real(x[3]),  real(x[4]),  real(x[5]),  real(x[6]),
                   real(x[7]), real(x[8]), real(x[9]), real(x[10]), real(x[11]), real(x[12]), real(x[13])};
    });
    setup.set_cutoff(cutoff);
  }

  /// A term of zeta. The angular part is so written that nothing cancels in single precision.
  template <class T> __device__ T bond_sum(T r_ij, T r_ik, T cosine, Three<"type"> type) const {
    const Entry& p = table.of(type.i, type.j, type.k);
    const T off = pow(cosine - p.cos0, 2), lead = p.lambda3 * (r_ij - r_ik);
    const T term = p.fade(r_ik) * p.gamma * (1 + pow(p.c / p.d, 2) * off / (p.d * p.d + off));
    return p.lambda3 == 0 ? term : term * exp(min(p.m == 3 ? pow(lead, 3) : lead, 69.0776));
  }

  /// The bond order (1 + (beta zeta)^n)^(-1/2n) goes by logarithms, since the power would overflow.
  template <class T> __device__ T bond_energy(T r, T zeta, Types type) const {
    const Entry& p = table.of(type.i, type.j, type.j);
    if (r >= p.middle + p.half_width) return 0;
    T weakening = 0;
    if (p.beta * zeta > 1e-30) {
      const T x = p.n * log(p.beta * zeta);
      weakening = (x > 0 ? x + log1p(exp(-x)) : log1p(exp(x))) / (2 * p.n);
    }
    return p.fade(r) * (p.a * exp(-p.lambda1 * r) - p.b * exp(-p.lambda2 * r - weakening));
  }
};

FORCELINK_MANY_BODY_POTENTIAL(tersoff, Tersoff, file, elements);
