// One term's energy of the neighbourhood of a particle. One thread walks the whole list.
#pragma once

#include "cuda/kernels/encounters.cuh"

namespace forcelink::cuda {

template <class Program, class Term> class NeighborhoodPass : Encounters<Program> {
  using Base = Encounters<Program>;
  using Real = typename Program::Real;
  using Stage = typename Term::Neighborhood;
  using Base::args_, Base::i_;

 public:
  __device__ __forceinline__ NeighborhoodPass(const Arguments<Real>& args, const Metric<Real>& metric,
                                              const Seat<Program>& seat)
      : Base(args, metric, seat) {
    const NeighborhoodTable<Real> table = args.neighborhoods.of_term(Term::neighborhood_table);
    Real local[room <= most_local_room ? scratch : 1];
    Real* const rows =
        room <= most_local_room
            ? local
            : &args.neighborhoods.of_term(Program::neighborhood_tables).cells->value + uint64_t{i_} * scratch;
    Real* const gradients = rows + (room + 1) * width;
    const int32_t cell = Base::template own_cell<Term>();
    Real energy = 0;
    if (cell >= 0) {
      Base::template keep_own_inputs<Term, Stage>();
      fill_neighbor_row<Real>(rows, Stage{}, args.particles, i_, i_, {}, args.now);
      Base::for_each_neighbor(
          [&](const typename Base::Pair& pair) {
            if (!Base::template acts<Term, Stage>(pair) || ++count > room) return;
            fill_neighbor_row(rows + count * width, Stage{}, args.particles, i_, pair.j, pair.separation,
                              args.now);
            table.set_neighbor(args.particles, i_, count - 1, pair.j);
            gradients[3 * count - 3] = gradients[3 * count - 2] = gradients[3 * count - 1] = 0;
          },
          [](const auto*) {});
      if (fits()) {
        with_potential<Term>(args, cell, [&](const void* potential) {
          energy = Term::function(args)(potential, Real(count), rows, gradients, Stage::stage).energy;
        });
      }
    }
    is_finite = table.store(i_, fits() ? count : 0, energy, rows, width, gradients);
  }

  [[nodiscard]] __device__ __forceinline__ bool fits() const { return count <= room; }

  uint32_t count = 0;
  bool is_finite;

 private:
  static constexpr uint32_t room = Program::neighborhood_room, width = neighbor_row_width(Stage::inputs),
                            scratch = neighborhood_scratch(room, Stage::inputs);
};

}  // namespace forcelink::cuda
