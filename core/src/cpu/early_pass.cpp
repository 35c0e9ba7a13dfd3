#include "cpu/early_pass.hpp"

namespace forcelink::cpu {

template <class Real>
void EarlyPass<Real>::run(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, std::size_t block,
                          std::span<const std::uint32_t> rows,
                          const std::function<void(std::uint32_t)>& failed) {
  const Term& term = ready.term;
  const Wiring& sum = term.wirings[FORCELINK_STAGE_SUM];
  const Wiring& update = term.wirings[FORCELINK_STAGE_UPDATE];
  const auto first = static_cast<std::uint32_t>(block * lanes);
  const auto end = std::min<std::uint32_t>(first + lanes, pass.count);
  const auto for_each_particle = [&](const auto& store) {
    for (std::uint32_t i = first; i < end; ++i) {
      if (term.own_cells[pass.particles.frame.packed_positions[i].particle_class] != Term::none &&
          !store(i, int(i - first)))
        failed(i);
    }
  };

  std::array<std::array<Real, lanes>, max_listed_outputs> totals;
  std::fill_n(totals.begin(), sum.outputs.size(), std::array<Real, lanes>{});
  if (sum.exists) {
    pairs_.start(pass, first, end, rows);
    pairs_.run(ready, FORCELINK_STAGE_SUM, false, [&](int count) {
      sum.for_each_output([&](int slot, const Wire& /*wire*/) {
        for (int k = 0; k < count; ++k) totals[slot][pairs_.lane(k)] += pairs_.output(slot, k);
      });
    });
  }
  for_each_particle([&](std::uint32_t i, int lane) {
    reset_rates(sum, pass.particles, i);
    reset_rates(update, pass.particles, i);
    return store_attributes(
        sum, [&](int slot) { return totals[slot][lane]; }, pass.particles, i, pass.now);
  });

  if (!update.exists) return;
  const auto run_update = [&](auto& batch) {
    batch.run(pass, ready, FORCELINK_STAGE_UPDATE, first, end, true);
    for_each_particle([&](std::uint32_t i, int lane) {
      if (term.energy_column)
        pass.particles.labels.columns(*term.energy_column, i) = Real(batch.energy(lane));
      return store_attributes(update, batch.listed(lane), pass.particles, i, pass.now);
    });
  };
  term.scope == Scope::field ? run_update(of_field_) : run_update(of_pair_force_);
}

template class EarlyPass<float>;
template class EarlyPass<double>;

}  // namespace forcelink::cpu
