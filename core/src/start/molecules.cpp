#include "start/molecules.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "system/box.hpp"

namespace forcelink {
namespace {

// The attachments form a union-find forest, in which `first` is a particle's parent and `shift` is relative
// to that parent.

void skip_parent(std::vector<Attachment>& forest, std::uint32_t particle) {
  const Attachment parent = forest[forest[particle].first];
  forest[particle].first = parent.first;
  for (std::size_t axis = 0; axis < 3; ++axis) forest[particle].shift[axis] += parent.shift[axis];
}

Attachment to_root(std::vector<Attachment>& forest, std::uint32_t particle) {
  ImageShift shift{};
  for (; forest[particle].first != particle; particle = forest[particle].first) {
    skip_parent(forest, particle);
    for (std::size_t axis = 0; axis < 3; ++axis) shift[axis] += forest[particle].shift[axis];
  }
  return {particle, shift};
}

}  // namespace

ImageShift shift_towards(const Box& box, const Vector& from, const Vector& to) {
  const Vector a = in_edges(box, from), b = in_edges(box, to);
  ImageShift shift{};
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.periodic[axis]) shift[axis] = std::llrint(a[axis] - b[axis]);
  }
  return shift;
}

std::vector<Attachment> find_molecules(const System& system) {
  std::vector<Attachment> forest(system.positions.size());
  for (std::uint32_t i = 0; i < forest.size(); ++i) forest[i].first = i;

  for_each_link(system, [&](std::uint32_t i, std::uint32_t j) {
    if (to_root(forest, i).first > to_root(forest, j).first) std::swap(i, j);
    const Attachment kept = to_root(forest, i), joined = to_root(forest, j);
    if (kept.first == joined.first) return;
    ImageShift shift = shift_towards(system.box, system.positions[i], system.positions[j]);
    for (std::size_t axis = 0; axis < 3; ++axis) shift[axis] += kept.shift[axis] - joined.shift[axis];
    forest[joined.first] = {kept.first, shift};
  });
  // Parents come before their children, so one pass takes each particle to its root.
  for (std::uint32_t i = 0; i < forest.size(); ++i) skip_parent(forest, i);
  return forest;
}

std::optional<std::string> join_molecules(System& system) {
  bool has_links = false;
  for_each_link(system, [&](std::uint32_t /*i*/, std::uint32_t /*j*/) { has_links = true; });
  if (!has_links) return {};

  const std::vector<Attachment> molecules = find_molecules(system);
  std::vector<bool> is_infinite(molecules.size());
  for_each_link(system, [&](std::uint32_t i, std::uint32_t j) {
    ImageShift shift = shift_towards(system.box, system.positions[i], system.positions[j]);
    for (std::size_t axis = 0; axis < 3; ++axis) shift[axis] += molecules[i].shift[axis];
    if (shift != molecules[j].shift) is_infinite[molecules[i].first] = true;
  });

  const bool has_flags =
      std::ranges::any_of(system.images, [](const Image& image) { return image != Image{}; });
  for (std::size_t i = 0; i < molecules.size(); ++i) {
    const auto& [first, shift] = molecules[i];
    for (int axis = 0; axis < 3 && !is_infinite[first]; ++axis) {
      if (!has_flags) system.images[i][axis] = static_cast<std::int32_t>(shift[axis]);
      if (system.box.periodic[axis] && system.images[i][axis] != system.images[first][axis] + shift[axis])
        return fmt::format(
            "particles {} and {} are of one molecule, which their image flags tear apart. Forces do "
            "not depend on the flags, but unwrapped positions and centres of mass do",
            system.ids[first], system.ids[i]);
    }
  }
  return {};
}

void join_by_molecule_id(System& system) {
  if (std::ranges::any_of(system.images, [](const Image& image) { return image != Image{}; })) return;
  std::unordered_map<std::int64_t, std::size_t> latest;
  for (std::size_t i = 0; i < system.molecules.size(); ++i) {
    if (system.molecules[i] == 0) continue;
    const std::size_t before = std::exchange(latest.try_emplace(system.molecules[i], i).first->second, i);
    const ImageShift shift = shift_towards(system.box, system.positions[before], system.positions[i]);
    for (std::size_t axis = 0; axis < 3; ++axis)
      system.images[i][axis] = system.images[before][axis] + static_cast<std::int32_t>(shift[axis]);
  }
}

}  // namespace forcelink
