#include "system/new_positions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "system/box.hpp"

namespace forcelink {
namespace {

/// What new positions look like, from the present ones. All lengths are in edges of the box.
struct Likeness {
  bool some_are_outside = false;
  bool all_move_alike = true;
  double from_wrapped = 0, from_unwrapped = 0;  ///< sums of squared distances
  std::size_t far_moves = 0;                    ///< past a quarter of the box, even by the shortest way
};

/// From a particle's wrapped position, along the periodic edges.
Vector move_of(const System& system, std::size_t i, const Vector& position) {
  Vector move =
      as_vector(inverse_edges(system.box).times(as_triple(position) - as_triple(system.positions[i])));
  for (std::size_t k = 0; k < 3; ++k) move[k] = system.box.periodic[k] ? move[k] : 0;
  return move;
}

Likeness likeness_of(const System& system, const std::vector<Vector>& positions) {
  Likeness found;
  const Vector first_move = move_of(system, 0, positions[0]);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Vector move = move_of(system, i, positions[i]);
    const Vector at = in_edges(system.box, positions[i]);
    bool is_far = false;
    for (std::size_t k = 0; k < 3; ++k) {
      if (!system.box.periodic[k]) continue;
      found.some_are_outside |= at[k] < -1e-9 || at[k] > 1 + 1e-9;
      found.all_move_alike &= std::abs(move[k] - first_move[k]) < 1e-9;
      found.from_wrapped += move[k] * move[k];
      found.from_unwrapped += std::pow(move[k] - system.images[i][k], 2);
      is_far |= std::abs(move[k] - std::round(move[k])) > 0.25;
    }
    found.far_moves += is_far ? 1 : 0;
  }
  found.all_move_alike &= positions.size() > 1;
  return found;
}

}  // namespace

std::vector<Image> images_for(const System& system, const std::vector<Vector>& positions) {
  std::vector<Image> images = system.images;
  const Likeness likeness = likeness_of(system, positions);
  const bool is_shift = likeness.all_move_alike && likeness.some_are_outside;
  // Unwrapped positions cannot all differ from the wrapped ones by one vector, unless all images are the
  // same.
  const bool images_differ =
      std::ranges::adjacent_find(system.images, std::not_equal_to()) != system.images.end();
  const bool are_unwrapped = likeness.some_are_outside && likeness.from_unwrapped <= likeness.from_wrapped &&
                             !(is_shift && images_differ);
  const bool are_unrelated = !likeness.all_move_alike && 2 * likeness.far_moves > positions.size();
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Vector move = move_of(system, i, positions[i]);
    for (std::size_t k = 0; k < 3; ++k) {
      // A move that is not finite or too long for an image is refused when the system is checked.
      if (!system.box.periodic[k] || !(std::abs(move[k]) < 0x1p29)) continue;
      if (are_unwrapped || are_unrelated) {
        images[i][k] = 0;
      } else if (!is_shift) {
        images[i][k] -= static_cast<std::int32_t>(std::round(move[k]));
      }
    }
  }
  return images;
}

}  // namespace forcelink
