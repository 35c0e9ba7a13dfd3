// What a GSD file says of a run's constraints and rigid bodies.
#pragma once

#include <string>
#include <vector>

#include <forcelink/files.hpp>
#include <forcelink/simulation.hpp>

namespace forcelink {

/// The bodies that these sets make of a system's particles. Empty if there are no sets.
Bodies bodies_of(const System& system, const std::vector<std::vector<bool>>& rigid_sets);

std::vector<std::vector<bool>> members_of_sets(Simulation& simulation, const std::vector<std::string>& sets);

/// Adds the distances that `constraints` hold to the system's own.
void add_held_distances(System& system, const std::vector<Constraint>& constraints);

}  // namespace forcelink
