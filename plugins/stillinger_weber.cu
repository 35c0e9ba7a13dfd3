// Stillinger and Weber's potential, from the files of LAMMPS's sw: Phys. Rev. B 31, 5262 (1985)
#include <forcelink/plugin.hpp>

#include "triplet_file.hpp"

using namespace forcelink;

/// Where a file's entries for the two orders of a pair, or of two neighbours, differ, LAMMPS takes either by
/// chance. This takes the mean of both.
struct StillingerWeber {
  struct Entry {
    real sigma, end, cutoff, gamma, stiffness, cos0, strength, b, p, q;

    template <class T> __device__ T fade(T r, real rate) const {
      return r < cutoff ? exp(rate * sigma / (r - end)) : 0;
    }
    template <class T> __device__ T bend(T cosine) const { return stiffness * pow(cosine - cos0, 2); }
  };

  File file;
  Text elements = "";
  ByTriplet<Entry> table;

  void prepare(Setup& setup) {
    double longest = 0;
    table.fill<11>(setup, file, elements, "sw", [&](const double* x, const auto& require) {
      for (int k = 0; k < 11; ++k) require(x[k] >= 0 || k == 5, "only costheta0 can be negative");
      const double epsilon = x[0], sigma = x[1], end = x[2] * sigma, gamma = x[4],
                   tolerance = min(x[10], 0.01);
      const double cutoff = end + (tolerance > 0 ? min(gamma, 1) * sigma / log(tolerance) : 0);
      longest = max(longest, cutoff);
      return Entry{real(sigma),          real(end),  real(cutoff),         real(gamma),
                   real(x[3] * epsilon), real(x[5]), real(x[6] * epsilon), real(x[7]),
                   real(x[8]),           real(x[9])};
    });
    setup.set_cutoff(longest);
  }

  template <class T> __device__ T bond_energy(T r, Types type) const {
    const Entry& p = table.of(type.i, type.j, type.j);
    return p.fade(r, 1) * p.strength * (p.b * pow(p.sigma / r, p.p) - pow(p.sigma / r, p.q));
  }

  template <class T> __device__ T triplet(T r_ij, T r_ik, T cosine, Three<"type"> type) const {
    const Entry &to_j = table.of(type.i, type.j, type.j), &to_k = table.of(type.i, type.k, type.k);
    const T bend =
        table.of(type.i, type.j, type.k).bend(cosine) + table.of(type.i, type.k, type.j).bend(cosine);
    return bend / 2 * to_j.fade(r_ij, to_j.gamma) * to_k.fade(r_ik, to_k.gamma);
  }
};

FORCELINK_MANY_BODY_POTENTIAL(stillinger_weber, StillingerWeber, file, elements);
