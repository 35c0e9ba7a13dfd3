// Interactions, arranged so that one pass over the particles serves them all.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "model/model.hpp"
#include "plan/classes.hpp"
#include "plan/column_plan.hpp"
#include "plan/driving_plan.hpp"
#include "plan/group_table.hpp"

namespace forcelink {

class VariablePlan;

inline constexpr std::size_t max_terms = 32;

class ForcePlan {
 public:
  /// Throws an InputError if the interactions pass a limit.
  explicit ForcePlan(const Model& model);
  /// The same, with what an earlier plan has worked out and is still right. Either may be null.
  ForcePlan(const Model& model, std::shared_ptr<const Classes> known_classes,
            std::shared_ptr<const GroupTable> known_groups);

  /// Brings the potentials to a step of their ramps. Returns whether any has changed. Throws an InputError if
  /// a force refuses its parameters there.
  bool follow_ramps(std::uint64_t step);

  /// Whether its pair forces gain by a GPU's tiles, which hold only positions and classes, and can take
  /// separations that are good to only 1e-6 of the cutoff. A contact's overlap is far smaller than its
  /// cutoff.
  [[nodiscard]] bool suits_tiles() const;

  /// In `mixed`, neighbours' separations are good to 1e-8 of the longest cutoff. If forces change over far
  /// shorter distances than that cutoff, this sets `fine_separations`.
  void choose_separations(Precision precision, double neighbor_distance);

  /// Whether any term needs a neighbour list.
  [[nodiscard]] bool lists_pairs() const { return longest_cutoff() > 0; }
  [[nodiscard]] double longest_cutoff() const { return std::ranges::max(cutoffs); }
  [[nodiscard]] bool conserves_momentum() const;

  /// Whether no force moves the particles of a class.
  [[nodiscard]] bool is_immovable(std::size_t of_class) const {
    return roles[of_class] == Role::frozen ||
           (!driving.guides.empty() && driving.guides[of_class].drives_all());
  }

  [[nodiscard]] bool has(Scope scope) const;
  [[nodiscard]] const GroupList& exclusions() const { return (*groups)[GroupKind::excluded_pair]; }
  /// For particle i of this rank's slice.
  [[nodiscard]] std::uint32_t class_of(std::size_t i) const { return classes->of_particle()[i]; }

  std::uint64_t particle_count;  ///< of all slices
  std::shared_ptr<const Classes> classes;
  std::uint32_t class_count;
  /// For each ordered pair of classes, the longest that is finite, of the forces that are not 0 there; or 0.
  std::vector<double> cutoffs;
  bool fine_separations = false;  ///< neighbours' separations take all 64 bits
  ColumnPlan columns;
  std::vector<Role> roles;       ///< by class
  std::vector<Term> terms;       ///< in order of scope
  std::uint32_t mesh_count = 0;  ///< how many of them are long-ranged
  std::shared_ptr<const GroupTable> groups;
  DrivingPlan driving;
  ExternalForces external_forces;
  std::shared_ptr<const VariablePlan> biases;  ///< if there are any; an Engine fills it in

  /// Whether the host adds forces in each step.
  [[nodiscard]] bool has_host_forces() const {
    return !external_forces.empty() || biases || !driving.thermostats.empty();
  }

 private:
  struct RampedPotential {
    std::size_t term, potential, index, part;
    std::shared_ptr<const Interaction> interaction;
    std::vector<Ramp> ramps;
    std::uint64_t step;  ///< that the potential is for
  };

  /// The tests of the model's events follow its interactions.
  ForcePlan(const std::shared_ptr<const Model>& with_tests, std::shared_ptr<const Classes> known_classes,
            std::shared_ptr<const GroupTable> known_groups);

  void add_terms(const Model& model);
  void add_weights(Term& term, const Model& model);
  [[nodiscard]] bool is_zero(const Term& term, std::size_t cell) const;
  void find_cutoffs(const Model& model);

  std::vector<RampedPotential> ramped_;
  double dt_;
  bool has_one_way_ = false;
};

/// The first part of an interaction alone, acting on everything, as it is at the clock's step.
ForcePlan plan_alone(Interaction interaction, Precision precision, const Clock& clock);

}  // namespace forcelink
