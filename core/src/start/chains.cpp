#include <algorithm>
#include <numeric>

#include <forcelink/start.hpp>

#include "start/arguments.hpp"
#include "start/mixture.hpp"
#include "start/noise_stream.hpp"
#include "start/walk.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

std::string key_of(std::size_t kind, std::string_view key) { return fmt::format("chains[{}].{}", kind, key); }

/// The number of beads in a chain, capped at `max_particles` + 1.
std::uint64_t length_of(const ChainKind& kind) {
  std::uint64_t length = 0;
  for (const ChainBlock& block : kind.blocks) length += std::min(block.length, max_particles + 1 - length);
  return length;
}

void check_kind(const ChainKind& kind, std::size_t index) {
  if (length_of(kind) == 0) throw ArgumentError(key_of(index, "blocks"), "a chain needs at least 1 bead");
  for (std::size_t k = 0; k < kind.blocks.size(); ++k)
    expect_type_name(key_of(index, fmt::format("blocks[{}].type", k)), kind.blocks[k].type);
  expect_type_name(key_of(index, "bonds"), kind.bonds);
  if (kind.angles) expect_type_name(key_of(index, "angles"), *kind.angles);
  if (kind.dihedrals) expect_type_name(key_of(index, "dihedrals"), *kind.dihedrals);
  expect_above_zero(key_of(index, "bond_length"), kind.bond_length);
  expect_zero_or_more(key_of(index, "min_second_distance"), kind.min_second_distance);
  if (kind.min_second_distance > 2 * kind.bond_length) {
    throw ArgumentError(key_of(index, "min_second_distance"),
                        fmt::format("two bonds span at most {:g}", 2 * kind.bond_length));
  }
}

/// Counts the beads, and checks the limits on beads and bonds. Angles and dihedrals are fewer than bonds, so
/// they need no check.
std::uint64_t count_beads(const std::vector<ChainKind>& kinds) {
  std::uint64_t beads = 0, bonds = 0;
  for (const ChainKind& kind : kinds) {
    const std::uint64_t length = length_of(kind);
    if (kind.count > (max_particles - beads) / length)
      throw ArgumentError("chains", fmt::format("too many particles: the limit is {}", max_particles));
    beads += kind.count * length;
    bonds += kind.count * (length - 1);
  }
  if (bonds > max_groups)
    throw ArgumentError("chains", fmt::format("{} bonds are too many: the limit is {}", bonds, max_groups));
  if (beads == 0) throw ArgumentError("chains", "there must be at least 1");
  return beads;
}

/// The listed types, and then any others in the order in which the blocks name them.
std::vector<ParticleType> types_of(const Chains& chains) {
  check_types(chains.types);
  std::vector<ParticleType> types = chains.types;
  std::vector<std::string> used;
  for (const ChainKind& kind : chains.kinds) {
    for (const ChainBlock& block : kind.blocks) {
      if (std::ranges::count(used, block.type) == 0) used.push_back(block.type);
      if (std::ranges::count(types, block.type, &ParticleType::name) == 0) types.push_back({block.type});
      expect_few_types("chains", types.size());
    }
  }
  for (std::size_t k = 0; k < chains.types.size(); ++k) {
    if (types[k].fraction)
      throw ArgumentError(fmt::format("types[{}].fraction", k),
                          "the blocks say how many there are of each type");
    if (std::ranges::count(used, types[k].name) == 0) {
      throw ArgumentError(
          fmt::format("types[{}].name", k),
          fmt::format("no block has the type {} (they have {})", quote(types[k].name), join_names(used)));
    }
  }
  return types;
}

/// Adds a group for each run of `size` beads along a chain.
template <std::size_t size>
void add_groups(Groups<size>& groups, const std::string& type_name, std::size_t first_bead,
                std::size_t length) {
  if (length < size) return;
  std::vector<std::string>& names = groups.type_names;
  const auto type = static_cast<std::uint32_t>(std::ranges::find(names, type_name) - names.begin());
  if (type == names.size()) names.push_back(type_name);
  expect_few_types("chains", names.size());
  for (std::size_t bead = first_bead; bead + size <= first_bead + length; ++bead) {
    auto& members = groups.members.emplace_back();
    std::iota(members.begin(), members.end(), static_cast<std::uint32_t>(bead));
    groups.types.push_back(type);
  }
}

