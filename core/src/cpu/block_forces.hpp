// The forces on one block of particles. Each lane of a vector adds up one particle's, in the order of its
// list.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "cpu/coordinate_batch.hpp"
#include "cpu/pair_rows.hpp"
#include "cpu/particle_batch.hpp"

namespace forcelink::cpu {

/// One thread's working memory, sized to stay in the first-level cache.
template <class Real> class BlockForces {
 public:
  /// `rows` are the block's neighbours. Energy and virial are tallied only when `measuring`. Meanwhile
  /// it fetches the `next_rows` into the cache.
  template <bool measuring>
  void compute(const PassArguments<Real>& pass, std::size_t block, std::span<const std::uint32_t> rows,
               std::span<const std::uint32_t> next_rows) {
    rows_.start(pass, std::uint32_t(block * lanes));
    // Copies, since the compiler would clear them with a string instruction, which is slow to start.
    force_ = zeros_;
    virial_ = zeros_;
    if (pass.with_shear_virial) shear_virial_ = zeros_;
    torque_ = zeros_;
    earlier_force_ = zeros_;
    if constexpr (measuring) tallies_ = {};
    const auto takes_rows = [&](const HostTerm& ready) { return pass.takes_rows(ready); };
    const std::size_t plain_count = std::ranges::any_of(pass.terms, takes_rows) ? rows.size() : 0;
    const Real ceiling = shared_cutoff_squared(pass);
    for (std::size_t first = 0; first < plain_count; first += capacity) {
      const auto some = rows.subspan(first, std::min<std::size_t>(capacity, rows.size() - first));
      rows_.find(pass, some, first < next_rows.size() ? &next_rows[first] : some.data(), ceiling);
      for_each_plan(pass, [&](const PassArguments<Real>& of_plan) {
        for (const HostTermIn<Real>& ready : of_plan.terms) {
          if (ready.is_plain_pair) add_pair_term<measuring>(of_plan, ready, ceiling);
        }
      });
    }
    if (std::ranges::all_of(pass.terms, [&](const HostTerm& ready) {
          return takes_rows(ready) && !ready.term.has_weighted_pairs;
        }))
      return;
    for_each_plan(pass,
                  [&](const PassArguments<Real>& of_plan) { add_other_terms<measuring>(of_plan, rows); });
  }

  /// That of PassArguments::earlier.
  [[nodiscard]] Triple<Real> earlier_force(int lane) const { return earlier_force_[lane]; }
  [[nodiscard]] ForceTorque<Real> total(int lane) const {
    return {force_[lane], torque_[lane], virial_[lane], shear_virial_[lane]};
  }
  [[nodiscard]] bool close_contacts(int lane) const { return coordinates_.close_contacts(lane); }
  [[nodiscard]] Tally& tally(int lane) { return tallies_[lane]; }

 private:
  static constexpr int capacity = PairRows<Real>::capacity;
  using Column = typename PairBatch<Real, capacity>::Column;

  using LaneVectors = Vectors<Real, lanes>;

  /// If all plain pair terms have one cutoff, its square; or else infinity.
  static Real shared_cutoff_squared(const PassArguments<Real>& pass) {
    constexpr Real none = std::numeric_limits<Real>::infinity();
    Real shared = none;
    for (const PassArguments<Real>* of_plan = &pass; of_plan != nullptr; of_plan = of_plan->earlier) {
      for (const HostTermIn<Real>& ready : of_plan->terms) {
        if (!ready.is_plain_pair) continue;
        const Real own = ready.cutoffs_squared[ready.term.some_cell];
        if ((!ready.has_one_cutoff && ready.partner_masks.empty()) || (shared != none && own != shared))
          return none;
        shared = own;
      }
    }
    return shared;
  }

  /// Calls add(pass), and then add(*pass.earlier) with the force set aside, if there is one.
  void for_each_plan(const PassArguments<Real>& pass, const auto& add) {
    for (const PassArguments<Real>* of_plan = &pass; of_plan != nullptr; of_plan = of_plan->earlier) {
      add(*of_plan);
      if (pass.earlier != nullptr) std::swap(force_, earlier_force_);
    }
  }

  /// A pair past the cutoff is evaluated at the cutoff and then ignored, which costs less than taking it out.
  template <bool measuring>
  void add_pair_term(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, Real ceiling) {
    const Term& term = ready.term;
    const Real* cutoffs_squared = ready.cutoffs_squared.data();
    const Real some_cutoff_squared = cutoffs_squared[term.some_cell];
    const auto with_limits = [&](const auto& limit_of) {
      r_squared_ = rows_.r_squared.data();
      if (some_cutoff_squared != ceiling) {
        Column& limited = pairs_.inputs[FORCELINK_PAIR_R_SQUARED];
        rows_.for_each([&](int k, int /*lane*/) {
          const Real limit = limit_of(k);
          limited[k] = rows_.r_squared[k] < limit ? rows_.r_squared[k]
                       : limit > 0                ? limit
                                                  : some_cutoff_squared;
        });
        r_squared_ = limited.data();
      }
      if ((term.force->needs() & need_charge) != 0) set_charges(pass);
      if ((term.force->needs() & need_time) != 0)
        std::fill_n(pairs_.inputs[FORCELINK_PAIR_TIME].begin(), rows_.count, Real(pass.now.time));
      pairs_.evaluate(ready, pass.instruction_set, pass.now.time, rows_.count, rows_.cells.data(),
                      measuring || term.has_switch, FORCELINK_STAGE_FORCE, r_squared_);
      if (term.long_range) take_smooth_part<measuring>(pass, ready);
      term.has_switch ? add_up_pairs<true>(pass, ready, limit_of)
                      : add_up_pairs<false>(pass, ready, limit_of);
    };
    if (ready.has_one_cutoff) {
      with_limits([=](int /*k*/) { return some_cutoff_squared; });
    } else {
      if (ready.partner_masks.empty()) {
        rows_.for_each([&](int k, int /*lane*/) { limits_[k] = cutoffs_squared[rows_.cells[k]]; });
      } else {
        alignas(64) std::array<std::uint32_t, lanes> masks;
        for (int lane = 0; lane < lanes; ++lane)
          masks[lane] =
              ready.partner_masks[pass.particles.frame.packed_positions[rows_.particle[lane]].particle_class];
        rows_.for_each([&](int k, int lane) {
          limits_[k] =
              (masks[lane] >> (rows_.cells[k] - rows_.first_cell[lane]) & 1) != 0 ? some_cutoff_squared : 0;
        });
      }
      with_limits([&](int k) { return limits_[k]; });
    }
    if constexpr (measuring) tally_pairs(pass, ready);
  }

  void set_charges(const PassArguments<Real>& pass) {
    const Real* const charges = pass.particles.labels.charges;
    const std::uint32_t* const neighbors = rows_.neighbors;
    alignas(64) std::array<Real, lanes> own;
    for (int lane = 0; lane < lanes; ++lane) own[lane] = charges[rows_.particle[lane]];
    rows_.for_each([&](int k, int lane) {
      pairs_[k][FORCELINK_PAIR_CHARGE_I] = own[lane];
      pairs_[k][FORCELINK_PAIR_CHARGE_J] = charges[neighbors[k]];
    });
  }

  /// As SmoothPart::taken_from(), one power at a time.
  template <bool measuring> void take_smooth_part(const PassArguments<Real>& pass, const HostTerm& ready) {
    const LongRangeTerm& long_range = *ready.term.long_range;
    const SmoothPart<Real>& smooth = pass.smooth_parts[long_range.mesh];
    if (ready.has_one_factor && !long_range.attribute.empty()) {
      rows_.for_each([&](int k, int /*lane*/) {
        weights_[k] = pairs_[k][FORCELINK_PAIR_CHARGE_I] * pairs_[k][FORCELINK_PAIR_CHARGE_J];
      });
    } else {
      for (int k = 0; k < rows_.count; ++k)
        weights_[k] = pass.weight_of(long_range, ready.has_one_factor, rows_.particle[k % lanes]) *
                      pass.weight_of(long_range, ready.has_one_factor, rows_.neighbors[k]);
    }
    const auto take = [&](const Real* numbers, int count, Column& from) {
      const Real *r_squared = r_squared_, scale = smooth.scale, last = numbers[count - 1];
      rows_.for_each([&](int k, int /*lane*/) { variables_[k] = r_squared[k] * scale - 1, sums_[k] = last; });
      int left = count - 1;
      for (; left >= 4; left -= 4) {
        const Real a = numbers[left - 1], b = numbers[left - 2], c = numbers[left - 3], d = numbers[left - 4];
        rows_.for_each([&](int k, int /*lane*/) {
          const Real t = variables_[k];
          sums_[k] = (((sums_[k] * t + a) * t + b) * t + c) * t + d;
        });
      }
      for (; left > 0; --left)
        rows_.for_each(
            [&, a = numbers[left - 1]](int k, int /*lane*/) { sums_[k] = sums_[k] * variables_[k] + a; });
      rows_.for_each([&](int k, int /*lane*/) { from[k] -= weights_[k] * sums_[k]; });
    };
    take(smooth.force_over_r, smooth.terms, pairs_.outputs[FORCELINK_PAIR_FORCE_OVER_R]);
    if constexpr (measuring) take(smooth.energy, smooth.terms + 1, pairs_.outputs[FORCELINK_PAIR_ENERGY]);
  }

  /// What pair k does to its particle.
  [[nodiscard]] Contribution<Real> contribution(int k, const Truncation<Real>& truncation,
                                                bool with_energy) const {
    InternalCoordinate<Real> coordinate = pair_coordinate(rows_.separation(k), 0);
    coordinate.value = r_squared_[k];
    return contribution_of<Real>(Scope::pair, coordinate,
                                 {with_energy ? pairs_.outputs[FORCELINK_PAIR_ENERGY][k] : 0,
                                  pairs_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k]},
                                 truncation);
  }

