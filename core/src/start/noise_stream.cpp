#include "start/noise_stream.hpp"

#include <bit>

#include "physics/philox.hpp"

namespace forcelink {
namespace {

/// A sum over the particles, so that slices add up. `array` tells positions from velocities.
std::uint64_t digest_of(const std::vector<Vector>& vectors, std::uint32_t first_ordinal,
                        std::uint32_t array) {
  std::uint64_t digest = 0;
  for (std::uint32_t i = 0; i < vectors.size(); ++i) {
    const auto bits = [&](std::size_t axis) {
      return std::bit_cast<std::uint64_t>(vectors[i][axis] + 0.0);
    };  // -0 is 0
    const std::uint64_t rest = bits(1) ^ std::rotl(bits(2), 29);
    const RandomBits mixed =
        philox(bits(0), {std::uint32_t(rest), std::uint32_t(rest >> 32), first_ordinal + i, array});
    digest += std::uint64_t{mixed.a} << 32 | mixed.b;
  }
  return digest;
}

}  // namespace

std::uint64_t state_digest(const System& slice, const Slicing& share) {
  return share.sum(digest_of(slice.positions, share.first_ordinal(), 0) +
                   digest_of(slice.velocities, share.first_ordinal(), 1));
}

System marked_as_generated(System system) {
  system.generated = digest_of(system.positions, 0, 0);
  return system;
}

bool is_generated(const System& system) {
  return system.generated != 0 && system.generated == digest_of(system.positions, 0, 0);
}

}  // namespace forcelink
