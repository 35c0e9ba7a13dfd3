// What a user should know of a model that can run.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

std::vector<std::string> remarks_on(const Interaction& interaction, const Model& model);

/// Those that need all of its interactions.
std::vector<std::string> remarks_on(const Model& model);

}  // namespace forcelink
