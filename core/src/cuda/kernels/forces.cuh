// The force on one particle: one thread walks its whole list, so sums have a fixed order and need no atomics.
//
// NVRTC compiles this for each simulation, with the Program that kernel_source.cpp writes. All that a Program
// says is known at compile time, so a run pays only for what its forces use.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "physics/law_inputs.hpp"

namespace forcelink::cuda {

template <class Term, class T, class Real>
__device__ __forceinline__ T table_entry(const Arguments<Real>& args, uint32_t offset, uint32_t cell) {
  return __ldg(reinterpret_cast<const T*>(args.tables + offset) + (Term::uniform ? 0 : cell));
}

/// Calls use(law).
template <class Term, class Real, class Use>
__device__ __forceinline__ void with_law(const Arguments<Real>& args, uint32_t cell, Use&& use) {
  const unsigned char* in_table = args.tables + Term::laws + (Term::uniform ? 0 : cell * Term::law_size);
  if constexpr (Term::law_in_arguments) {
    use(args.laws + Term::laws);
  } else if constexpr (Term::fused && (Term::law_size == 8 || Term::law_size == 16)) {
    // One wide load, where the law would read its members one by one.
    struct alignas(Term::law_size) Bytes {
      unsigned char bytes[Term::law_size];
    };
    const Bytes copy = *reinterpret_cast<const Bytes*>(in_table);
    use(&copy);
  } else {
    use(in_table);
  }
}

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
      Site<Real> others[4];
#pragma unroll
      for (int k = 0; k < 4; ++k) others[k] = site_of(group.indices[k]);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const Triple<Real> separation = args_.metric.template separation<Program::tilted>(site, others[k]);
        const uint32_t cell =
            uint32_t(site.particle_class) * Program::class_count + uint32_t(others[k].particle_class);
        Program::for_each_pair([&](auto term) { add_pair(term, group.indices[k], separation, cell); });
      }
    } while (groups_left > 0);
  }

  template <class Term>
  __device__ __forceinline__ void add_pair(Term, uint32_t j, const Triple<Real>& separation, uint32_t cell) {
    const Real r_squared = dot(separation, separation);
    const Real cutoff_squared = Term::one_cutoff
                                    ? args_.longest_cutoff_squared[Term::slot]
                                    : table_entry<Term, Real>(args_, Term::cutoffs_squared, cell);
    if (!(r_squared < cutoff_squared) || j == i_) return;

    Real declared[FORCELINK_PAIR_INPUTS];
    const Real* inputs = Term::needs != 0 ? declared : nullptr;
    const uint64_t noise_key =
        Term::needs & need_noise ? table_entry<Term, uint64_t>(args_, Term::noise_keys, cell) : 0;
    set_pair_inputs(declared, Term::needs, args_.particles, i_, j, separation, noise_key, args_.now.step);
    with_law<Term>(args_, cell, [&](const void* law) {
      const auto result = Term::function(args_)(law, r_squared, inputs);
      force += separation * result.force_over_r;
      if constexpr (measuring) tally.add_pair(separation, result.force_over_r, result.energy);
      if constexpr (measuring && Term::has_shift) {
        if (table_entry<Term, unsigned char>(args_, Term::shifted, cell)) {
          tally.shift_pair(Term::function(args_)(law, cutoff_squared, inputs).energy);
        }
      }
    });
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