  template <bool has_switch>
  void add_up_pairs(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, const auto& limit_of) {
    const SwitchingFunction<Real>* switches = ready.switches.data();
    const std::int32_t stride = ready.term.is_uniform() ? 0 : 1;
    const auto add_up = [&](LaneVectors& total, const auto& part_of) {
      // Three rows at a time, since the sums go through memory in between.
      const auto add_rows = [&]<int rows>(int row) {
        FORCELINK_VECTOR_LOOP
        for (int lane = 0; lane < lanes; ++lane) {
          Triple<Real> sum = total[lane];
#pragma GCC unroll 3
          for (int k = row + lane; k < row + lane + rows * lanes; k += lanes) {
            const Truncation<Real> truncation{
                rows_.r_squared[k] < limit_of(k), has_switch,
                has_switch ? switches[rows_.cells[k] * stride] : SwitchingFunction<Real>{}};
            sum += part_of(contribution(k, truncation, has_switch));
          }
          total.set(lane, sum);
        }
      };
      int row = 0;
      for (; !has_switch && row + 3 * lanes <= rows_.count; row += 3 * lanes)
        add_rows.template operator()<3>(row);
      for (; row < rows_.count; row += lanes) add_rows.template operator()<1>(row);
    };
    add_up(force_, [](const Contribution<Real>& of_pair) { return of_pair.force; });
    if (pass.with_virial)
      add_up(virial_, [](const Contribution<Real>& of_pair) { return of_pair.virial_diagonal(); });
    if (pass.with_shear_virial) add_shear_virial(ready);
  }

