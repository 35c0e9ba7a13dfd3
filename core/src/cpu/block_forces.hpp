// The forces on one block of particles. Each lane of a vector adds up one particle's, in the order of its
// list.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "cpu/avx512.hpp"
#include "cpu/coordinate_batch.hpp"
#include "cpu/particle_batch.hpp"

namespace forcelink::cpu {

/// One thread's working memory, sized to stay in the first-level cache.
template <class Real> class BlockForces {
 public:
  /// `rows` are the block's neighbours. Energy and virial are tallied only when `measuring`. Meanwhile
  /// it fetches the `next_rows` into the cache.
  template <bool tilted, bool measuring>
  void compute(const PassArguments<Real>& pass, std::size_t block, std::span<const std::uint32_t> rows,
               std::span<const std::uint32_t> next_rows) {
    for (int lane = 0; lane < lanes; ++lane) {
      // Lanes past the last particle repeat it.
      particle_[lane] = std::uint32_t(std::min<std::size_t>(block * lanes + lane, pass.count - 1));
      const PackedPosition<Real>& packed = pass.particles.frame.packed_positions[particle_[lane]];
      own_x_[lane] = packed.x;
      own_y_[lane] = packed.y;
      own_z_[lane] = packed.z;
      own_class_[lane] = std::int32_t(packed.particle_class);
      force_.set(lane, {});
      virial_.set(lane, {});
      torque_.set(lane, {});
      earlier_force_.set(lane, {});
      if constexpr (measuring) tallies_[lane] = {};
    }
    const auto is_plain_pair = [](const HostTerm& ready) { return ready.is_plain_pair; };
    const std::size_t plain_count = std::ranges::any_of(pass.terms, is_plain_pair) ? rows.size() : 0;
    for (std::size_t first = 0; first < plain_count; first += capacity) {
      neighbors_ = rows.data() + first;
      count_ = static_cast<int>(std::min<std::size_t>(capacity, rows.size() - first));
      find_separations<tilted>(pass, first < next_rows.size() ? &next_rows[first] : neighbors_);
      for_each_plan(pass, [&](const PassArguments<Real>& of_plan) {
        for (const HostTermIn<Real>& ready : of_plan.terms) {
          if (ready.is_plain_pair) add_pair_term<measuring>(of_plan, ready);
        }
      });
    }
    if (std::ranges::all_of(pass.terms, is_plain_pair)) return;
    for_each_plan(pass,
                  [&](const PassArguments<Real>& of_plan) { add_other_terms<measuring>(of_plan, rows); });
  }

  /// That of PassArguments::earlier.
  [[nodiscard]] Triple<Real> earlier_force(int lane) const { return earlier_force_[lane]; }
  [[nodiscard]] ForceTorque<Real> total(int lane) const {
    return {force_[lane], torque_[lane], virial_[lane]};
  }
  [[nodiscard]] bool close_contacts(int lane) const { return coordinates_.close_contacts(lane); }
  [[nodiscard]] Tally& tally(int lane) { return tallies_[lane]; }

 private:
  static constexpr int capacity = 1024 / sizeof(Real);
  using Column = typename PairBatch<Real, capacity>::Column;
  using Word = typename PackedPosition<Real>::Word;

  /// A vector for each lane.
  struct Vectors {
    alignas(64) std::array<Real, lanes> x, y, z;

    Triple<Real> operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }
    void set(int lane, const Triple<Real>& v) {
      x[lane] = v.x;
      y[lane] = v.y;
      z[lane] = v.z;
    }
    void add(int lane, const Triple<Real>& v) { set(lane, (*this)[lane] + v); }
  };

  /// Calls add(pass), and then add(*pass.earlier) with the force set aside, if there is one.
  void for_each_plan(const PassArguments<Real>& pass, const auto& add) {
    for (const PassArguments<Real>* of_plan = &pass; of_plan != nullptr; of_plan = of_plan->earlier) {
      add(*of_plan);
      if (pass.earlier != nullptr) std::swap(force_, earlier_force_);
    }
  }

