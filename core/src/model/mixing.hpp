// Parameters that depend on the types of a pair, or on the type of a bonded group.
#pragma once

#include <set>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// One part for each pair of the types that meet and each type of group, as far as a parameter or the cutoff
/// depends on them; otherwise one part. It replaces the interaction's matrices by named ones.
std::vector<Interaction::Part> parts_of(Interaction& interaction, const std::set<std::uint32_t>& first_types,
                                        const std::set<std::uint32_t>& second_types, const Model& model,
                                        Sets& sets);

}  // namespace forcelink