  FORCELINK_SHARED_APART void add_shear_virial(const HostTermIn<Real>& ready) {
    for (int k = 0; k < rows_.count; ++k) {
      const std::size_t place = ready.term.is_uniform() ? 0 : rows_.cells[k];
      if (rows_.r_squared[k] < ready.cutoffs_squared[place])
        shear_virial_.add(
            k % lanes,
            contribution(k, ready.truncation(place, 0), ready.term.has_switch).virial_off_diagonal());
    }
  }

  FORCELINK_SHARED_APART void tally_pairs(const PassArguments<Real>& pass, const HostTermIn<Real>& ready) {
    const Term& term = ready.term;
    const auto place_of = [&](int k) { return term.is_uniform() ? 0 : rows_.cells[k]; };
    const auto acts = [&](int k) { return rows_.r_squared[k] < ready.cutoffs_squared[place_of(k)]; };
    if (term.has_shift) {  // the potential again, at the cutoffs
      at_cutoffs_.inputs = pairs_.inputs;
      for (int k = 0; k < rows_.count; ++k)
        at_cutoffs_.inputs[FORCELINK_PAIR_R_SQUARED][k] =
            acts(k) ? ready.cutoffs_squared[place_of(k)] : r_squared_[k];
      at_cutoffs_.evaluate(ready, pass.instruction_set, pass.now.time, rows_.count, rows_.cells.data(), true);
    }
    for (int k = 0; k < rows_.count; ++k) {
      if (!acts(k)) continue;
      const Truncation<Real> truncation =
          ready.truncation(place_of(k), at_cutoffs_.outputs[FORCELINK_PAIR_ENERGY][k]);
      tallies_[k % lanes].add(contribution(k, truncation, true), pass.part_of(term, place_of(k)));
    }
  }

