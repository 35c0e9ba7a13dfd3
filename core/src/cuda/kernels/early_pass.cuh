// One term's sum over the neighbours of a particle, and its update.
#pragma once

#include "cuda/kernels/encounters.cuh"

namespace forcelink::cuda {

template <class Program, class Term> class EarlyPass : Encounters<Program> {
  using Base = Encounters<Program>;
  using Real = typename Program::Real;
  using Sum = typename Term::Sum;
  using Update = typename Term::Update;
  using Base::args_, Base::i_;

 public:
  __device__ __forceinline__ EarlyPass(const Arguments<Real>& args, const Metric<Real>& metric,
                                       const Seat<Program>& seat)
      : Base(args, metric, seat) {
    if constexpr (Sum::exists) Base::template keep_own_inputs<Term, Sum>();
    if constexpr (Sum::exists && Term::reach == Reach::unlimited) {
      Base::for_each_other([&](const auto& pair) { add(pair); }, [] {});
    } else if constexpr (Sum::exists) {
      Base::for_each_neighbor([&](const auto& pair) { add(pair); }, [](const auto*) {});
      Sum::for_each_output([&](int slot, const Wire&) { Program::Threads::add_up(totals_[slot]); });
    }
  }

  /// Returns whether all that it writes is finite.
  __device__ __forceinline__ bool store() const {
    const int32_t cell = Base::template own_cell<Term>();
    if (cell < 0) return true;
    reset_rates(Sum{}, args_.particles, i_);
    reset_rates(Update{}, args_.particles, i_);
    bool finite = store_attributes(
        Sum{}, [&](int slot) { return totals_[slot]; }, args_.particles, i_, args_.now);
    if constexpr (Update::exists) {
      Base::template evaluate_alone<Term, Update>(
          cell, [&](auto energy, const auto* /*numbered*/, const auto& listed) {
            if constexpr (Term::has_own_energy)
              args_.particles.labels.columns(Term::energy_column, i_) = Real(energy);
            finite &= store_attributes(Update{}, listed, args_.particles, i_, args_.now);
          });
    }
    return finite;
  }

 private:
  __device__ __forceinline__ void add(const typename Base::Pair& pair) {
    if (!Base::template acts<Term, Sum>(pair)) return;
    Real inputs[FORCELINK_PAIR_INPUTS + Sum::inputs], outputs[FORCELINK_PAIR_OUTPUTS + Sum::outputs];
    Base::template set_inputs<Term, Sum>(inputs, pair);
    evaluate<Term, Sum, false>(args_, pair.cell, pair.r_squared, inputs, outputs);
    Sum::for_each_output(
        [&](int slot, const Wire&) { totals_[slot] += outputs[FORCELINK_PAIR_OUTPUTS + slot]; });
  }

  Real totals_[Sum::outputs + 1] = {};
};

}  // namespace forcelink::cuda
