// The force and the torque on one particle. No other particle's threads add to them, so sums have a fixed
// order and need no atomics.
#pragma once

#include "cuda/kernels/encounters.cuh"
#include "physics/smooth_part.hpp"

namespace forcelink::cuda {

/// Stops the compiler from moving the work on a number into the branch that uses it.
__device__ __forceinline__ void keep_here(float number) { asm volatile("" ::"f"(number)); }
__device__ __forceinline__ void keep_here(double number) { asm volatile("" ::"d"(number)); }

template <class Program, bool measuring> class ForceSum : public Encounters<Program> {
  using Base = Encounters<Program>;
  using Real = typename Program::Real;
  using Pair = typename Base::Pair;
  using Threads = typename Program::Threads;
  using Base::args_, Base::metric_, Base::i_;

 public:
  using Base::packed;

  /// A measurement adds the energies of the interactions to `parts`. Those are seldom asked for, so they are
  /// kept in memory, where they take no registers.
  __device__ __forceinline__ ForceSum(const Arguments<Real>& args, const Metric<Real>& metric,
                                      const Seat<Program>& seat, double* parts = nullptr)
      : Base(args, metric, seat), parts_(parts) {
    if constexpr (history_size > 0)
      contacts = args.particles.contacts(i_, measuring ? nullptr : args.next.contacts, history_size);
    for_each_term<Scope::pair>(
        [&]<class Term>(Term) { Base::template keep_own_inputs<Term, typename Term::Force>(); });
    if constexpr (Program::meets_all) add_all_pairs();
    if constexpr (Program::has_pair_forces) add_neighbors();
    if (Threads::share() != 0) return;
    for_each_term<Scope::field>([&]<class Term>(Term) { add_field<Term>(); });
    for_each_term<Scope::wall>([&]<class Term>(Term) { add_walls<Term>(); });
    if constexpr (Program::has(Scope::bond)) add_groups<Scope::bond>();
    if constexpr (Program::has(Scope::angle)) add_groups<Scope::angle>();
    if constexpr (Program::has(Scope::dihedral)) add_groups<Scope::dihedral>();
    Program::for_each_term([&]<class Term>(Term) { add_own_part<Term>(); });
    Program::for_each_term([&]<class Term>(Term) {
      if constexpr (Term::Neighborhood::exists) add_neighborhood<Term>();
    });
  }

  ForceTorque<Real> total{};
  ContactRow<Real> contacts;
  Tally tally{};

 private:
  static constexpr bool with_virial = !measuring && Program::Integrator::has_barostat;
  static constexpr bool with_shear_virial = with_virial && Program::variant().moves_tilts;
  static constexpr uint32_t history_size = Program::variant().columns.history_size;

  /// What a measurement finds in this thread's share of the list. Its virial has the precision of the force,
  /// since converting each pair's to double would take as long as the rest of the pass.
  struct ListTotals {
    double energy;
    Triple<Real> diagonal, off_diagonal;

    __device__ __forceinline__ void operator+=(const ListTotals& other) {
      energy += other.energy, diagonal += other.diagonal, off_diagonal += other.off_diagonal;
    }
  };

  ListTotals of_list_{};
  double of_uniform_term_[Program::term_count + 1] =
      {};  ///< its energy, so that the loop needs no test for parts
  double* const parts_;
  SymmetricTensor equal_share_{};  ///< of the group at hand

  template <Scope scope, class Visit> static __device__ __forceinline__ void for_each_term(Visit visit) {
    Program::for_each_term([&]<class Term>(Term term) {
      if constexpr (Term::scope == scope && Term::Force::exists) visit(term);
    });
  }

  /// Adding up tile by tile keeps the rounding of a million terms near that of a thousand.
  __device__ __forceinline__ void add_all_pairs() {
    Triple<Real> of_tiles{};
    Base::for_each_other(
        [&](const Pair& pair) {
          for_each_term<Scope::pair>([&]<class Term>(Term) {
            if constexpr (Term::reach == Reach::unlimited) add_pair<Term>(pair);
          });
        },
        [&] {
          of_tiles += total.force;
          total.force = {};
        });
    total.force = of_tiles;
  }

  __device__ __forceinline__ void add_neighbors() {
    Base::for_each_neighbor(
        [&](const Pair& pair) {
          constexpr bool joins_terms = Program::radial_terms_end_alike && !measuring;
          if constexpr (joins_terms) add_radial_terms(pair);
          for_each_term<Scope::pair>([&]<class Term>(Term) {
            if constexpr (Term::reach != Reach::unlimited && !Term::interpreted_in_quads &&
                          !(joins_terms && Term::is_radial))
              add_pair<Term>(pair);
          });
        },
        [&](const Pair* pairs) {
          for_each_term<Scope::pair>([&]<class Term>(Term) {
            if constexpr (Term::interpreted_in_quads) add_interpreted<Term>(pairs);
          });
        });
    if constexpr (Program::has_weighted_pairs) {
      Base::for_each_weighted([&](const Pair& pair, uint32_t level) {
        for_each_term<Scope::pair>([&]<class Term>(Term) {
          if constexpr (Term::has_weighted_pairs) add_weighted<Term>(pair, level);
        });
      });
    }
    Threads::add_up(total.force);
    if constexpr (Program::variant().columns.rotates()) Threads::add_up(total.torque);
    if constexpr (with_virial) Threads::add_up(total.virial);
    if constexpr (with_shear_virial) Threads::add_up(total.shear_virial);
    if constexpr (measuring) {
      for_each_term<Scope::pair>([&]<class Term>(Term) {
        if constexpr (Term::uniform && Term::reach != Reach::unlimited) {
          of_list_.energy += of_uniform_term_[Term::slot];
          add_to_part<Term>(0, of_uniform_term_[Term::slot]);
        }
      });
      Threads::add_up(of_list_);
      tally.potential_energy += of_list_.energy;
      tally.virial.diagonal += of_list_.diagonal.template as<double>();
      tally.virial.off_diagonal += of_list_.off_diagonal.template as<double>();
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
  __device__ __forceinline__ Truncation<Real> truncation(uint32_t cell, Real energy_at_cutoff) const {
    if constexpr (!Term::has_switch) return {.energy_at_cutoff = energy_at_cutoff};
    return {true, true,
            reinterpret_cast<const SwitchingFunction<Real>*>(args_.tables +
                                                             Term::switches)[Term::uniform ? 0 : cell],
            energy_at_cutoff};
  }

  template <class Term> __device__ __forceinline__ int32_t interaction(uint32_t cell) const {
    return table_entry<Term, int32_t>(args_, Term::interactions, cell);
  }

  template <class Term> __device__ __forceinline__ void add_to_part(uint32_t cell, double energy) {
    if (args_.first_part == Tally::no_part) return;
    if (const auto part = uint32_t(interaction<Term>(cell) - args_.first_part); part < Tally::part_count)
      parts_[part] += energy;
  }

  template <class Term> __device__ __forceinline__ void add_energy(uint32_t cell, double energy) {
    tally.potential_energy += energy;
    add_to_part<Term>(cell, energy);
  }

  template <class Term>
  __device__ __forceinline__ void add(uint32_t cell, const Contribution<Real>& contribution) {
    total.force += contribution.force;
    if constexpr (with_virial) total.virial += contribution.virial_diagonal();
    if constexpr (with_shear_virial) total.shear_virial += contribution.virial_off_diagonal();
    if constexpr (measuring && Term::scope == Scope::pair && Term::reach != Reach::unlimited) {
      const Triple<Real>& a = contribution.lever;
      const Triple<Real>& b = contribution.force;
      of_list_.diagonal += a * b;
      const Triple<Real> upper{a.x * b.y, a.x * b.z, a.y * b.z}, lower{a.y * b.x, a.z * b.x, a.z * b.y};
      of_list_.off_diagonal += Term::gives_vector ? (upper + lower) * Real(0.5) : upper;
      (Term::uniform ? of_uniform_term_[Term::slot] : of_list_.energy) += contribution.energy;
      if constexpr (!Term::uniform) add_to_part<Term>(cell, contribution.energy);
    } else if constexpr (measuring) {
      tally.add(contribution, Tally::no_part);
      add_to_part<Term>(cell, contribution.energy);
    }
  }

  /// `pair` is what the potential is told, and `coordinate` how its result moves the particle. `factor`
  /// multiplies the law.
  template <class Term>
  __device__ __forceinline__ void add_potential(const Pair& pair, const InternalCoordinate<Real>& coordinate,
                                                Real factor = 1) {
    if constexpr (Term::is_event) return test_pair<Term>(pair);
    using Force = typename Term::Force;
    Real inputs[FORCELINK_PAIR_INPUTS + Force::inputs], outputs[FORCELINK_PAIR_OUTPUTS + Force::outputs];
    const auto listed = [&](int slot) { return outputs[FORCELINK_PAIR_OUTPUTS + slot]; };
    const uint32_t partner =
        Term::has_history ? partner_of(args_.particles, pair.j, Term::scope == Scope::wall) : 0;
    ContactImage image;
    if constexpr (Term::scope == Scope::wall) image = pair.wall->image;
    if constexpr (Term::has_history && Term::scope == Scope::pair && Program::has_images)
      image = contact_image(args_.particles, i_, pair.j, pair.shift);
    Base::template set_inputs<Term, Force>(
        inputs, pair,
        Term::has_history ? contacts.find(partner, interaction<Term>(pair.cell), image) : nullptr);
    constexpr bool with_energy = measuring || Term::has_switch;
    const PotentialValue<Real> value =
        evaluate<Term, Force, with_energy>(args_, pair.cell, pair.r_squared, inputs, outputs);
    if constexpr (measuring && (Term::scope == Scope::angle || Term::scope == Scope::dihedral))
      tally.virial.add(equal_share_, value.force);
    if constexpr (Term::has_history)
      store_history(contacts.append(partner, interaction<Term>(pair.cell), image), history_size, Force{},
                    listed);
    const Triple<Real> torque = listed_vector<Real>(Force{}, FORCELINK_TORQUE, listed);
    if constexpr (Term::gives_torque) total.torque += torque;
    const Triple<Real> vector = listed_vector<Real>(Force{}, FORCELINK_FORCE, listed);
    const Real shift = is_shifted<Term>(pair.cell)
                           ? evaluate<Term, Force, true>(
                                 args_, pair.cell, cutoff_squared<Term>(pair.cell, pair.j), inputs, outputs)
                                 .energy
                           : 0;
    const Contribution<Real> whole = contribution_of(
        Term::scope, coordinate, value, truncation<Term>(pair.cell, shift), Term::gives_vector, vector);
    add<Term>(pair.cell, {whole.force * factor, whole.lever, whole.energy * factor});
    if constexpr (measuring && Term::scope == Scope::wall) {
      if (interaction<Term>(pair.cell) == args_.loaded_wall)
        add_reaction(parts_, pair.wall->arm, whole.force, torque);
    }
  }

  template <class Term> __device__ __forceinline__ void test_pair(const Pair& pair) const {
    if (measuring || !Term::event().is_due(args_.now) || !EventTest::is_for(args_.particles, i_, pair.j))
      return;
    using Test = typename Term::Force;
    Real inputs[FORCELINK_PAIR_INPUTS + Test::inputs], outputs[FORCELINK_PAIR_OUTPUTS + Test::outputs];
    Base::template set_inputs<Term, Test>(inputs, pair);
    const Real over_r = evaluate<Term, Test, false>(args_, pair.cell, pair.r_squared, inputs, outputs).force;
    if (over_r != 0) decide<Term>(over_r * sqrt(double{pair.r_squared}), pair.j);
  }

  /// The steps that are queued behind this one must wait for the event.
  template <class Term> __device__ __forceinline__ void decide(double value, uint32_t j) const {
    Term::event().decide(value, args_.particles, i_, j, args_.terms[Term::slot].noise_key, args_.now, [&] {
      const uint32_t place = atomicAdd(&args_.control->firings, 1);
      if (place >= args_.now.around.firing_room) args_.control->lost_firings = 1;
      args_.control->halt_at = args_.place_in_queue + 1;
      return place;
    });
  }

  /// For a pair within the cutoff.
  template <class Term>
  __device__ __forceinline__ PotentialValue<Real> less_smooth_part(const PotentialValue<Real>& law,
                                                                   const Pair& pair, Real r_squared) const {
    if constexpr (Term::is_long_range)
      return Term::smooth_part().taken_from(law, r_squared, Base::template weights_of<Term>(pair),
                                            Term::smooth_terms);
    return law;
  }

  template <class Term> __device__ __forceinline__ void add_smooth_part(const Pair& pair) {
    if constexpr (Term::is_long_range)
      add<Term>(pair.cell, contribution_of<Real>(Scope::pair, pair_coordinate(pair.separation, pair.j),
                                                 less_smooth_part<Term>({}, pair, pair.r_squared), {}));
  }

  template <class Term> __device__ __forceinline__ void add_weighted(const Pair& pair, uint32_t level) {
    if (!Base::template acts_in<Term>(pair.cell)) return;
    const bool is_within_cutoff = acts<Term>(pair);
    const Real weight = __ldg(reinterpret_cast<const Real*>(args_.tables + Term::bonded_weights) + level);
    if (const Real factor = factor_of_law(weight, is_within_cutoff, Term::is_long_range); factor != 0)
      add_potential<Term>(pair, pair_coordinate(pair.separation, pair.j), factor);
    if (is_within_cutoff) add_smooth_part<Term>(pair);
  }

  template <class Term>
  __device__ __forceinline__ PotentialValue<Real> radial_value(const Pair& pair, Real r_squared) const {
    constexpr bool with_energy = measuring || Term::has_switch;
    Real inputs[FORCELINK_PAIR_INPUTS];
    if constexpr (Term::needs != 0) Base::template set_numbered_inputs<Term>(inputs, Term::needs, pair);
    return less_smooth_part<Term>(
        evaluate<Term, typename Term::Force, with_energy, Real>(args_, pair.cell, r_squared, inputs, nullptr),
        pair, r_squared);
  }

  /// As add_pair() for each, but they share the test of the cutoff and the products with the separation.
  __device__ __forceinline__ void add_radial_terms(const Pair& pair) {
    const Real limit = args_.terms[Program::first_radial_term].longest_cutoff_squared;
    const Real r_squared = pair.is_itself ? limit : fmin(pair.r_squared, limit);
    Real force = -Real(0);  // which adds nothing to any number, so a compiler may drop it
#pragma unroll
    for (int masked = 0; masked < 2; ++masked) {
      for_each_term<Scope::pair>([&]<class Term>(Term) {
        if constexpr (Term::is_radial) {
          if (Term::is_masked != (masked == 1)) return;
          const Real with_it = force + radial_value<Term>(pair, r_squared).force;
          keep_here(with_it);
          force = Base::template is_partner<Term>(pair) ? with_it : force;
        }
      });
    }
    keep_here(force);
    const bool is_near = pair.r_squared < limit && !pair.is_itself;
    if (!with_virial && !is_near) return;
    const auto contribution = contribution_of<Real>(Scope::pair, pair_coordinate(pair.separation, pair.j),
                                                    {0, force}, {.is_within_cutoff = is_near});
    total.force += contribution.force;
    if constexpr (with_virial) total.virial += contribution.virial_diagonal();
    if constexpr (with_shear_virial) total.shear_virial += contribution.virial_off_diagonal();
  }

  template <class Term> __device__ __forceinline__ void add_pair(const Pair& pair) {
    if constexpr (Term::is_radial && !(measuring && Term::has_shift)) {
      // Some thread of a warp nearly always has a pair that acts. With no branch, its pairs can overlap.
      const Real r_squared = pair.is_itself ? cutoff_squared<Term>(pair.cell, pair.j)
                                            : fmin(pair.r_squared, cutoff_squared<Term>(pair.cell, pair.j));
      const PotentialValue<Real> value = radial_value<Term>(pair, r_squared);
      keep_here(value.force);
      // With a virial, the sums are too many to do under a predicate, so a pair that does not act adds 0.
      Truncation<Real> end = truncation<Term>(pair.cell, 0);
      constexpr bool adds_zeros = with_virial || measuring;
      end.is_within_cutoff = !adds_zeros || acts<Term>(pair);
      if (adds_zeros || acts<Term>(pair))
        add<Term>(pair.cell,
                  contribution_of(Scope::pair, pair_coordinate(pair.separation, pair.j), value, end));
    } else if (acts<Term>(pair)) {
      add_potential<Term>(pair, pair_coordinate(pair.separation, pair.j));
      add_smooth_part<Term>(pair);
    }
  }

  template <class Term>
  __device__ __forceinline__ void add_coordinate(uint32_t cell, const InternalCoordinate<Real>& coordinate) {
    add_potential<Term>({coordinate.other, cell, coordinate.direction, coordinate.value}, coordinate);
  }

  /// A formula has no memory to misread, so pairs past the cutoff are evaluated with the rest and then
  /// ignored.
  template <class Term> __device__ __forceinline__ void add_interpreted(const Pair* pairs) {
    uint32_t cells[quad_size];
    bool any = false;
#pragma unroll
    for (int k = 0; k < quad_size; ++k) {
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
        Base::template set_numbered_inputs<Term>(inputs, need_for_pair_input(slot), pairs[k]);
        return inputs[slot];
      };
    };
    Real energy[quad_size], at_cutoff[quad_size], force_over_r[quad_size];
    if constexpr (measuring && Term::has_shift)
      interpret<Term, true, quad_size>(args_, cells, input_at(true), at_cutoff, force_over_r);
    interpret<Term, measuring || Term::has_switch, quad_size>(args_, cells, input_at(false), energy,
                                                              force_over_r);
#pragma unroll
    for (int k = 0; k < quad_size; ++k) {
      if (!acts<Term>(pairs[k])) continue;
      const Real shift = is_shifted<Term>(cells[k]) ? at_cutoff[k] : 0;
      add<Term>(cells[k],
                contribution_of<Real>(Scope::pair, pair_coordinate(pairs[k].separation, pairs[k].j),
                                      {energy[k], force_over_r[k]}, truncation<Term>(cells[k], shift)));
    }
  }

  template <class Term> __device__ __forceinline__ void add_field() {
    using Force = typename Term::Force;
    const auto cell = uint32_t(packed.particle_class);
    if (!Base::template acts_in<Term>(cell)) return;
    if constexpr (Term::is_event) {
      if (measuring || !Term::event().is_due(args_.now)) return;
      return Base::template evaluate_alone<Term, Force>(cell,
                                                        [&](double, const double* numbered, const auto&) {
                                                          decide<Term>(numbered[FORCELINK_FIELD_FORCE], i_);
                                                        });
    }
    Base::template evaluate_alone<Term, Force>(
        cell, [&](double energy, const double* numbered, const auto& listed) {
          const double* xyz = numbered + FORCELINK_FIELD_FORCE;
          total.force += Triple<double>{xyz[0], xyz[1], xyz[2]}.as<Real>();
          if constexpr (Term::gives_torque)
            total.torque += listed_vector<Real>(Force{}, FORCELINK_TORQUE, listed);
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
      for_each_contact<Term::has_general_walls>(surface, args_.particles, i_, position, metric_, args_.now,
                                                limit, [&](const WallContact<Real>& contact) {
                                                  const InternalCoordinate<Real>& at = contact.coordinate;
                                                  add_potential<Term>({.j = the_wall,
                                                                       .cell = cell,
                                                                       .separation = at.direction,
                                                                       .r_squared = at.value,
                                                                       .wall = &contact},
                                                                      at);
                                                });
    }
  }

  template <Scope scope> __device__ __forceinline__ void add_groups() {
    constexpr int size = member_count(scope);
    struct alignas(size == 3 ? 4 : 4 * size) Entry {
      uint32_t others[size - 1];
      GroupWord group;
    };
    const GroupView& view = args_.list.groups[int(group_kind(scope))];
    const GroupSpan span = view.spans[i_];
    const Fraction own = args_.particles.frame.position(i_, packed);
    for (uint32_t k = 0; k < span.count; ++k) {
      const Entry entry = reinterpret_cast<const Entry*>(view.words)[span.first + k];
      const InternalCoordinate<Real> coordinate =
          bonded_coordinate<size, Program::tilted>(args_.particles.frame, metric_, own, entry.others,
                                                   entry.group.member(), measuring ? &equal_share_ : nullptr);
      for_each_term<scope>([&]<class Term>(Term) {
        if (Base::template acts_in<Term>(entry.group.type()))
          add_coordinate<Term>(entry.group.type(), coordinate);
      });
    }
  }

  template <class Term> __device__ __forceinline__ void add_neighborhood() {
    const NeighborhoodTable<Real> table = args_.neighborhoods.of_term(Term::neighborhood_table);
    total.force += table.force(args_.particles, i_);
    if constexpr (with_virial) total.virial += table.virial(i_);
    if constexpr (with_shear_virial) total.shear_virial += table.shear_virial(i_);
    if constexpr (measuring) {
      if (const int32_t cell = Base::template own_cell<Term>(); cell >= 0)
        add_energy<Term>(cell, table.energy(i_));
      tally.virial.add({table.virial(i_).template as<double>(), table.shear_virial(i_).template as<double>()},
                       1);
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
        total.force.x = not_a_number<Real>();
    }
  }
};

}  // namespace forcelink::cuda
