#pragma once

#include <algorithm>

#include "cpu/batch.hpp"
#include "cpu/pass_arguments.hpp"

namespace forcelink::cpu {

/// Evaluates a field, or the update of a pair force, for the particles of one block.
template <class Real, bool is_field> class ParticleBatch {
 public:
  using Number = std::conditional_t<is_field, double, Real>;

  /// Each of the particles from `first` to `end` gets the lane that it has in its block.
  FORCELINK_SHARED_APART void run(const PassArguments<Real>& pass, const HostTerm& ready,
                                  forcelink_stage stage, std::uint32_t first, std::uint32_t end,
                                  bool with_energy) {
    const Term& term = ready.term;
    std::array<std::int32_t, lanes> places{};
    for (int lane = 0; lane < lanes; ++lane) {
      const std::uint32_t i = std::clamp(first / lanes * lanes + lane, first, end - 1);
      cells_[lane] = term.own_cells[pass.particles.frame.packed_positions[i].particle_class];
      places[lane] = acts(lane) ? cells_[lane] : std::int32_t(term.some_cell);
      if constexpr (is_field) {
        set_field_inputs(batch_[lane], term.force->needs(), pass.particles, i, pass.metric.place, pass.now);
      } else {
        batch_[lane][FORCELINK_PAIR_TIME] = Real(pass.now.time);
      }
      const Party<Real> party{.i = i, .noise_key = term.noise_keys[places[lane]]};
      term.wirings[stage].for_each_input([&](int slot, const Wire& wire) {
        if constexpr (is_field) {
          batch_[lane][inputs + slot] =
              listed_field_input(wire, party, pass.particles, pass.metric.place, pass.now);
        } else {
          batch_[lane][inputs + slot] = listed_input(wire, party, pass.particles, pass.now);
        }
      });
    }
    batch_.evaluate(ready, pass.instruction_set, pass.now.time, lanes, places.data(), with_energy, stage);
  }

  [[nodiscard]] bool acts(int lane) const { return cells_[lane] != Term::none; }
  [[nodiscard]] std::size_t place(int lane) const { return cells_[lane]; }
  [[nodiscard]] Number energy(int lane) const { return batch_.outputs[0][lane]; }

  [[nodiscard]] Triple<Real> force(int lane) const requires is_field {
    const auto* xyz = &batch_.outputs[FORCELINK_FIELD_FORCE];
    return {Real(xyz[0][lane]), Real(xyz[1][lane]), Real(xyz[2][lane])};
  }

  /// A function from a listed slot to its number.
  [[nodiscard]] auto listed(int lane) const {
    return [this, lane](int slot) { return batch_.outputs[outputs + slot][lane]; };
  }

 private:
  static constexpr int inputs = is_field ? int{FORCELINK_FIELD_INPUTS} : int{FORCELINK_PAIR_INPUTS};
  static constexpr int outputs = is_field ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS};

  std::array<std::int32_t, lanes> cells_;
  WiredBatch<Number, inputs, outputs, lanes> batch_;
};

}  // namespace forcelink::cpu
