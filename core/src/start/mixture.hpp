// Gives particles their types.
#pragma once

#include <cstdint>
#include <vector>

#include <forcelink/start.hpp>

namespace forcelink {

/// Checks names, masses and charges.
void check_types(const std::vector<ParticleType>& types);

/// Fills in the type names, masses and charges that go with `system.types`.
void describe_types(System& system, const std::vector<ParticleType>& types);

/// Shares out the particles among the types by their fractions, in an order that is uniformly random.
void mix_types(System& system, const std::vector<ParticleType>& types, std::uint64_t seed);

}  // namespace forcelink
