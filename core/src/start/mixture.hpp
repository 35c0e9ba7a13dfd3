// Gives particles their types.
#pragma once

#include <cstdint>
#include <vector>

#include <forcelink/start.hpp>

#include "system/masses.hpp"

namespace forcelink {

/// Checks names, masses and charges.
void check_types(const std::vector<ParticleType>& types);

/// The masses of the types that give one.
MassesByType masses_of(const std::vector<ParticleType>& types);

/// Fills in the type names, masses and charges that go with `system.types`. In `lj` units, the masses stay
/// empty if all types are elements and none gives one, so that their default follows any units that the
/// caller then sets.
void describe_types(System& system, const std::vector<ParticleType>& types);

/// Shares out the particles among the types by their fractions, in an order that is uniformly random. The
/// system has those of `total` from `first` on.
void mix_types(System& system, const std::vector<ParticleType>& types, std::uint64_t seed,
               std::uint64_t total, std::uint64_t first = 0);

}  // namespace forcelink