  template <bool measuring>
  FORCELINK_SHARED_APART void add_other_terms(const PassArguments<Real>& pass,
                                              std::span<const std::uint32_t> rows) {
    coordinates_.start(pass, rows_.particle.front(), rows_.particle.back() + 1, rows);
    for (const HostTermIn<Real>& ready : pass.terms) {
      if (const std::optional<EventTest>& event = ready.term.event; event) {
        if (!measuring && event->is_due(pass.now)) test_events(pass, ready, *event);
      } else if (ready.term.wirings[FORCELINK_STAGE_FORCE].exists &&
                 (!pass.takes_rows(ready) || ready.term.has_weighted_pairs))
        ready.term.scope == Scope::field ? add_field<measuring>(pass, ready)
                                         : add_coordinates<measuring>(pass, ready);
      if (ready.term.neighborhood_table) add_neighborhoods<measuring>(pass, ready.term);
      if (ready.term.largest_scale || (measuring && (ready.term.energy_column || !ready.term.ranges.empty())))
        add_own_part<measuring>(pass, ready.term);
    }
  }

  void test_events(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, const EventTest& test) {
    const Term& term = ready.term;
    const auto decide = [&](double value, std::uint32_t i, std::uint32_t j) {
      test.decide(value, pass.particles, i, j, term.noise_keys[0], pass.now,
                  [&] { return std::atomic_ref(*pass.firing_count).fetch_add(1); });
    };
    const std::uint32_t first = rows_.particle.front(), end = rows_.particle.back() + 1;
    if (term.scope == Scope::field) {
      fields_.run(pass, ready, FORCELINK_STAGE_FORCE, first, end, false);
      for (std::uint32_t i = first; i < end; ++i) {
        if (fields_.acts(int(i - first))) decide(fields_.force(int(i - first)).x, i, i);
      }
      return;
    }
    coordinates_.run(ready, FORCELINK_STAGE_FORCE, false, [&](int count) {
      for (int k = 0; k < count; ++k) {
        const std::uint32_t i = first + coordinates_.lane(k), j = coordinates_.coordinate(k).other;
        if (EventTest::is_for(pass.particles, i, j)) decide(coordinates_.radial_force(k), i, j);
      }
    });
  }

  template <bool measuring> void add_neighborhoods(const PassArguments<Real>& pass, const Term& term) {
    const NeighborhoodTable<Real> table = pass.neighborhoods.of_term(term.neighborhood_table.value_or(0));
    for (int lane = 0; lane < lanes; ++lane) {
      const std::uint32_t i = rows_.particle[lane];
      force_.add(lane, table.force(pass.particles, i));
      if (pass.with_virial) virial_.add(lane, table.virial(i));
      if (pass.with_shear_virial) shear_virial_.add(lane, table.shear_virial(i));
      if constexpr (measuring) {
        tallies_[lane].add_energy(table.energy(i), pass.part_of(term, term.some_cell));
        tallies_[lane].virial.add(
            {table.virial(i).template as<double>(), table.shear_virial(i).template as<double>()}, 1);
      }
    }
  }

