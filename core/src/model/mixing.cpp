#include "model/mixing.hpp"

#include <algorithm>

#include "model/group_ends.hpp"
#include "model/new_interaction.hpp"
#include "model/type_matrix.hpp"
#include "system/arguments.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

void check_per_type(const std::string& name, const PerType& parameter, const System& system) {
  if (parameter.mean == Mean::none)
    throw ArgumentError("per_type", R"(a force between two sets needs "mix")");
  for (const auto& [type, ramp] : parameter.values) {
    if (std::ranges::count(system.type_names, type) == 0)
      throw ArgumentError("per_type", fmt::format("there is no type {}; the types are {}", quote(type),
                                                  join_names(system.type_names)));
    check_ramp("per_type", ramp);
    if (parameter.mean == Mean::geometric && std::min(ramp.from, ramp.to) < 0)
      throw ArgumentError(
          "per_type", fmt::format("{} is negative for the type {}, so it has no geometric mean", quote(name),
                                  quote(type)));
  }
}

void check_cutoff_matrix(const Cutoff& cutoff, const PerPair& matrix) {
  if (cutoff.distance || !cutoff.attribute.empty())
    throw ArgumentError("cutoff", "a matrix does not go with a distance or an attribute; give one of them");
  for (const auto& [a, row] : matrix.by_name) {
    for (const auto& [b, distance] : row) {
      if (distance.from > 0 && distance.from == distance.to) continue;
      throw ArgumentError(
          "cutoff",
          fmt::format("that of the types {} and {} must be a positive number, not {}", quote(a), quote(b),
                      distance.from == distance.to ? fmt::format("{}", distance.from) : "a ramp"));
    }
  }
}

/// Names the interaction's matrices, and returns each under the name of its argument.
std::map<std::string, const PerPair*> name_matrices(Interaction& interaction, const System& system) {
  std::map<std::string, const PerPair*> matrices;
  const auto add = [&](const std::string& argument, PerPair& matrix) {
    if (interaction.scope != Scope::pair && !interaction.is_on_ends)
      throw ArgumentError(argument,
                          "only a force between two sets can have a matrix of types; give one value");
    matrix = named_matrix(matrix, system.type_names, argument);
    matrices[argument] = &matrix;
  };
  for (auto& [name, value] : interaction.params) {
    if (auto* const matrix = std::get_if<PerPair>(&value.content)) add("params." + name, *matrix);
  }
  if (std::optional<PerPair>& matrix = interaction.cutoff.per_pair) {
    add("cutoff", *matrix);
    check_cutoff_matrix(interaction.cutoff, *matrix);
  }
  return matrices;
}

const std::vector<std::string>& group_type_names(Bonded groups, const System& system) {
  if (groups == Bonded::bonds) return system.bonds.type_names;
  if (groups == Bonded::angles) return system.angles.type_names;
  return groups == Bonded::dihedrals ? system.dihedrals.type_names : system.impropers.type_names;
}

/// One for each type of group that the interaction acts on.
std::vector<Interaction::Part> parts_by_group_type(const Interaction& interaction,
                                                   const std::map<std::string, const PerType*>& by_type,
                                                   const System& system) {
  const std::vector<std::string>& names = group_type_names(interaction.groups, system);
  const std::set<std::string_view> known(names.begin(), names.end());
  for (const auto& [name, parameter] : by_type) {
    for (const auto& [type, ramp] : parameter->values) {
      if (!known.contains(type))
        throw ArgumentError("per_type", fmt::format("these groups have no type {}; their types are {}",
                                                    quote(type), join_names(names)));
      check_ramp("per_type", ramp);
    }
  }
  const std::size_t first = interaction.groups == Bonded::impropers ? system.dihedrals.type_names.size() : 0;
  std::vector<Interaction::Part> parts;
  for (const std::size_t type :
       on_groups(interaction.groups, interaction.group_type_name, system).group_types) {
    const std::string& type_name = names[type - first];
    for (const auto& [name, parameter] : by_type) {
      if (!parameter->values.contains(type_name))
        throw ArgumentError("per_type",
                            fmt::format("the type {} has no value for {}", quote(type_name), quote(name)));
    }
    parts.push_back({.group_type = type, .group_type_name = type_name});
  }
  return parts;
}

