// Sorts particles into classes. A class is all the particles that are in the same ones of the sets that the
// model names, of about the same size where a cutoff follows their size, and alike in having or lacking each
// attribute without which a force is 0.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// They are numbered as they first come up in the order of ids.
struct Classes {
  /// classify_added() appends to it in place, so it may go on past `particle_count`.
  std::shared_ptr<std::vector<std::uint32_t>> shared_array;
  std::size_t particle_count;  ///< in this rank's slice
  std::size_t count = 1;
  std::vector<std::size_t> sizes;  ///< by class, in all slices
  bool are_graded_by_size = false;
  std::map<std::string, std::vector<bool>>
      lacks;  ///< by class: whether all of it has 0 for such an attribute
  std::map<const ParticleSet*, std::vector<bool>> in_set;  ///< by class, for each set that the model names
  std::map<const ParticleSet*, std::vector<std::size_t>> of_set;  ///< the same as lists of classes

  [[nodiscard]] std::span<const std::uint32_t> of_particle() const {
    return {shared_array->data(), particle_count};
  }
  [[nodiscard]] bool is_in(const SetPointer& set, std::size_t of_class) const {
    return in_set.at(set.get())[of_class];
  }
};

/// The attributes, with "charge", that stay as they are during a run, and without which some pair force is 0
/// or a particle is held.
std::set<std::string> deciding_attributes(const Model& model);

Classes classify(const Model& model);

/// The same as classify(), for a model on one rank that has gained particles at the end since `earlier`.
/// Empty unless their sets alone show them to be of the classes that there are. Any other result for the same
/// `earlier` must be out of use.
std::optional<Classes> classify_added(const Classes& earlier, const Model& model);

}  // namespace forcelink
