// What a config's run needs of a Simulation beyond its public members.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <forcelink/simulation.hpp>

#include "model/revision.hpp"

namespace forcelink {

std::size_t bias_count_of(const Simulation& simulation);
std::uint64_t noise_stream_of(const Simulation& simulation);
Revision revision_of(const Simulation& simulation);
bool has_external_forces(const Simulation& simulation);
bool has_constraints_or_bodies(const Simulation& simulation);

/// Adds the names of the types that the sources and events will bring, so that interactions can use them.
void declare_types(Simulation& simulation, const Driving& driving);

/// Whether the snapshot is of a simulation that began with the same particles as this one.
bool shares_origin(const Simulation& simulation, const Snapshot& snapshot);

/// Takes only the contact histories from a snapshot of the same particles. Each goes to the same contact
/// force in the simulation, also if that is added later, before the next step.
void restore_contacts(Simulation& simulation, const Snapshot& snapshot);

/// The first interaction whose force gives other values than in a snapshot with the same interactions.
std::optional<std::size_t> changed_force(const Simulation& simulation, const Snapshot& snapshot);

}  // namespace forcelink