  /// Calls work(k, lane) for each pair k of the batch, in vectors.
  void for_each_pair(const auto& work) const {
    for (int row = 0, count = count_; row < count; row += lanes) {
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) work(row + lane, lane);
    }
  }

  [[nodiscard]] Triple<Real> separation(int k) const { return {x_[k], y_[k], z_[k]}; }

  template <bool tilted> void find_separations(const PassArguments<Real>& pass, const std::uint32_t* ahead) {
    const PackedPosition<Real>* packed_positions = pass.particles.frame.packed_positions;
    const std::uint32_t* neighbors = neighbors_;
    const Metric<Real> metric = pass.metric;
    const auto class_count = static_cast<std::int32_t>(pass.plan.class_count);
    const auto store = [&](int k, int lane, const Triple<Real>& r, Word other_class) {
      x_[k] = r.x;
      y_[k] = r.y;
      z_[k] = r.z;
      r_squared_[k] = neighbors[k] == particle_[lane] ? std::numeric_limits<Real>::infinity() : dot(r, r);
      cells_[k] = own_class_[lane] * class_count + std::int32_t(other_class);
    };
    const auto separate = [&](int k, int lane, const PackedPosition<Real>& other) {
      const PackedPosition<Real> own{own_x_[lane], own_y_[lane], own_z_[lane], 0};
      store(k, lane, metric.template separation<tilted>(own, other), other.particle_class);
    };
    if (sizeof(Real) == 4 && pass.plan.fine_separations) {
      const Frame<Real>& frame = pass.particles.frame;
      for (int k = 0; k < count_; ++k) {
        store(k, k % lanes,
              metric.template separation<true>(frame.position(particle_[k % lanes]),
                                               frame.position(neighbors[k])),
              packed_positions[neighbors[k]].particle_class);
      }
      return;
    }
#ifdef __x86_64__
    if constexpr (sizeof(Real) == 4) {
      if (pass.instruction_set == FORCELINK_CPU_AVX512) {
        for (int row = 0, count = count_; row < count; row += lanes) {
          FORCELINK_PREFETCH(ahead + row);
          const avx512::PackedRow others(packed_positions, neighbors + row);
          FORCELINK_VECTOR_LOOP
          for (int lane = 0; lane < lanes; ++lane) separate(row + lane, lane, others[lane]);
        }
        return;
      }
    }
#endif
    // Copying whole packed positions and then shuffling them is faster than the processor's gather
    // instructions.
    for (int row = 0, count = count_; row < count; row += lanes) {
      FORCELINK_PREFETCH(ahead + row);
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) others_[row + lane] = packed_positions[neighbors[row + lane]];
    }
    for_each_pair([&](int k, int lane) { separate(k, lane, others_[k]); });
  }

  /// A pair past the cutoff is evaluated at the cutoff and then ignored, which costs less than taking it out.
  template <bool measuring>
  void add_pair_term(const PassArguments<Real>& pass, const HostTermIn<Real>& ready) {
    const Term& term = ready.term;
    const Real* cutoffs_squared = ready.cutoffs_squared.data();
    Column& r_squared = pairs_.inputs[FORCELINK_PAIR_R_SQUARED];
    const Real some_cutoff_squared = cutoffs_squared[term.some_cell];
    if (term.is_uniform()) {
      for_each_pair([&](int k, int /*lane*/) {
        limit_[k] = some_cutoff_squared;
        r_squared[k] = r_squared_[k] < some_cutoff_squared ? r_squared_[k] : some_cutoff_squared;
      });
    } else {
      for_each_pair([&](int k, int /*lane*/) {
        const Real limit = limit_[k] = cutoffs_squared[cells_[k]];
        r_squared[k] = r_squared_[k] < limit ? r_squared_[k] : limit > 0 ? limit : some_cutoff_squared;
      });
    }
    if (const Needs needs = term.force->needs(); needs != 0) {
      for (int k = 0; k < count_; ++k) {
        set_pair_inputs(pairs_[k], needs, pass.particles, particle_[k % lanes], neighbors_[k], separation(k),
                        term.noise_keys[term.place_of(cells_[k])], pass.now);
      }
    }
    pairs_.evaluate(ready, pass.instruction_set, pass.now.time, count_, cells_.data(),
                    measuring || term.has_switch);
    term.has_switch ? add_up_pairs<true>(pass, ready) : add_up_pairs<false>(pass, ready);
    if constexpr (measuring) tally_pairs(pass, ready);
  }

  /// What pair k does to its particle.
  template <bool has_switch>
  [[nodiscard]] Contribution<Real> contribution(const SwitchingFunction<Real>* switches, std::int32_t place,
                                                int k, Real energy, Real energy_at_cutoff = 0) const {
    InternalCoordinate<Real> coordinate = pair_coordinate(separation(k), 0);
    coordinate.value = pairs_.inputs[FORCELINK_PAIR_R_SQUARED][k];
    return contribution_of<Real>(
        Scope::pair, coordinate, {energy, pairs_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k]},
        {acts(k), has_switch, has_switch ? switches[place] : SwitchingFunction<Real>{}, energy_at_cutoff});
  }

  template <bool has_switch>
  void add_up_pairs(const PassArguments<Real>& pass, const HostTermIn<Real>& ready) {
    const SwitchingFunction<Real>* switches = ready.switches.data();
    const std::int32_t stride = ready.term.is_uniform() ? 0 : 1;
    const auto add_up = [&](Vectors& total, const auto& part_of) {
      Vectors sum = total;  // a copy can stay in registers
      for_each_pair([&](int k, int lane) {
        sum.add(lane,
                part_of(contribution<has_switch>(switches, cells_[k] * stride, k,
                                                 has_switch ? pairs_.outputs[FORCELINK_PAIR_ENERGY][k] : 0)));
      });
      total = sum;
    };
    add_up(force_, [](const Contribution<Real>& of_pair) { return of_pair.force; });
    if (pass.with_virial)
      add_up(virial_, [](const Contribution<Real>& of_pair) { return of_pair.virial_diagonal(); });
  }

  void tally_pairs(const PassArguments<Real>& pass, const HostTermIn<Real>& ready) {
    const Term& term = ready.term;
    if (term.has_shift) {  // the potential again, at the cutoffs
      at_cutoffs_.inputs = pairs_.inputs;
      for (int k = 0; k < count_; ++k) {
        if (acts(k)) at_cutoffs_.inputs[FORCELINK_PAIR_R_SQUARED][k] = limit_[k];
      }
      at_cutoffs_.evaluate(ready, pass.instruction_set, pass.now.time, count_, cells_.data(), true);
    }
    for (int k = 0; k < count_; ++k) {
      if (!acts(k)) continue;
      const auto place = static_cast<std::int32_t>(term.place_of(cells_[k]));
      const Real energy = pairs_.outputs[FORCELINK_PAIR_ENERGY][k];
      const Real shift = term.shifted[place] != 0 ? at_cutoffs_.outputs[FORCELINK_PAIR_ENERGY][k] : 0;
      tallies_[k % lanes].add(term.has_switch
                                  ? contribution<true>(ready.switches.data(), place, k, energy, shift)
                                  : contribution<false>(nullptr, place, k, energy, shift),
                              pass.part_of(term, place));
    }
  }

  template <bool measuring>
  FORCELINK_SHARED_APART void add_other_terms(const PassArguments<Real>& pass,
                                              std::span<const std::uint32_t> rows) {
    coordinates_.start(pass, particle_.front(), particle_.back() + 1, rows);
    for (const HostTermIn<Real>& ready : pass.terms) {
      if (ready.term.wirings[FORCELINK_STAGE_FORCE].exists && !ready.is_plain_pair)
        ready.term.scope == Scope::field ? add_field<measuring>(pass, ready)
                                         : add_coordinates<measuring>(pass, ready);
      if (ready.term.largest_scale || (measuring && (ready.term.energy_column || !ready.term.ranges.empty())))
        add_own_part<measuring>(pass, ready.term);
    }
  }

  template <bool measuring> void add_field(const PassArguments<Real>& pass, const HostTerm& ready) {
    const Term& term = ready.term;
    fields_.run(pass, ready, FORCELINK_STAGE_FORCE, particle_.front(), particle_.back() + 1, measuring);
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
    coordinates_.run(ready, FORCELINK_STAGE_FORCE, measuring,
                     [&](std::span<const Encounter<Real>> encounters) {
                       for (const Encounter<Real>& at : encounters) {
                         const auto lane = static_cast<int>(at.particle % lanes);
                         force_.add(lane, at.contribution.force);
                         torque_.add(lane, at.torque);
                         if (pass.with_virial) virial_.add(lane, at.contribution.virial_diagonal());
                         if constexpr (measuring)
                           tallies_[lane].add(at.contribution, pass.part_of(ready.term, at.place));
                       }
                     });
  }

  /// The energy of its update, a check of its attributes, and a failure if it has outgrown the bound of its
  /// cutoff.
  template <bool measuring> void add_own_part(const PassArguments<Real>& pass, const Term& term) {
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int32_t cell = term.own_cells[own_class_[lane]];
      if (cell == Term::none) continue;
      if (measuring && term.energy_column)
        tallies_[lane].add_energy(pass.particles.labels.columns(*term.energy_column, particle_[lane]),
                                  pass.part_of(term, cell));
      if constexpr (measuring) {
        for (const ExpectedRange& range : term.ranges)
          tallies_[lane].check_range(range, cell, pass.particles.labels.columns, particle_[lane]);
      }
      if (pass.has_outgrown(term, particle_[lane])) force_.x[lane] = not_a_number<Real>();
    }
  }

  [[nodiscard]] bool acts(int k) const { return r_squared_[k] < limit_[k]; }

  // By lane:
  alignas(64) std::array<std::uint32_t, lanes> particle_;
  std::array<std::int32_t, lanes> own_class_;
  std::array<Word, lanes> own_x_, own_y_, own_z_;
  Vectors force_, torque_, virial_, earlier_force_;
  std::array<Tally, lanes> tallies_;
  ParticleBatch<Real, true> fields_;
  CoordinateBatch<Real> coordinates_;

  // By pair:
  std::array<PackedPosition<Real>, capacity> others_;
  Column x_, y_, z_, r_squared_, limit_;
  std::array<std::int32_t, capacity> cells_;
  PairBatch<Real, capacity> pairs_, at_cutoffs_;
  const std::uint32_t* neighbors_ = nullptr;
  int count_ = 0;
};

}  // namespace forcelink::cpu
