// The embedded-atom method, from the files of LAMMPS's eam/alloy (setfl), eam/fs and eam (funcfl):
// U = sum over i of F(rho_i) + sum over pairs of phi(r), where rho_i is the sum over j of f(r)
#include <forcelink/plugin.hpp>
#include <forcelink/sdk/elements.hpp>

#include "eam_file.hpp"

using namespace forcelink;

struct alignas(16) Cubic {
  real a, b, c, d;
};

/// Functions that are tabulated at the same evenly spaced points, with a cubic from each point to the next.
struct Curves {
  Buffer<Cubic> cubics;
  int points = 0;
  real per_length = 0;

  template <class T> __device__ T on_piece(int curve, int k, T t) const {
    const Cubic piece = cubics[curve * points + k];  // g++ vectorises the sum only with this copy
    return piece.a + t * (piece.b + t * (piece.c + t * piece.d));
  }

  /// Past the last point, it goes on in a straight line.
  template <class T> __device__ T extended(int curve, T x) const {
    const T place = x * per_length;
    const int k = int(min(max(real(0), value_of(place)), real(points - 1)));
    return on_piece(curve, k, place - k);
  }

  /// Past the last point, it keeps its value and its slope, as in LAMMPS. `r` is not negative.
  template <class T> __device__ T held(int curve, T r) const {
    T place = r * per_length;
    place.value = min(real(points - 1), place.value);
    const int k = int(place.value);
    return on_piece(curve, k, place - k);
  }

  Cubic* allocate(Setup& setup, const Grid& grid, double curves) {
    setup.require(curves * grid.points <= 3e7,
                  "the tables for all pairs of types are too large: use fewer types");
    points = grid.points;
    per_length = real(1 / grid.spacing);
    return setup.allocate(cubics, int(curves) * points);
  }
};

/// Hermite's cubics through the first `count` values of `y`, with LAMMPS's slopes from up to five points.
/// Near a value that is not finite the cubics are not, and a particle that gets there stops the run.
template <class Values> void fit(Cubic* to, int count, const Values& y) {
  for (int k = 0; k < count; ++k) {
    const int margin = min(k, count - 1 - k);
    const double slope = margin >= 2   ? (8 * (y(k + 1) - y(k - 1)) - (y(k + 2) - y(k - 2))) / 12
                         : margin == 1 ? (y(k + 1) - y(k - 1)) / 2
                         : k == 0      ? y(1) - y(0)
                                       : y(k) - y(k - 1);
    to[k] = {real(y(k)), real(slope), 0, 0};
    if (k == 0) continue;
    const double rise = y(k) - y(k - 1);
    to[k - 1].c = real(3 * rise - 2 * to[k - 1].b - slope);
    to[k - 1].d = real(to[k - 1].b + slope - 2 * rise);
  }
}

/// The curves are by type, not by element, so that the loops over pairs look nothing else up.
struct Eam {
  File file;
  Text elements = "";
  Curves embeddings, radial;  // the latter holds the densities f, and then r phi for each pair of types
  int density_stride = 0;     // 0 unless a density depends on the type that receives it
  int first_pair = 0;
  bool densities_are_mutual = false;
  static constexpr const char *density_name = "electron_density", *slope_name = "embedding_slope";

  void prepare(Setup& setup) {
    const Words words = setup.read_words(file);
    const EamFile in(words, file);
    require_metal_units(setup, file, words);
    Elements of_file(setup, file, elements);
    for (int k = 0; k < in.element_count; ++k) of_file.add(in.element(k));
    fit_curves(setup, in, of_file);

    setup.set_cutoff(in.cutoff);
    if (in.cutoff > in.r.end() + 2 * in.r.spacing) {
      setup.warn("has the cutoff ", in.cutoff, " from ", file, ", whose tables end at ", in.r.end(),
                 "; as in LAMMPS, their last values hold from there on");
    }
    setup.expect_range(density_name, -in.rho.spacing, in.rho.end(), "has met a density outside the table of ",
                       file, ", which runs from 0 to ", in.rho.end(),
                       "; the embedding energy is extrapolated, as in LAMMPS");
  }

  void fit_curves(Setup& setup, const EamFile& in, const Elements& of_file) {
    const int types = setup.type_count;
    const double densities = in.is_finnis_sinclair ? double(types) * types : types;
    // LAMMPS leaves out the last point of a funcfl file's tables.
    const int dropped = in.is_funcfl ? 1 : 0;
    Cubic* const energies = embeddings.allocate(setup, in.rho, types);
    Cubic* const functions =
        radial.allocate(setup, {in.r.points - dropped, in.r.spacing}, densities + types * (types + 1.0) / 2);
    density_stride = in.is_finnis_sinclair ? types : 0;
    first_pair = int(densities);
    densities_are_mutual = types == 1;

    for (int j = 0; j < types; ++j) {
      const int from = of_file.of_type(j);
      if (from < 0) continue;
      Cubic* const energy = energies + j * embeddings.points;
      fit(energy, embeddings.points - dropped, in.embedding(from));
      if (in.is_funcfl) energy[embeddings.points - 1] = energy[embeddings.points - 2];
      for (int i = 0; i < types; ++i) {
        const int at = of_file.of_type(i);
        if (at < 0) continue;
        if (in.is_finnis_sinclair || i == j)
          fit(functions + density_curve(i, j) * radial.points, radial.points, in.density(at, from));
        if (i <= j) fit(functions + pair_curve(i, j) * radial.points, radial.points, in.r_phi(at, from));
      }
    }
  }

  /// Of the density that one type gives at another.
  __host__ __device__ int density_curve(int at, int from) const { return at * density_stride + from; }
  __host__ __device__ int pair_curve(int low, int high) const {
    return first_pair + (high * (high + 1) >> 1) + low;
  }

  template <class T> __device__ T density(T r, Types type) const {
    return radial.held(density_curve(int(type.i), int(type.j)), r);
  }

  template <class T> __device__ T embedding(T rho, Own<"type"> type) const {
    return embeddings.extended(int(type.value), rho);
  }

  template <class T> __device__ T energy(T r, Types type) const {
    return radial.held(pair_curve(int(min(type.i, type.j)), int(max(type.i, type.j))), r) / r;
  }
};

FORCELINK_MANY_BODY_POTENTIAL(eam, Eam, file, elements);
