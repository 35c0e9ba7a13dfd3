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
  __device__ __forceinline__ ForceSum(const Arguments<Real>& args, const Metric<Real>& metric, uint32_t i)
      : site(args.particles.frame.sites[i]), args_(args), metric_(metric), i_(i) {
    if constexpr (Program::has(Scope::pair)) add_neighbors();
    for_each_term<Scope::field>([&]<class Term>(Term) { add_field<Term>(); });
    for_each_term<Scope::wall>([&]<class Term>(Term) { add_wall<Term>(); });
    if constexpr (Program::has(Scope::bond)) add_groups<Scope::bond>();
    if constexpr (Program::has(Scope::angle)) add_groups<Scope::angle>();
    if constexpr (Program::has(Scope::dihedral)) add_groups<Scope::dihedral>();
  }

  const Site<Real> site;
  Triple<Real> force{};
  Triple<Real> virial{};  ///< its diagonal, for a piston
  Tally tally{};

 private:
  static constexpr bool with_virial = !measuring && Program::scheme().has_piston;

  template <Scope scope, class Visit> static __device__ __forceinline__ void for_each_term(Visit visit) {
    Program::for_each_term([&]<class Term>(Term term) {
      if constexpr (Term::scope == scope) visit(term);
    });
  }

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
        const Triple<Real> separation = metric_.template separation<Program::tilted>(site, others[k]);
        pairs[k] = {group.indices[k],
                    uint32_t(site.particle_class) * Program::class_count + uint32_t(others[k].particle_class),
                    separation, dot(separation, separation)};
        for_each_term<Scope::pair>([&]<class Term>(Term) {
          if constexpr (!Term::interpreted) add_pair<Term>(pairs[k]);
        });
      }
      for_each_term<Scope::pair>([&]<class Term>(Term) {
        if constexpr (Term::interpreted) add_interpreted<Term>(pairs);
      });
    } while (groups_left > 0);
  }

  template <class Term> __device__ __forceinline__ Real cutoff_squared(uint32_t cell) const {
    return Term::one_cutoff ? args_.terms[Term::slot].longest_cutoff_squared
                            : table_entry<Term, Real>(args_, Term::cutoffs_squared, cell);
  }

  template <class Term> __device__ __forceinline__ bool acts(const Pair& pair) const {
    return pair.r_squared < cutoff_squared<Term>(pair.cell) && pair.j != i_;
  }

  template <class Term> __device__ __forceinline__ bool acts_in(uint32_t cell) const {
    return Term::uniform || table_entry<Term, int32_t>(args_, Term::interactions, cell) >= 0;
  }

  template <class Term> __device__ __forceinline__ bool is_shifted(uint32_t cell) const {
    return measuring && Term::has_shift && table_entry<Term, unsigned char>(args_, Term::shifted, cell) != 0;
  }

  template <class Term>
  __device__ __forceinline__ void set_inputs(Real* inputs, Needs needs, uint32_t cell, uint32_t j,
                                             const Triple<Real>& separation) const {
    const uint64_t noise_key =
        needs & need_noise ? table_entry<Term, uint64_t>(args_, Term::noise_keys, cell) : 0;
    set_pair_inputs<Term::scope == Scope::wall>(inputs, needs, args_.particles, i_, j, separation, noise_key,
                                                args_.now);
  }

  template <class Term>
  __device__ __forceinline__ LawValue<Real> tapered(const LawValue<Real>& value, uint32_t cell,
                                                    Real r_squared) const {
    if constexpr (!Term::has_switch) return value;
    return reinterpret_cast<const Taper<Real>*>(args_.tables + Term::tapers)[Term::uniform ? 0 : cell](
        value, r_squared);
  }

  /// With the switch and the shift.
  template <class Term>
  __device__ __forceinline__ LawValue<Real> value_at(uint32_t cell, Real coordinate, uint32_t j,
                                                     const Triple<Real>& separation) const {
    Real inputs[FORCELINK_PAIR_INPUTS];
    set_inputs<Term>(inputs, Term::interpreted ? args_.terms[Term::slot].needs : Term::needs, cell, j,
                     separation);
    LawValue<Real> value = tapered<Term>(
        evaluate < Term, measuring || Term::has_switch > (args_, cell, coordinate, inputs), cell, coordinate);
    if (is_shifted<Term>(cell))
      value.energy -= evaluate<Term, true>(args_, cell, cutoff_squared<Term>(cell), inputs).energy;
    return value;
  }

  template <class Term> __device__ __forceinline__ void add_energy(uint32_t cell, double energy) {
    if (args_.first_part == Tally::no_part) return tally.add_energy(energy, Tally::no_part);
    tally.add_energy(energy, table_entry<Term, int32_t>(args_, Term::interactions, cell) - args_.first_part);
  }

  template <class Term>
  __device__ __forceinline__ void add_result(const Pair& pair, const LawValue<Real>& value) {
    force += pair.separation * value.force;
    if constexpr (with_virial) virial += pair.separation * pair.separation * (value.force / 2);
    if constexpr (measuring) {
      tally.add_pair_virial(pair.separation, value.force);
      add_energy<Term>(pair.cell, 0.5 * value.energy);
    }
  }

  template <class Term> __device__ __forceinline__ void add_pair(const Pair& pair) {
    if (acts<Term>(pair))
      add_result<Term>(pair, value_at<Term>(pair.cell, pair.r_squared, pair.j, pair.separation));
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
        inputs[FORCELINK_PAIR_R_SQUARED] = at_cutoff ? cutoff_squared<Term>(cells[k]) : pairs[k].r_squared;
        set_inputs<Term>(inputs, need_for_pair_input(slot), cells[k], pairs[k].j, pairs[k].separation);
        return inputs[slot];
      };
    };
    Real energy[group_size], at_cutoff[group_size], force_over_r[group_size];
    if constexpr (measuring && Term::has_shift)
      interpret<Term, true, group_size>(args_, cells, input_at(true), at_cutoff, force_over_r);
    interpret<Term, measuring || Term::has_switch, group_size>(args_, cells, input_at(false), energy,
                                                               force_over_r);
