// The forces on one block of particles. Each lane of a vector adds up one particle's, in the order of its
// list.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "cpu/batch.hpp"
#include "physics/law_inputs.hpp"
#include "physics/tally.hpp"

namespace forcelink::cpu {

/// What all blocks of one pass share.
template <class Real> struct Pass {
  const std::vector<HostTerm>&pairs, &fields;
  const std::vector<std::vector<Real>>& cutoffs_squared;  ///< by pair term, then by cell
  Particles<Real> particles;
  std::uint32_t particle_count, class_count;
  Metric<Real> metric;
  Instant now;
  InstructionSet instruction_set;
};

/// One thread's working memory, sized to stay in the first-level cache.
template <class Real> class BlockForces {
 public:
  /// `rows` are the block's neighbours. Energy and virial are tallied only when `measuring`.
  template <bool tilted, bool measuring>
  void compute(const Pass<Real>& pass, std::size_t block, std::span<const std::uint32_t> rows) {
    for (int lane = 0; lane < lanes; ++lane) {
      // Lanes past the last particle repeat it.
      particle_[lane] = std::uint32_t(std::min<std::size_t>(block * lanes + lane, pass.particle_count - 1));
      const Site<Real>& site = pass.particles.frame.sites[particle_[lane]];
      own_x_[lane] = site.x;
      own_y_[lane] = site.y;
      own_z_[lane] = site.z;
      own_class_[lane] = std::int32_t(site.particle_class);
      force_x_[lane] = force_y_[lane] = force_z_[lane] = 0;
      if constexpr (measuring) tallies_[lane] = {};
    }
    for (std::size_t first = 0; first < rows.size(); first += capacity) {
      neighbors_ = rows.data() + first;
      count_ = static_cast<int>(std::min<std::size_t>(capacity, rows.size() - first));
      find_separations<tilted>(pass);
      for (std::size_t term = 0; term < pass.pairs.size(); ++term) {
        add_pair_term<measuring>(pass, pass.pairs[term], pass.cutoffs_squared[term].data());
      }
    }
    for (const HostTerm& term : pass.fields) add_field<measuring>(pass, term);
  }

  [[nodiscard]] Triple<Real> force(int lane) const {
    return {force_x_[lane], force_y_[lane], force_z_[lane]};
  }
  [[nodiscard]] Tally& tally(int lane) { return tallies_[lane]; }

 private:
  static constexpr int capacity = 1024 / sizeof(Real);
  using Column = typename PairBatch<Real, capacity>::Column;
  using Word = typename Site<Real>::Word;

  /// Calls work(k, lane) for each pair k of the batch, in vectors.
  void for_each_pair(const auto& work) const {
    for (int row = 0, count = count_; row < count; row += lanes) {
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) work(row + lane, lane);
    }
  }

  [[nodiscard]] Triple<Real> separation(int k) const { return {x_[k], y_[k], z_[k]}; }

