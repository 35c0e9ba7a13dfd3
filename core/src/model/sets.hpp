#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

struct ParticleSet {
  std::string name;
  std::vector<bool> members;  ///< in order of id
};

/// The sets of a system, by name.
class Sets {
 public:
  /// Throws an InputError if the name is taken, or the selection names what the system does not have.
  const ParticleSet& add(const std::string& name, const Selection& selection, const System& system);

  /// Throws an ArgumentError for `argument` if there is no such set.
  std::shared_ptr<const ParticleSet> find(const std::string& name, const System& system,
                                          const std::string& argument);

 private:
  /// "all" and the types join when they are first asked for.
  std::map<std::string, std::shared_ptr<const ParticleSet>> sets_;
};

}  // namespace forcelink
