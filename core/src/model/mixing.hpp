// Parameters that depend on the types of a pair.
#pragma once

#include <set>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// One part for each pair of the types that meet, if any parameter depends on them; otherwise one part.
std::vector<Interaction::Part> parts_of(const Interaction& interaction,
                                        const std::set<std::uint32_t>& first_types,
                                        const std::set<std::uint32_t>& second_types, const Model& model,
                                        Sets& sets);

}  // namespace forcelink