  template <bool tilted> void find_separations(const Pass<Real>& pass) {
    // Copying whole sites and then shuffling them is faster than the processor's gather instructions.
    const Site<Real>* sites = pass.particles.frame.sites;
    const std::uint32_t* neighbors = neighbors_;
    for (int row = 0, count = count_; row < count; row += lanes) {
      __builtin_prefetch(neighbors + row + capacity);
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) others_[row + lane] = sites[neighbors[row + lane]];
    }
    const Metric<Real> metric = pass.metric;
    const auto class_count = static_cast<std::int32_t>(pass.class_count);
    for_each_pair([&](int k, int lane) {
      const Triple<Real> r =
          metric.template separation<tilted>({own_x_[lane], own_y_[lane], own_z_[lane], 0}, others_[k]);
      x_[k] = r.x;
      y_[k] = r.y;
      z_[k] = r.z;
      r_squared_[k] = neighbors[k] == particle_[lane] ? std::numeric_limits<Real>::infinity() : dot(r, r);
      cells_[k] = own_class_[lane] * class_count + std::int32_t(others_[k].particle_class);
    });
  }

  /// A pair past the cutoff is evaluated at the cutoff and then ignored, which costs less than taking it out.
  template <bool measuring>
  void add_pair_term(const Pass<Real>& pass, const HostTerm& ready, const Real* cutoffs_squared) {
    const Term& term = ready.term;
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
                        term.noise_keys[cell(term, k)], pass.now);
      }
    }
    pairs_.evaluate(ready, pass.instruction_set, count_, cells_.data(), measuring);

    const Column& force_over_r = pairs_.outputs[FORCELINK_PAIR_FORCE_OVER_R];
    std::array<Real, lanes> x = force_x_, y = force_y_, z = force_z_;
    for_each_pair([&](int k, int lane) {
      const Real any = force_over_r[k];
      const Real scale = acts(k) ? any : 0;
      x[lane] += scale * x_[k];
      y[lane] += scale * y_[k];
      z[lane] += scale * z_[k];
    });
    force_x_ = x;
    force_y_ = y;
    force_z_ = z;
    if constexpr (measuring) tally_pair_term(pass, ready);
  }

  void tally_pair_term(const Pass<Real>& pass, const HostTerm& ready) {
    const Term& term = ready.term;
    const Column& energy = pairs_.outputs[FORCELINK_PAIR_ENERGY];
    for (int k = 0; k < count_; ++k) {
      if (!acts(k)) continue;
      tallies_[k % lanes].add_pair(separation(k), pairs_.outputs[FORCELINK_PAIR_FORCE_OVER_R][k], energy[k]);
      pairs_.inputs[FORCELINK_PAIR_R_SQUARED][k] = limit_[k];
    }
    if (!term.has_shift) return;
    pairs_.evaluate(ready, pass.instruction_set, count_, cells_.data(), true);
    for (int k = 0; k < count_; ++k) {
      if (acts(k) && term.shifted[cell(term, k)] != 0) tallies_[k % lanes].shift_pair(energy[k]);
    }
  }

  template <bool measuring> void add_field(const Pass<Real>& pass, const HostTerm& ready) {
    const Term& term = ready.term;
    for (int lane = 0; lane < lanes; ++lane) {
      set_field_inputs(fields_[lane], term.force->needs(), pass.particles, particle_[lane], pass.metric.place,
                       pass.now.time);
    }
    fields_.evaluate(ready, pass.instruction_set, lanes, own_class_.data(), measuring);
    for (int lane = 0; lane < lanes; ++lane) {
      if (term.interactions[term.is_uniform() ? 0 : own_class_[lane]] == Term::none) continue;
      force_x_[lane] += Real(fields_.outputs[FORCELINK_FIELD_FORCE][lane]);
      force_y_[lane] += Real(fields_.outputs[FORCELINK_FIELD_FORCE + 1][lane]);
      force_z_[lane] += Real(fields_.outputs[FORCELINK_FIELD_FORCE + 2][lane]);
      if constexpr (measuring)
        tallies_[lane].sums[Tally::potential] += fields_.outputs[FORCELINK_FIELD_ENERGY][lane];
    }
  }

  [[nodiscard]] bool acts(int k) const { return r_squared_[k] < limit_[k]; }
  [[nodiscard]] std::size_t cell(const Term& term, int k) const { return term.is_uniform() ? 0 : cells_[k]; }

  // By lane:
  alignas(64) std::array<std::uint32_t, lanes> particle_;
  std::array<std::int32_t, lanes> own_class_;
  std::array<Word, lanes> own_x_, own_y_, own_z_;
  std::array<Real, lanes> force_x_, force_y_, force_z_;
  std::array<Tally, lanes> tallies_;
  FieldBatch fields_;

  // By pair:
  std::array<Site<Real>, capacity> others_;
  Column x_, y_, z_, r_squared_, limit_;
  std::array<std::int32_t, capacity> cells_;
  PairBatch<Real, capacity> pairs_;
  const std::uint32_t* neighbors_ = nullptr;
  int count_ = 0;
};

}  // namespace forcelink::cpu
