#include "model/mixing.hpp"

#include <algorithm>

#include "model/type_matrix.hpp"
#include "system/arguments.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

void check_per_type(const std::string& name, const PerType& parameter, const System& system) {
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
    if (interaction.scope != Scope::pair)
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
  const char* const argument = matrices.empty() ? "per_type" : matrices.begin()->first.c_str();
  if (interaction.scope != Scope::pair)
    throw ArgumentError("per_type", "only a force between two sets can mix parameters");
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
