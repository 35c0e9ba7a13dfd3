#include "output/held_parts.hpp"

#include <unordered_map>

#include "model/constraints.hpp"
#include "system/constraint_types.hpp"

namespace forcelink {

Bodies bodies_of(const System& system, const std::vector<std::vector<bool>>& rigid_sets) {
  Bodies bodies(rigid_sets.empty() ? 0 : system.ids.size(), -1);
  for (const std::vector<bool>& members : rigid_sets) {
    std::unordered_map<std::int64_t, std::int32_t> first_by_molecule;
    for (std::int32_t i = 0; i < std::ssize(members); ++i) {
      if (!members[i]) continue;
      const std::int32_t first = first_by_molecule.emplace(system.molecules[i], i).first->second;
      if (first != i) bodies[first] = bodies[i] = first;  // a particle alone is no body
    }
  }
  return bodies;
}

std::vector<std::vector<bool>> members_of_sets(Simulation& simulation, const std::vector<std::string>& sets) {
  std::vector<std::vector<bool>> members;
  members.reserve(sets.size());
  for (const std::string& set : sets) members.push_back(simulation.members(set));
  return members;
}

void add_held_distances(System& system, const std::vector<Constraint>& constraints) {
  if (constraints.empty()) return;
  Groups<2> all;
  std::vector<double> lengths;
  for (const HeldDistance& held : held_distances(constraints, system, system.ids)) {
    all.members.push_back({held.first, held.second});
    lengths.push_back(held.length);
  }
  set_constraint_lengths(all, lengths);
  system.constraints = std::move(all);
}

}  // namespace forcelink
