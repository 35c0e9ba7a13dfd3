#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>
#include <forcelink/system.hpp>

#include "parallel/communicator.hpp"

namespace forcelink {

/// The most kinds of particle that the sets in use may tell apart.
inline constexpr std::size_t max_classes = 1024;

struct ParticleSet {
  std::string name;
  std::vector<bool> members;  ///< of this rank's slice
};

using SetPointer = std::shared_ptr<const ParticleSet>;

inline bool is_in_any(const std::vector<SetPointer>& sets, std::size_t particle) {
  return std::ranges::any_of(sets, [&](const SetPointer& set) { return set->members[particle]; });
}

/// The sets of a system, by name.
class Sets {
 public:
  /// Throws an InputError if the name is taken, or the selection names what the system does not have.
  const ParticleSet& add(const std::string& name, const Selection& selection, const System& system,
                         const Communicator& ranks);

  /// Throws an ArgumentError for `argument` if there is no such set.
  SetPointer find(const std::string& name, const System& system, const std::string& argument);

 private:
  /// "all" and the types join when they are first asked for.
  std::map<std::string, SetPointer> sets_;
};

}  // namespace forcelink
