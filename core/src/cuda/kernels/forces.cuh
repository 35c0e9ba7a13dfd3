// The load on one particle: no other particle's threads add to it, so sums have a fixed order and need no
// atomics.
#pragma once

#include "cuda/kernels/encounters.cuh"

namespace forcelink::cuda {

template <class Program, bool measuring> class ForceSum : public Encounters<Program> {
  using Base = Encounters<Program>;
  using Real = typename Program::Real;
  using Pair = typename Base::Pair;
  using Threads = typename Program::Threads;
  using Base::args_, Base::metric_, Base::i_;

 public:
  using Base::packed;

  __device__ __forceinline__ ForceSum(const Arguments<Real>& args, const Metric<Real>& metric, uint32_t i)
      : Base(args, metric, i) {
    if constexpr (history_size > 0)
      contacts = args.particles.contacts(i, measuring ? nullptr : args.next.contacts, history_size);
    if constexpr (Program::meets_all) add_all_pairs();
    if constexpr (Program::has(Scope::pair)) add_neighbors();
    if (Threads::share() != 0) return;
    for_each_term<Scope::field>([&]<class Term>(Term) { add_field<Term>(); });
    for_each_term<Scope::wall>([&]<class Term>(Term) { add_walls<Term>(); });
    if constexpr (Program::has(Scope::bond)) add_groups<Scope::bond>();
    if constexpr (Program::has(Scope::angle)) add_groups<Scope::angle>();
    if constexpr (Program::has(Scope::dihedral)) add_groups<Scope::dihedral>();
    Program::for_each_term([&]<class Term>(Term) { add_own_part<Term>(); });
  }

  ForceTorque<Real> load{};
  ContactRow<Real> contacts;
  Tally tally{};

 private:
  static constexpr bool with_virial = !measuring && Program::variant().has_piston;
  static constexpr uint32_t history_size = Program::variant().columns.history_size;

  template <Scope scope, class Visit> static __device__ __forceinline__ void for_each_term(Visit visit) {
    Program::for_each_term([&]<class Term>(Term term) {
      if constexpr (Term::scope == scope && Term::Force::exists) visit(term);
    });
  }

  /// Adding up tile by tile keeps the rounding of a million terms near that of a thousand.
  __device__ __forceinline__ void add_all_pairs() {
    Triple<Real> total{};
    Base::for_each_other(
        [&](const Pair& pair) {
          for_each_term<Scope::pair>([&]<class Term>(Term) {
            if constexpr (Term::reach == Reach::unlimited) add_pair<Term>(pair);
          });
        },
        [&] {
          total += load.force;
          load.force = {};
        });
    load.force = total;
  }

  __device__ __forceinline__ void add_neighbors() {
    Base::for_each_neighbor(
        [&](const Pair& pair) {
          for_each_term<Scope::pair>([&]<class Term>(Term) {
            if constexpr (Term::reach != Reach::unlimited && !Term::interpreted_in_groups)
              add_pair<Term>(pair);
          });
        },
        [&](const Pair* pairs) {
          for_each_term<Scope::pair>([&]<class Term>(Term) {
            if constexpr (Term::interpreted_in_groups) add_interpreted<Term>(pairs);
          });
        });
    Threads::add_up(load.force);
    if constexpr (Program::variant().columns.rotates()) Threads::add_up(load.torque);
    if constexpr (with_virial) Threads::add_up(load.virial);
    if constexpr (measuring) {
#pragma unroll
      for (double& sum : tally.sums) Threads::add_up(sum);
    }
  }

  template <class Term> __device__ __forceinline__ Real cutoff_squared(uint32_t cell, uint32_t j) const {
    return Base::template cutoff_squared<Term, typename Term::Force>(cell, j);
  }

  template <class Term> __device__ __forceinline__ bool acts(const Pair& pair) const {
    return Base::template acts<Term, typename Term::Force>(pair);
  }

  template <class Term> __device__ __forceinline__ bool is_shifted(uint32_t cell) const {
    return measuring && Term::has_shift && table_entry<Term, unsigned char>(args_, Term::shifted, cell) != 0;
  }

  template <class Term>
  __device__ __forceinline__ PotentialValue<Real> switched(const PotentialValue<Real>& value, uint32_t cell,
                                                           Real r_squared) const {
    if constexpr (!Term::has_switch) return value;
    return reinterpret_cast<const SwitchingFunction<Real>*>(
        args_.tables + Term::switches)[Term::uniform ? 0 : cell](value, r_squared);
  }

  template <class Term> __device__ __forceinline__ int32_t interaction(uint32_t cell) const {
    return table_entry<Term, int32_t>(args_, Term::interactions, cell);
  }

  template <class Term> __device__ __forceinline__ void add_energy(uint32_t cell, double energy) {
    tally.add_energy(energy, args_.first_part == Tally::no_part ? Tally::no_part
                                                                : interaction<Term>(cell) - args_.first_part);
  }

  template <class Term>
  __device__ __forceinline__ void add_push(uint32_t cell, const Triple<Real>& lever, const Triple<Real>& push,
                                           Real energy) {
    load.force += push;
    if constexpr (with_virial) load.virial += lever * push;
    if constexpr (measuring) {
      tally.add_virial(lever, push);
      add_energy<Term>(cell, double(energy) / sharers_of(Term::scope));
    }
  }

  /// `pair` is what the potential is told, and `internal coordinate` what its result does.
  template <class Term>
  __device__ __forceinline__ void add_potential(const Pair& pair,
                                                const InternalCoordinate<Real>& coordinate) {
    using Force = typename Term::Force;
    Real inputs[FORCELINK_PAIR_INPUTS + Force::inputs], outputs[FORCELINK_PAIR_OUTPUTS + Force::outputs];
    const auto listed = [&](int slot) { return outputs[FORCELINK_PAIR_OUTPUTS + slot]; };
    const uint32_t partner =
        Term::has_history ? partner_of(args_.particles, pair.j, Term::scope == Scope::wall) : 0;
    Base::template set_inputs<Term, Force>(
        inputs, pair, Term::has_history ? contacts.find(partner, interaction<Term>(pair.cell)) : nullptr);
    constexpr bool with_energy = measuring || Term::has_switch;
    PotentialValue<Real> value =
        switched<Term>(evaluate<Term, Force, with_energy>(args_, pair.cell, pair.r_squared, inputs, outputs),
                       pair.cell, pair.r_squared);

    if constexpr (Term::has_history)
      store_history(contacts.append(partner, interaction<Term>(pair.cell)), history_size, Force{}, listed);
    if constexpr (Term::gives_torque) load.torque += listed_vector<Real>(Force{}, FORCELINK_TORQUE, listed);
    const Triple<Real> push = push_of(Term::scope, coordinate, value.force, Term::gives_vector,
                                      listed_vector<Real>(Force{}, FORCELINK_FORCE, listed));
    if (is_shifted<Term>(pair.cell))
      value.energy -= evaluate<Term, Force, true>(args_, pair.cell, cutoff_squared<Term>(pair.cell, pair.j),
                                                  inputs, outputs)
                          .energy;
    add_push<Term>(pair.cell, coordinate.lever, push, value.energy);
  }

  template <class Term> __device__ __forceinline__ void add_pair(const Pair& pair) {
    if (acts<Term>(pair)) add_potential<Term>(pair, pair_coordinate(pair.separation, pair.j));
  }

  template <class Term>
  __device__ __forceinline__ void add_coordinate(uint32_t cell, const InternalCoordinate<Real>& coordinate) {
    add_potential<Term>({coordinate.other, cell, coordinate.direction, coordinate.value}, coordinate);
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
        if (slot >= FORCELINK_PAIR_INPUTS) return Real(0);
        Real inputs[FORCELINK_PAIR_INPUTS];
        inputs[FORCELINK_PAIR_R_SQUARED] =
            at_cutoff ? cutoff_squared<Term>(cells[k], pairs[k].j) : pairs[k].r_squared;
        Base::template set_numbered_inputs<Term>(inputs, need_for_pair_input(slot), cells[k], pairs[k].j,
                                                 pairs[k].separation);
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
      PotentialValue<Real> value = switched<Term>({energy[k], force_over_r[k]}, cells[k], pairs[k].r_squared);
      if constexpr (measuring && Term::has_shift)
        value.energy -= is_shifted<Term>(cells[k]) ? at_cutoff[k] : 0;
      const InternalCoordinate<Real> coordinate = pair_coordinate(pairs[k].separation, pairs[k].j);
      add_push<Term>(cells[k], coordinate.lever, coordinate.direction * value.force, value.energy);
    }
  }

