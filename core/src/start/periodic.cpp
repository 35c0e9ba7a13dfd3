#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <forcelink/start.hpp>

#include "start/molecules.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

/// A bond that spans more than half the box may cross the faces, or may really be that long once the axis is
/// non-periodic. Only the image flags can tell.
void check_links(const System& system, const std::vector<Attachment>& molecules, int axis) {
  for (const bool by_flags : {false, true}) {
    for_each_link(system, [&](std::uint32_t i, std::uint32_t j) {
      const std::int64_t shift = shift_towards(system.box, system.positions[i], system.positions[j])[axis];
      const auto refuse = [&](const char* problem) {
        throw ArgumentError(
            fmt::format("periodic[{}]", axis),
            fmt::format("cannot be open: particles {} and {} {}", system.ids[i], system.ids[j], problem));
      };
      if (!by_flags && shift != molecules[j].shift[axis] - molecules[i].shift[axis])
        refuse("are in a molecule that is bonded to its own image along this edge");
      if (by_flags && shift != 0 && shift != std::int64_t{system.images[j][axis]} - system.images[i][axis])
        refuse("are bonded and more than half the box apart, and no image flags join them across its faces");
    });
  }
}

/// Makes each molecule whole along `axis`, on the side of the box where most of the molecule is.
void join_molecules(System& system, const std::vector<Attachment>& molecules, int axis) {
  std::vector<double> total_shift(molecules.size()), size(molecules.size());
  for (const auto& [first, shift] : molecules) {
    total_shift[first] += static_cast<double>(shift[axis]);
    ++size[first];
  }
  for (std::size_t i = 0; i < molecules.size(); ++i) {
    const auto& [first, shift] = molecules[i];
    const double moved = static_cast<double>(shift[axis]) - std::round(total_shift[first] / size[first]);
    system.positions[i] =
        as_vector(as_triple(system.positions[i]) + as_triple(system.box.edges[axis]) * moved);
    system.images[i][axis] = 0;
  }
}

}  // namespace

void set_periodic(System& system, const std::array<bool, 3>& periodic) {
  // The wrapping is undone, as a particle may be beyond a face that is about to become non-periodic.
  System result = checked_system(system, Precision::full);
  result.positions = system.positions;
  result.images = system.images;
  result.images.resize(result.positions.size());

  const std::vector<Attachment> molecules = find_molecules(result);
  for (int axis = 0; axis < result.box.dimensions; ++axis) {
    if (result.box.periodic[axis] && !periodic[axis]) {
      check_links(result, molecules, axis);
      join_molecules(result, molecules, axis);
    }
    result.box.periodic[axis] = periodic[axis];
  }
  system = std::move(result);
}

}  // namespace forcelink
