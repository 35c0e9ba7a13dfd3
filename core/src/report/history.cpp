#include "report/history.hpp"

#include <bit>

namespace forcelink {
namespace {

/// The stride of the kept rows after `offered` rows. The stride leaves one slot for the latest row.
std::uint64_t stride(std::uint64_t offered) {
  return offered == 0 ? 1 : std::bit_ceil((offered - 1) / (History::max_rows - 1) + 1);
}

}  // namespace

void History::add(const Observables& observables) {
  const std::uint64_t before = stride(offered);
  if (!rows.empty() && (offered - 1) % before != 0) rows.pop_back();
  if (stride(++offered) != before) {
    const std::size_t kept = (rows.size() + 1) / 2;
    for (std::size_t i = 0; i < kept; ++i) rows[i] = rows[2 * i];
    rows.resize(kept);
  }
  rows.push_back({observables.step, observables.time, observables.temperature, observables.kinetic_energy,
                  observables.potential_energy, observables.pressure, observables.volume});
}

}  // namespace forcelink
