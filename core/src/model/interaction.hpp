#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "model/sets.hpp"
#include "physics/events.hpp"
#include "physics/internal_coordinates.hpp"
#include "physics/surface.hpp"
#include "plugins/force.hpp"

namespace forcelink {

Reach reach_of(const Cutoff& cutoff);

class RigidMotion;
class WallMesh;

/// One entry of a config's "interactions".
struct Interaction {
  /// It has a potential for each pair of types, or each type of group, if a parameter or the cutoff depends
  /// on them, and otherwise one.
  struct Part {
    SetPointer first_type, second_type;  ///< null if the part serves all types
    std::shared_ptr<const Potential> potential;
    Cutoff cutoff;                          ///< from the interaction's and the potential's own
    std::optional<std::size_t> group_type;  ///< as in `group_types`; empty if the part serves all
    std::string group_type_name;
  };

  Scope scope = Scope::pair;
  std::string target;        ///< in words: between "1" and "all"
  SetPointer first, second;  ///< the same set twice for a field or a wall, and null if it is bonded
  std::vector<std::size_t> group_types;  ///< if it is bonded; those of impropers follow those of dihedrals
  Bonded groups = Bonded::bonds;         ///< likewise
  std::string group_type_name;           ///< likewise; it may be "all"
  /// Whether it acts as a bond between the ends of those groups. It then has no `group_types`.
  bool is_on_ends = false;
  bool is_one_part = false;  ///< whether only() has left out the others
  Surface surface{};
  std::shared_ptr<const WallMesh> mesh{};       ///< if that is its shape
  std::shared_ptr<const RigidMotion> motion{};  ///< if the wall moves
  std::optional<EventTest> event{};             ///< if it is the test of one, and no force
  bool one_way = false;                         ///< whether `second` feels nothing
  Cutoff cutoff;                                ///< of a pair force or a wall, as it was given
  Ending ending = Shift::no;
  std::optional<BondedWeights> bonded_weights;  ///< in place of the exclusions

  ForceChoice choice;
  Parameters params;
  std::shared_ptr<const Force> force;
  std::vector<Part> parts;
  Units units = Units::lj;
  int dimensions = 3;
  std::shared_ptr<const TypeNames> types;
  std::vector<std::uint8_t> meets_type;  ///< by type, up to the highest of its particles
  std::shared_ptr<ForceInputs> inputs;   ///< what its force has read, for all its later potentials
  std::vector<Ramp> changing;            ///< see ramps()

  [[nodiscard]] bool is_bonded() const { return forcelink::is_bonded(scope); }
  [[nodiscard]] bool is_shifted() const;
  [[nodiscard]] bool is_long_range() const { return std::holds_alternative<LongRange>(ending); }
  [[nodiscard]] bool has_tail() const { return std::holds_alternative<Tail>(ending); }
  [[nodiscard]] bool has_cutoff() const { return scope == Scope::pair || scope == Scope::wall; }

  /// The longest cutoff that a part can have among these particles. Throws an ArgumentError if they lack the
  /// attribute that it follows, or pass its bound.
  [[nodiscard]] double longest_cutoff(const Part& part, const System& system,
                                      const Communicator& ranks) const;

  /// As in: "lj" between "1" and "all".
  [[nodiscard]] std::string description() const { return force->title() + " " + target; }

  /// Those of its parameters, mixed or not, that change, as prepared() has found them.
  [[nodiscard]] const std::vector<Ramp>& ramps() const { return changing; }

  /// Throws an ArgumentError if the force refuses the parameters as they are at that step.
  [[nodiscard]] std::shared_ptr<const Potential> potential_at(const Part& part, Precision precision,
                                                              double dt, std::uint64_t step) const;

  /// Where the force ends for a part, from the interaction's cutoff and the potential's own.
  [[nodiscard]] Cutoff cutoff_with(const Part& part, const Potential& potential) const;

  /// The same with potentials for another precision, time step or step.
  [[nodiscard]] Interaction prepared(Precision precision, double dt, std::uint64_t step) const;

  /// The same, where one part acts.
  [[nodiscard]] Interaction only(std::size_t part) const;
};

}  // namespace forcelink