/// The type of each bead of one chain.
std::vector<std::uint32_t> sequence_of(const ChainKind& kind, const std::vector<ParticleType>& types) {
  std::vector<std::uint32_t> sequence;
  for (const ChainBlock& block : kind.blocks) {
    const auto type = std::ranges::find(types, block.type, &ParticleType::name) - types.begin();
    sequence.insert(sequence.end(), block.length, static_cast<std::uint32_t>(type));
  }
  return sequence;
}

void check_bond_length(const ChainKind& kind, std::size_t index, const Box& box) {
  if (length_of(kind) == 1) return;
  if (2 * kind.bond_length >= least_width(box)) {
    throw ArgumentError("chains",
                        fmt::format("bonds of length {:g} need a box more than twice as long, not {:g}",
                                    kind.bond_length, least_width(box)));
  }
  if (kind.bond_length < 1e-9 * longest_edge(box)) {
    throw ArgumentError(key_of(index, "bond_length"),
                        fmt::format("{:g} would be lost to rounding in a box of length {:g}",
                                    kind.bond_length, longest_edge(box)));
  }
}

void add_chain(System& system, const ChainKind& kind, const std::vector<std::uint32_t>& sequence,
               const std::vector<Vector>& beads, std::int64_t molecule) {
  const std::size_t first = system.positions.size();
  for (Vector bead : beads) {
    wrap(system.box, bead, system.images.emplace_back());  // cannot fail: a bond is shorter than half the box
    system.positions.push_back(bead);
  }
  system.molecules.insert(system.molecules.end(), beads.size(), molecule);
  system.types.insert(system.types.end(), sequence.begin(), sequence.end());
  add_groups(system.bonds, kind.bonds, first, beads.size());
  if (kind.angles) add_groups(system.angles, *kind.angles, first, beads.size());
  if (kind.dihedrals) add_groups(system.dihedrals, *kind.dihedrals, first, beads.size());
}

}  // namespace

System make_chains(const Chains& chains, Units units) {
  double longest_bond = 0;
  for (std::size_t k = 0; k < chains.kinds.size(); ++k) {
    check_kind(chains.kinds[k], k);
    if (length_of(chains.kinds[k]) > 1) longest_bond = std::max(longest_bond, chains.kinds[k].bond_length);
  }
  const std::uint64_t bead_count = count_beads(chains.kinds);
  const std::vector<ParticleType> types = types_of(chains);
  const Room room(chains.space, bead_count, longest_bond);
  for (std::size_t k = 0; k < chains.kinds.size(); ++k) check_bond_length(chains.kinds[k], k, room.box());

  System system{.box = room.box(), .units = units};
  system.positions.reserve(bead_count);
  const std::uint64_t key = stream_key(chains.seed, Purpose::initial_positions);
  std::int64_t molecule = 0;
  for (std::size_t k = 0; k < chains.kinds.size(); ++k) {
    const ChainKind& kind = chains.kinds[k];
    if (kind.count == 0) continue;  // its length has not been counted, and may be any
    const std::vector<std::uint32_t> sequence = sequence_of(kind, types);
    for (std::uint64_t made = 0; made < kind.count; ++made) {
      const auto beads = random_walk(kind, sequence.size(), room, Draws(key, ++molecule));
      if (!beads) {
        throw ArgumentError(fmt::format("chains[{}]", k),
                            "it does not fit between the open faces; make the box larger, or the margin or "
                            "min_second_distance smaller");
      }
      add_chain(system, kind, sequence, *beads, molecule);
    }
  }
  describe_types(system, types);
  return marked_as_generated(std::move(system));
}

}  // namespace forcelink
