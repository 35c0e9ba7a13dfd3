#include "system/nearest_images.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arrays.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

bool has_nearer_image(const Box& box, const Triple<double>& apart) {
  if (norm(apart) <= least_width(box) / 2) return false;
  const Triple<double> is_periodic =
      Triple<bool>{box.periodic[0], box.periodic[1], box.periodic[2]}.as<double>();
  for (int k = 0; k < 27; ++k) {
    const Triple<double> shift = Triple<int>{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}.as<double>() * is_periodic;
    if (norm(apart + edges(box).times(shift)) < (1 - 1e-9) * norm(apart)) return true;
  }
  return false;
}

}  // namespace

void require_nearest_images(const System& slice, double neighbor_distance, const Slicing& share) {
  const Box& box = slice.box;
  if (!is_tilted(box) || (share.are_several() && least_width(box) > 50 * neighbor_distance)) return;
  const std::vector<Vector> positions = share.joined(slice.positions);
  const std::vector<std::int64_t> ids = share.joined(slice.ids);
  for_each_kind_of_group([&](auto kind) {
    for (const auto& members : (slice.*kind).members) {
      for (std::size_t k = 1; k < members.size(); ++k) {
        const Triple<double> apart = as_triple(positions[members[k]]) - as_triple(positions[members[k - 1]]);
        if (has_nearer_image(box, as_triple(nearest_image(box, as_vector(apart)))))
          throw InputError(
              fmt::format("particles {} and {} are bonded, and more than half the tilted box's width apart; "
                          "replicate the box",
                          ids[members[k - 1]], ids[members[k]]));
      }
    }
  });
}

}  // namespace forcelink
