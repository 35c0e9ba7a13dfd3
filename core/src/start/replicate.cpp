#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <forcelink/start.hpp>

#include "os/os.hpp"
#include "start/molecules.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

void check_count(std::uint64_t each, const Copies& copies, std::uint64_t limit, const char* what) {
  if (count_copies(each, copies, limit) > limit)
    throw ArgumentError("replicate",
                        fmt::format("the copies have too many {}: the limit is {}", what, limit));
}

/// Refuses copies that would not fit in memory, since a small file can ask for any number. Only the arrays
/// that replication makes are counted.
void check_memory(const System& system, const Copies& copies) {
  const std::size_t particle_bytes = 2 * sizeof(Vector) + sizeof(Image) + sizeof(std::uint32_t) +
                                     sizeof(double) * (4 + system.attributes.size());
  const auto bytes_of = [](const auto& groups) {
    return groups.members.size() * (sizeof groups.members[0] + sizeof groups.types[0]);
  };
  auto bytes = static_cast<double>(system.positions.size() * particle_bytes + bytes_of(system.bonds) +
                                   bytes_of(system.angles) + bytes_of(system.dihedrals) +
                                   bytes_of(system.impropers) + bytes_of(system.constraints));
  for (const std::uint64_t along_axis : copies) bytes *= static_cast<double>(along_axis);
  if (bytes > os::physical_memory()) {
    throw ArgumentError(
        "replicate", fmt::format("the copies need at least {:.1f} GiB of memory, and the host has {:.1f} GiB",
                                 bytes / 0x1p30, os::physical_memory() / 0x1p30));
  }
}

/// The offset from one copy's labels to the next copy's, such that labels from `least` to `most` never
/// collide.
std::int64_t label_step(std::int64_t least, std::int64_t most, const Copies& copies) {
  constexpr std::int64_t limit = INT64_MAX / 2;
  least = std::min<std::int64_t>(least, 1);
  if (least < -limit || most > limit || count_copies(most - least + 1, copies, limit) > limit)
    throw ArgumentError("replicate", "the ids are too large to number the copies after them");
  return most - least + 1;
}

/// Splits a number of the small box's edges into whole large boxes, and what is left over.
std::pair<ImageShift, ImageShift> divide(const ImageShift& shift, const Copies& copies) {
  ImageShift boxes{}, rest{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto count = static_cast<std::int64_t>(copies[axis]);
    rest[axis] = (shift[axis] % count + count) % count;
    boxes[axis] = (shift[axis] - rest[axis]) / count;
  }
  return {boxes, rest};
}

Image as_image(const ImageShift& shift) {
  Image image{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!std::in_range<std::int32_t>(shift[axis]))
      throw InputError("a molecule is more than 2^31 box lengths away");
    image[axis] = static_cast<std::int32_t>(shift[axis]);
  }
  return image;
}

/// Image flags with which each molecule is whole. Its first particle keeps its own.
std::vector<ImageShift> mended_images(const System& system) {
  std::vector<ImageShift> images;
  images.reserve(system.positions.size());
  for (auto [first, shift] : find_molecules(system)) {
    for (int axis = 0; axis < system.box.dimensions; ++axis) {
      if (system.box.periodic[axis]) shift[axis] += system.images[first][axis];
    }
    images.push_back(shift);
  }
  return images;
}

/// A copy is the unwrapped system, moved by whole edges. So the members of a bonded group are in the same
/// copy, except in an infinite molecule.
template <std::size_t size>
Groups<size> copy_groups(const Groups<size>& groups, const System& system,
                         const std::vector<ImageShift>& images, const Copies& copies) {
  Groups<size> result{.type_names = groups.type_names};
  result.members.reserve(count_copies(groups.members.size(), copies, max_groups));
  for_each_copy(copies, [&](const ImageShift& first_copy) {
    for (const auto& members : groups.members) {
      auto& copied = result.members.emplace_back();
      ImageShift copy = first_copy;
      for (std::size_t k = 0; k < size; ++k) {
        const std::uint32_t i = members[k > 0 ? k - 1 : 0], j = members[k];
        const ImageShift shift = shift_towards(system.box, system.positions[i], system.positions[j]);
        for (std::size_t axis = 0; axis < 3; ++axis)
          copy[axis] += shift[axis] + images[i][axis] - images[j][axis];
        const auto [x, y, z] = divide(copy, copies).second;
        copied[k] = static_cast<std::uint32_t>(((z * copies[1] + y) * copies[0] + x) * images.size() + j);
      }
    }
    result.types.insert(result.types.end(), groups.types.begin(), groups.types.end());
  });
  return result;
}

System copy_particles(const System& system, const std::vector<ImageShift>& images, const Copies& copies) {
  const std::int64_t id_step = label_step(system.ids.front(), system.ids.back(), copies);
  const std::int64_t molecule_step =
      label_step(1, std::max<std::int64_t>(std::ranges::max(system.molecules), 0), copies);
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };

  System result{
      .box = system.box, .type_names = system.type_names, .units = system.units, .elements = system.elements};
  for (std::size_t axis = 0; axis < 3; ++axis)
    result.box.edges[axis] = as_vector(as_triple(system.box.edges[axis]) * static_cast<double>(copies[axis]));
  result.positions.reserve(count_copies(images.size(), copies, max_particles));
  std::int64_t number = 0;
  for_each_copy(copies, [&](const ImageShift& copy) {
    for (std::size_t i = 0; i < images.size(); ++i) {
      const auto [boxes, rest] =
          divide({copy[0] + images[i][0], copy[1] + images[i][1], copy[2] + images[i][2]}, copies);
      result.positions.push_back(system.box.unwrapped(system.positions[i], as_image(rest)));
      result.images.push_back(as_image(boxes));
      result.ids.push_back(system.ids[i] + number * id_step);
      result.molecules.push_back(system.molecules[i] +
                                 (system.molecules[i] > 0 ? number * molecule_step : 0));
    }
    append(result.velocities, system.velocities);
    append(result.masses, system.masses);
    append(result.charges, system.charges);
    append(result.types, system.types);
    for (const auto& [name, values] : system.attributes) append(result.attributes[name], values);
    ++number;
  });
  return result;
}

}  // namespace

System replicate(System system, const std::array<std::uint64_t, 3>& copies) {
  const Copies block = checked_copies("replicate", copies, system.box.dimensions);
  check_count(system.positions.size(), block, max_particles, "particles");
  check_count(system.bonds.members.size(), block, max_groups, "bonds");
  check_count(system.angles.members.size(), block, max_groups, "angles");
  check_count(system.dihedrals.members.size(), block, max_groups, "dihedrals");
  check_count(system.impropers.members.size(), block, max_groups, "impropers");
  check_count(system.constraints.members.size(), block, max_groups, "constraints");
  system = checked_system(std::move(system), Precision::full);
  check_memory(system, block);

  const std::vector<ImageShift> images = mended_images(system);
  System result = copy_particles(system, images, block);
  result.bonds = copy_groups(system.bonds, system, images, block);
  result.angles = copy_groups(system.angles, system, images, block);
  result.dihedrals = copy_groups(system.dihedrals, system, images, block);
  result.impropers = copy_groups(system.impropers, system, images, block);
  result.constraints = copy_groups(system.constraints, system, images, block);
  return result;
}

}  // namespace forcelink
