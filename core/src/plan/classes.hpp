// Sorts particles into the classes that ForcePlan describes.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// They are numbered as they first come up in the order of ids.
struct Classes {
  std::vector<std::uint32_t> of_particle;  ///< in this rank's slice
  std::size_t count = 1;
  std::map<const ParticleSet*, std::vector<bool>> in_set;  ///< by class, for each set that the model names
  std::map<const ParticleSet*, std::vector<std::size_t>> of_set;  ///< the same as lists of classes

  [[nodiscard]] bool is_in(const SetPointer& set, std::size_t of_class) const {
    return in_set.at(set.get())[of_class];
  }
};

Classes classify(const Model& model);

}  // namespace forcelink
