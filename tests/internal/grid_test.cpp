// The work of a search for neighbours, counted in the candidates that it must test.

#include <random>

#include <gtest/gtest.h>

#include "plan/geometry.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// For a gas of density 0.8 that fills `filled` in the corner of the box, and a cutoff of 4.9.
double candidates_per_particle(const Box& box, const Vector& filled) {
  constexpr double cutoff = 4.9;
  std::mt19937_64 bits(1);
  System gas{.box = box};
  gas.positions.resize(static_cast<std::size_t>(0.8 * filled[0] * filled[1] * filled[2]));
  for (Vector& position : gas.positions) {
    for (std::size_t k = 0; k < 3; ++k) position[k] = filled[k] * static_cast<double>(bits() >> 11) * 0x1p-53;
  }
  const Geometry geometry(box, room_for(gas, cutoff, {}),
                          {{gas.positions.size()}, {cutoff}, {}, false, false, {}, 1});
  const Grids grids = geometry.grids(nullptr);
  std::vector<ReferencePosition> references;
  std::vector<std::uint32_t> bin_starts(geometry.bin_count() + 1);
  for (const Vector& position : gas.positions) {
    Triple<std::int32_t> image{};
    references.push_back(reference_of(geometry.to_fraction(position, image).value(), 0));
    ++bin_starts[grids.bin_of(references.back()) + 1];
  }
  std::partial_sum(bin_starts.begin(), bin_starts.end(), bin_starts.begin());
  double candidates = 0;
  for (const ReferencePosition& at : references)
    grids.for_each_run<true>(at, bin_starts.data(), {},
                             [&](std::uint32_t begin, std::uint32_t end) { candidates += end - begin; });
  return candidates / static_cast<double>(references.size());
}

TEST(Grid, TheWorkForAParticleDoesNotGrowWithAThinOrVastOrOpenBox) {
  // At most nine pencils, each about a range wide, are searched over two ranges: 4.3 times the sphere.
  const double most = 4.3 * 0.8 * ball_volume(4.9 + 0.4, 3);
  for (std::size_t thin = 0; thin < 3; ++thin) {
    for (const double side : {75, 150}) {
      Vector slab = {side, side, side};
      slab[thin] = 10;
      Box open = Box::rectangular(slab);
      open.periodic = {false, false, false};
      for (const Box& box : {Box::rectangular(slab), Box::rectangular({1e5, 1e5, 1e5}), open}) {
        const double found = candidates_per_particle(box, slab);
        EXPECT_LT(found, most) << "thin along " << thin << ", with the side " << side;
        EXPECT_GT(found, most / 8);
      }
    }
  }
}

}  // namespace
}  // namespace forcelink