/// Divides each part by the pairs of particle types that its ends have. All pairs would be far too many.
std::vector<Interaction::Part> divided_by_ends(const std::vector<Interaction::Part>& parts,
                                               const Interaction& interaction,
                                               const std::map<std::string, const PerPair*>& matrices,
                                               const Model& model, Sets& sets) {
  const System& system = *model.system;
  std::map<std::optional<std::size_t>, std::set<std::array<std::uint32_t, 2>>> pairs_of;
  for (const GroupEnds& ends : ends_of(interaction, model))
    pairs_of[parts[0].group_type ? std::optional<std::size_t>(ends.group_type) : std::nullopt].insert(
        ends.particle_types);
  // A part must stay even if there are no ends yet, so that an edit which makes some is noticed.
  if (pairs_of.empty()) {
    const std::uint32_t type = model.share.joined(system.types).at(0);
    pairs_of[parts[0].group_type].insert({type, type});
  }
  std::vector<Interaction::Part> divided;
  for (Interaction::Part part : parts) {
    for (const auto& [a, b] : pairs_of[part.group_type]) {
      for (const auto& [place, matrix] : matrices)
        require_entry(*matrix, system.type_names[a], system.type_names[b], system.type_names, place);
      part.first_type = sets.find(system.type_names[a], system, model.share, "params");
      part.second_type = sets.find(system.type_names[b], system, model.share, "params");
      divided.push_back(part);
    }
  }
  return divided;
}

}  // namespace

std::vector<Interaction::Part> parts_of(Interaction& interaction, const std::set<std::uint32_t>& first_types,
                                        const std::set<std::uint32_t>& second_types, const Model& model,
                                        Sets& sets) {
  const System& system = *model.system;
  std::map<std::string, const PerType*> mixed;
  for (const auto& [name, value] : interaction.params) {
    if (const auto* per_type = std::get_if<PerType>(&value.content)) mixed[name] = per_type;
    if (const auto* ramp = std::get_if<Ramp>(&value.content)) check_ramp("params", *ramp);
  }
  const std::map<std::string, const PerPair*> matrices = name_matrices(interaction, system);
  if (mixed.empty() && matrices.empty()) return {{}};
  if (interaction.is_bonded()) {
    const std::vector<Interaction::Part> parts =
        mixed.empty() ? std::vector<Interaction::Part>(1) : parts_by_group_type(interaction, mixed, system);
    return matrices.empty() ? parts : divided_by_ends(parts, interaction, matrices, model, sets);
  }
  const char* const argument = matrices.empty() ? "per_type" : matrices.begin()->first.c_str();
  if (interaction.scope != Scope::pair)
    throw ArgumentError("per_type", "only a force between two sets or on bonded groups can have it");
  for (const auto& [name, parameter] : mixed) check_per_type(name, *parameter, system);

  std::vector<SetPointer> type_sets(system.type_names.size());
  const auto set_of = [&](std::uint32_t type) {
    if (type_sets[type]) return type_sets[type];
    const std::string& type_name = system.type_names[type];
    for (const auto& [name, parameter] : mixed) {
      if (!parameter->values.contains(type_name))
        throw ArgumentError("per_type",
                            fmt::format("the type {} has no value for {}", quote(type_name), quote(name)));
    }
    return type_sets[type] = sets.find(type_name, system, model.share, argument);
  };
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  if (const std::size_t most = std::max(first_types.size(), second_types.size()); most > max_classes)
    throw ArgumentError(argument,
                        fmt::format("{} types are too many to mix: the limit is {}", most, max_classes));
  for (const std::uint32_t a : first_types) {
    for (const std::uint32_t b : second_types) pairs.emplace_back(std::minmax(a, b));
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::vector<Interaction::Part> parts;
  parts.reserve(pairs.size());
  for (const auto& [a, b] : pairs) {
    for (const auto& [place, matrix] : matrices)
      require_entry(*matrix, system.type_names[a], system.type_names[b], system.type_names, place);
    parts.push_back({set_of(a), set_of(b)});
  }
  return parts;
}

}  // namespace forcelink