  template <bool measuring> void add_field(const PassArguments<Real>& pass, const HostTerm& ready) {
    const Term& term = ready.term;
    fields_.run(pass, ready, FORCELINK_STAGE_FORCE, rows_.particle.front(), rows_.particle.back() + 1,
                measuring);
    for (int lane = 0; lane < lanes; ++lane) {
      if (!fields_.acts(lane)) continue;
      force_.add(lane, fields_.force(lane));
      torque_.add(lane, listed_vector<Real>(term.wirings[FORCELINK_STAGE_FORCE], FORCELINK_TORQUE,
                                            fields_.listed(lane)));
      if constexpr (measuring)
        tallies_[lane].add_energy(fields_.energy(lane), pass.part_of(term, fields_.place(lane)));
    }
  }

  template <bool measuring>
  void add_coordinates(const PassArguments<Real>& pass, const HostTermIn<Real>& ready) {
    const bool gives_torque = ready.term.force->gives(FORCELINK_TORQUE);
    const auto add = [&](int count) {
      const CoordinateBatch<Real>& batch = coordinates_;
      for (int k = 0; k < count; ++k) force_.add(batch.lane(k), batch.force(k));
      for (int k = 0; gives_torque && k < count; ++k) torque_.add(batch.lane(k), batch.torque(k));
      for (int k = 0; pass.with_virial && k < count; ++k)
        virial_.add(batch.lane(k), batch.contribution(k).virial_diagonal());
      for (int k = 0; pass.with_shear_virial && k < count; ++k)
        shear_virial_.add(batch.lane(k), batch.contribution(k).virial_off_diagonal());
      for (int k = 0; measuring && k < count; ++k)
        tallies_[batch.lane(k)].add(batch.contribution(k), pass.part_of(ready.term, batch.place(k)));
      for (int k = 0; measuring && ready.term.scope == Scope::wall && k < count; ++k) {
        if (ready.term.interactions[batch.place(k)] == pass.loaded_wall)
          add_reaction(tallies_[batch.lane(k)].parts, batch.wall_contact(k).arm, batch.force(k),
                       gives_torque ? batch.torque(k) : Triple<Real>{});
      }
      const bool shares_equally =
          measuring && (ready.term.scope == Scope::angle || ready.term.scope == Scope::dihedral);
      for (int k = 0; shares_equally && k < count; ++k)
        batch.add_equal_share(k, tallies_[batch.lane(k)].virial);
    };
    pass.takes_rows(ready) ? coordinates_.run_weighted(ready, measuring, add)
                           : coordinates_.run(ready, FORCELINK_STAGE_FORCE, measuring, add);
  }

  /// The energy of its update, a check of its attributes, and a failure if it has outgrown the bound of its
  /// cutoff.
  template <bool measuring> void add_own_part(const PassArguments<Real>& pass, const Term& term) {
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int32_t cell =
          term.own_cells[pass.particles.frame.packed_positions[rows_.particle[lane]].particle_class];
      if (cell == Term::none) continue;
      if (measuring && term.energy_column)
        tallies_[lane].add_energy(pass.particles.labels.columns(*term.energy_column, rows_.particle[lane]),
                                  pass.part_of(term, cell));
      if constexpr (measuring) {
        for (const ExpectedRange& range : term.ranges)
          tallies_[lane].check_range(range, cell, pass.particles.labels.columns, rows_.particle[lane]);
      }
      if (pass.has_outgrown(term, rows_.particle[lane])) force_.x[lane] = not_a_number<Real>();
    }
  }

  PairRows<Real> rows_;

  // By lane:
  LaneVectors force_, torque_, virial_, earlier_force_, shear_virial_{}, zeros_{};
  std::array<Tally, lanes> tallies_;
  ParticleBatch<Real, true> fields_;
  CoordinateBatch<Real> coordinates_;

  // By pair:
  alignas(64) Column limits_, weights_, variables_, sums_;
  const Real* r_squared_ = nullptr;  ///< at which the term in hand is evaluated
  PairBatch<Real, capacity> pairs_, at_cutoffs_;
};

}  // namespace forcelink::cpu
