// What a user should know of a model that can run.
#pragma once

#include <string>
#include <vector>

#include "plan/force_plan.hpp"

namespace forcelink {

std::vector<std::string> warnings_about(const Interaction& interaction, const Model& model);

/// Those that need all of its interactions.
std::vector<std::string> warnings_about(const Model& model, const ForcePlan& plan);

/// For the attributes of a slice, as measured, that have left a range that a potential expects.
std::vector<std::string> warnings_about_ranges(const Model& model, const ForcePlan& plan,
                                               const Attributes& attributes);

}  // namespace forcelink