  template <class Term> __device__ __forceinline__ void add_field() {
    using Force = typename Term::Force;
    const auto cell = uint32_t(packed.particle_class);
    if (!Base::template acts_in<Term>(cell)) return;
    Base::template evaluate_alone<Term, Force>(
        cell, [&](double energy, const double* numbered, const auto& listed) {
          const double* xyz = numbered + FORCELINK_FIELD_FORCE;
          load.force += Triple<double>{xyz[0], xyz[1], xyz[2]}.as<Real>();
          if constexpr (Term::gives_torque)
            load.torque += listed_vector<Real>(Force{}, FORCELINK_TORQUE, listed);
          if constexpr (measuring) add_energy<Term>(cell, energy);
        });
  }

  template <class Term> __device__ __forceinline__ void add_walls() {
    const Triple<double> position = metric_.place(args_.particles.frame.position(i_, packed));
#pragma unroll 1
    for (uint32_t wall = 0; wall < Term::wall_count; ++wall) {
      const uint32_t cell = wall * Program::class_count + uint32_t(packed.particle_class);
      const Surface& surface = reinterpret_cast<const Surface*>(args_.tables + Term::surfaces)[wall];
      const Real limit = cutoff_squared<Term>(cell, the_wall);
      const InternalCoordinate<Real> coordinate =
          surface.coordinate(surface.nearest_image(position, metric_), limit);
      if (coordinate.value < limit) add_coordinate<Term>(cell, coordinate);
    }
  }

