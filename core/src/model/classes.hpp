// Sorts particles into the classes that ForcePlan describes.
#pragma once

#include <cstdint>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

inline constexpr std::size_t max_classes = 1024;

/// `classes` gets the class of each particle. Returns one particle of each class.
std::vector<std::size_t> classify(const Model& model, std::vector<std::uint32_t>& classes);

}  // namespace forcelink
