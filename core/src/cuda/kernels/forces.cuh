// The force on one particle: one thread walks its whole list, so sums have a fixed order and need no atomics.
//
// NVRTC compiles this for each simulation, with the Program that kernel_source.cpp writes. All that a Program
// says is known at compile time, so a run pays only for what its forces use.
#pragma once

#include "cuda/kernels/terms.cuh"

namespace forcelink::cuda {

template <class Program, bool measuring> class ForceSum {
  using Real = typename Program::Real;

 public:
  __device__ __forceinline__ ForceSum(const Arguments<Real>& args, uint32_t i)
      : site(args.particles.frame.sites[i]), args_(args), i_(i) {
    if constexpr (Program::has_pairs) add_neighbors();
    Program::for_each_field([&](auto term) { add_field(term); });
  }

  const Site<Real> site;
  Triple<Real> force{};
  Tally tally{};

 private:
  struct Pair {
    uint32_t j, cell;
    Triple<Real> separation;
    Real r_squared;
  };

  static __device__ __forceinline__ NeighborGroup stream_in(const NeighborGroup* group) {
    const uint4 four =
        __ldcs(reinterpret_cast<const uint4*>(group));  // read once: leave the cache to the sites
    return {four.x, four.y, four.z, four.w};
  }

  __device__ __forceinline__ Site<Real> site_of(uint32_t j) const {
    const Site<Real>* address = args_.particles.frame.sites + j;
    if constexpr (sizeof(Real) == 4) {
      const uint4 words = __ldg(reinterpret_cast<const uint4*>(address));
      return {words.x, words.y, words.z, words.w};
    } else {
      const ulonglong2 xy = __ldg(reinterpret_cast<const ulonglong2*>(address));
      const ulonglong2 rest = __ldg(reinterpret_cast<const ulonglong2*>(address) + 1);
      return {xy.x, xy.y, rest.x, rest.y};
    }
  }

  __device__ __forceinline__ void add_neighbors() {
    uint32_t groups_left = args_.list.group_counts[i_];
    if (groups_left == 0) return;
    const NeighborGroup* row =
        args_.list.pool + uint64_t{args_.list.first_rows[i_ / warp_size]} * warp_size + i_ % warp_size;
    NeighborGroup next = stream_in(row);
    do {
      const NeighborGroup group = next;
      if (--groups_left > 0) next = stream_in(row += warp_size);
      Site<Real> others[group_size];
      Pair pairs[group_size];
#pragma unroll
      for (int k = 0; k < group_size; ++k) others[k] = site_of(group.indices[k]);
#pragma unroll
      for (int k = 0; k < group_size; ++k) {
        const Triple<Real> separation = args_.metric.template separation<Program::tilted>(site, others[k]);
        pairs[k] = {group.indices[k],
                    uint32_t(site.particle_class) * Program::class_count + uint32_t(others[k].particle_class),
                    separation, dot(separation, separation)};
        Program::for_each_pair([&]<class Term>(Term) {
          if constexpr (!Term::interpreted) add_pair<Term>(pairs[k]);
        });
      }
      Program::for_each_pair([&]<class Term>(Term) {
        if constexpr (Term::interpreted) add_interpreted<Term>(pairs);
      });
    } while (groups_left > 0);
  }

  template <class Term> __device__ __forceinline__ Real cutoff_squared(const Pair& pair) const {
    return Term::one_cutoff ? args_.terms[Term::slot].longest_cutoff_squared
                            : table_entry<Term, Real>(args_, Term::cutoffs_squared, pair.cell);
  }

  template <class Term> __device__ __forceinline__ bool acts(const Pair& pair) const {
    return pair.r_squared < cutoff_squared<Term>(pair) && pair.j != i_;
  }

  template <class Term> __device__ __forceinline__ bool is_shifted(const Pair& pair) const {
    return table_entry<Term, unsigned char>(args_, Term::shifted, pair.cell) != 0;
  }

  template <class Term>
  __device__ __forceinline__ void set_inputs(Real* inputs, Needs needs, const Pair& pair) const {
    const uint64_t noise_key =
        needs & need_noise ? table_entry<Term, uint64_t>(args_, Term::noise_keys, pair.cell) : 0;
    set_pair_inputs(inputs, needs, args_.particles, i_, pair.j, pair.separation, noise_key, args_.now);
  }

  __device__ __forceinline__ void add_result(const Pair& pair, Real force_over_r, Real energy) {
    force += pair.separation * force_over_r;
    if constexpr (measuring) tally.add_pair(pair.separation, force_over_r, energy);
  }

  template <class Term> __device__ __forceinline__ void add_pair(const Pair& pair) {
    if (!acts<Term>(pair)) return;
    Real declared[FORCELINK_PAIR_INPUTS];
    const Real* inputs = Term::needs != 0 ? declared : nullptr;
    set_inputs<Term>(declared, Term::needs, pair);
    with_law<Term>(args_, pair.cell, [&](const void* law) {
      const auto result = Term::function(args_)(law, pair.r_squared, inputs);
      add_result(pair, result.force_over_r, result.energy);
      if constexpr (measuring && Term::has_shift) {
        if (is_shifted<Term>(pair))
          tally.shift_pair(Term::function(args_)(law, cutoff_squared<Term>(pair), inputs).energy);
      }
    });
  }

  /// A formula has no memory to misread, so pairs past the cutoff are evaluated with the rest and then
  /// ignored.
  template <class Term> __device__ __forceinline__ void add_interpreted(const Pair* pairs) {
    uint32_t cells[group_size];
    bool any = false;
#pragma unroll
    for (int k = 0; k < group_size; ++k) {
      cells[k] = pairs[k].cell;
      any |= acts<Term>(pairs[k]);
    }
    if (!any) return;
    // Each input is fetched when the program asks for it, so that none holds a register meanwhile.
    const auto input_at = [&](bool at_cutoff) {
      return [&, at_cutoff](int slot, int k) {
        Real inputs[FORCELINK_PAIR_INPUTS];
        inputs[FORCELINK_PAIR_R_SQUARED] = at_cutoff ? cutoff_squared<Term>(pairs[k]) : pairs[k].r_squared;
        set_inputs<Term>(inputs, need_for_pair_input(slot), pairs[k]);
        return inputs[slot];
      };
    };
    Real energy[group_size];
    Real force_over_r[group_size];
    interpret<Term, measuring>(args_, cells, input_at(false), energy, force_over_r);
#pragma unroll
    for (int k = 0; k < group_size; ++k) {
      if (acts<Term>(pairs[k])) add_result(pairs[k], force_over_r[k], energy[k]);
    }
    if constexpr (measuring && Term::has_shift) {
      interpret<Term, true>(args_, cells, input_at(true), energy, force_over_r);
#pragma unroll
      for (int k = 0; k < group_size; ++k) {
        if (acts<Term>(pairs[k]) && is_shifted<Term>(pairs[k])) tally.shift_pair(energy[k]);
      }
    }
  }

  template <class Term> __device__ __forceinline__ void add_field(Term) {
    const auto cell = uint32_t(site.particle_class);
    if (!Term::uniform && table_entry<Term, int32_t>(args_, Term::interactions, cell) < 0) return;
    double inputs[FORCELINK_FIELD_INPUTS];
    double outputs[FORCELINK_FIELD_OUTPUTS];
    set_field_inputs(inputs, Term::needs, args_.particles, i_, args_.metric.place, args_.now.time);
    with_law<Term>(args_, cell, [&](const void* law) { Term::function(args_)(law, inputs, outputs); });
    const double* xyz = outputs + FORCELINK_FIELD_FORCE;
    force += Triple<double>{xyz[0], xyz[1], xyz[2]}.as<Real>();
    if constexpr (measuring) tally.sums[Tally::potential] += outputs[FORCELINK_FIELD_ENERGY];
  }

  const Arguments<Real>& args_;
  const uint32_t i_;
};

}  // namespace forcelink::cuda