  template <Scope scope> __device__ __forceinline__ void add_groups() {
    constexpr int size = member_count(scope);
    struct alignas(size == 3 ? 4 : 4 * size) Link {
      uint32_t others[size - 1];
      GroupWord tag;
    };
    const GroupView& view = args_.list.links[size - 1];
    const GroupSpan span = view.spans[i_];
    const Fraction own = args_.particles.frame.position(i_, packed);
    for (uint32_t k = 0; k < span.count; ++k) {
      const Link link = reinterpret_cast<const Link*>(view.words)[span.first + k];
      const InternalCoordinate<Real> coordinate = bonded_coordinate<size, Program::tilted>(
          args_.particles.frame, metric_, own, link.others, link.tag.place());
      for_each_term<scope>([&]<class Term>(Term) {
        if (Base::template acts_in<Term>(link.tag.cell())) add_coordinate<Term>(link.tag.cell(), coordinate);
      });
    }
  }

  /// The energy of its update, a check of its attributes, and a failure if it has outgrown the bound of its
  /// cutoff.
  template <class Term> __device__ __forceinline__ void add_own_part() {
    if constexpr (Term::watches_scale || (measuring && (Term::has_own_energy || Term::range_count > 0))) {
      const int32_t cell = Base::template own_cell<Term>();
      if (cell < 0) return;
      if constexpr (measuring && Term::has_own_energy)
        add_energy<Term>(cell, args_.particles.labels.columns(Term::energy_column, i_));
      if constexpr (measuring && Term::range_count > 0) {
        const auto* ranges = reinterpret_cast<const ExpectedRange*>(args_.tables + Term::ranges);
        for (uint32_t k = 0; k < Term::range_count; ++k)
          tally.check_range(ranges[k], cell, args_.particles.labels.columns, i_);
      }
      if (Term::watches_scale && !is_within_bound(read(Term::Force::scale(), args_.particles, i_, args_.now),
                                                  args_.terms[Term::slot].largest_scale))
        load.force.x = not_a_number<Real>();
    }
  }
};

}  // namespace forcelink::cuda