#pragma unroll
    for (int k = 0; k < group_size; ++k) {
      if (!acts<Term>(pairs[k])) continue;
      LawValue<Real> value = tapered<Term>({energy[k], force_over_r[k]}, cells[k], pairs[k].r_squared);
      if constexpr (measuring && Term::has_shift)
        value.energy -= is_shifted<Term>(cells[k]) ? at_cutoff[k] : 0;
      add_result<Term>(pairs[k], value);
    }
  }

  template <class Term> __device__ __forceinline__ void add_field() {
    const auto cell = uint32_t(site.particle_class);
    if (!acts_in<Term>(cell)) return;
    double inputs[FORCELINK_FIELD_INPUTS];
    double outputs[FORCELINK_FIELD_OUTPUTS];
    set_field_inputs(inputs, Term::needs, args_.particles, i_, metric_.place, args_.now);
    with_law<Term>(args_, cell, [&](const void* law) { Term::function(args_)(law, inputs, outputs); });
    const double* xyz = outputs + FORCELINK_FIELD_FORCE;
    force += Triple<double>{xyz[0], xyz[1], xyz[2]}.as<Real>();
    if constexpr (measuring) add_energy<Term>(cell, outputs[FORCELINK_FIELD_ENERGY]);
  }

  template <class Term> __device__ __forceinline__ void add_pose(uint32_t cell, const Pose<Real>& pose) {
    const LawValue<Real> value = value_at<Term>(cell, pose.coordinate, pose.other, pose.direction);
    const Triple<Real> push = pose.direction * value.force;
    force += push;
    if constexpr (with_virial) virial += pose.lever * push;
    if constexpr (measuring) {
      tally.add_virial(pose.lever, push);
      add_energy<Term>(cell, double(value.energy) / sharers_of(Term::scope));
    }
  }

  template <class Term> __device__ __forceinline__ void add_wall() {
    const auto cell = uint32_t(site.particle_class);
    const Surface& surface = *reinterpret_cast<const Surface*>(args_.tables + Term::surface);
    const Pose<Real> pose =
        surface.pose(metric_.place(args_.particles.frame.position(i_, site)), cutoff_squared<Term>(cell));
    if (pose.coordinate < cutoff_squared<Term>(cell)) add_pose<Term>(cell, pose);
  }

  template <Scope scope> __device__ __forceinline__ void add_groups() {
    constexpr int size = member_count(scope);
    struct alignas(size == 3 ? 4 : 4 * size) Link {
      uint32_t others[size - 1];
      LinkTag tag;
    };
    const LinkView& view = args_.list.links[size - 1];
    const LinkSpan span = view.spans[i_];
    const Fraction own = args_.particles.frame.position(i_, site);
    for (uint32_t k = 0; k < span.count; ++k) {
      const Link link = reinterpret_cast<const Link*>(view.words)[span.first + k];
      const Pose<Real> pose = bonded_pose<size, Program::tilted>(args_.particles.frame, metric_, own,
                                                                 link.others, link.tag.place());
      for_each_term<scope>([&]<class Term>(Term) {
        if (acts_in<Term>(link.tag.cell())) add_pose<Term>(link.tag.cell(), pose);
      });
    }
  }

  const Arguments<Real>& args_;
  const Metric<Real>& metric_;
  const uint32_t i_;
};

}  // namespace forcelink::cuda
