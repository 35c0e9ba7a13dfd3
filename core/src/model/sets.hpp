#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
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
  std::vector<bool> members;           ///< of this rank's slice
  std::optional<Selection> selection;  ///< none for "all"
  std::vector<std::uint8_t> has_type;  ///< by type: whether a member, in any slice, is of it

  /// Whether a new particle joins. A region takes none.
  [[nodiscard]] bool takes(const System& system, std::size_t i) const;
  [[nodiscard]] bool is_region() const { return selection && std::holds_alternative<InRegion>(*selection); }
  [[nodiscard]] std::vector<std::uint8_t> types_of_members(const System& system,
                                                           const Communicator& ranks) const;
};

using SetPointer = std::shared_ptr<const ParticleSet>;

inline bool is_in_any(const std::vector<SetPointer>& sets, std::size_t particle) {
  return std::ranges::any_of(sets, [&](const SetPointer& set) { return set->members[particle]; });
}

/// The members that a selection has among these particles; with none, all.
std::vector<bool> select(const std::optional<Selection>& selection, const System& system);

/// The sets of a system, by name.
class Sets {
 public:
  /// Throws an InputError if the name is taken, or the selection names what the system does not have.
  const ParticleSet& add(const std::string& name, const Selection& selection, const System& system,
                         const Communicator& ranks);

  /// Keeps a name for a set that only observables know the members of.
  void add_changing(const std::string& name, const System& system);
  [[nodiscard]] bool is_changing(const std::string& name) const { return changing_.contains(name); }

  /// Throws an ArgumentError for `argument` if there is no such set.
  SetPointer find(const std::string& name, const System& system, const Communicator& ranks,
                  const std::string& argument);

  /// An edit changes their members in place, since interactions point to them.
  [[nodiscard]] const std::map<std::string, std::shared_ptr<ParticleSet>>& all() const { return sets_; }

 private:
  void require_new(const std::string& name, const System& system) const;
  SetPointer insert(const std::string& name, std::optional<Selection> selection, const System& system,
                    const Communicator& ranks);

  /// "all" and the types join when they are first asked for.
  std::map<std::string, std::shared_ptr<ParticleSet>> sets_;
  std::set<std::string> changing_;
};

}  // namespace forcelink
