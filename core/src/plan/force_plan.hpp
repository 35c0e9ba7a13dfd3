// Interactions, arranged so that one pass over the particles serves them all.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "model/model.hpp"
#include "physics/integrator.hpp"
#include "plan/classes.hpp"
#include "plan/column_plan.hpp"
#include "plan/group_table.hpp"

namespace forcelink {

inline constexpr std::size_t max_terms = 32;

class ForcePlan {
 public:
  /// Throws an InputError if the interactions pass a limit.
  explicit ForcePlan(const Model& model);

  /// Brings the potentials to a step of their ramps. Returns whether any has changed. Throws an InputError if
  /// a force refuses its parameters there.
  bool follow_ramps(std::uint64_t step);

  /// In `mixed`, neighbours' separations are good to 2e-9 of the longest cutoff. If forces change over far
  /// shorter distances than that cutoff, this sets `fine_separations`.
  void choose_separations(Precision precision, double neighbor_distance);

  /// Whether any term needs a neighbour list.
  [[nodiscard]] bool lists_pairs() const { return std::ranges::max(cutoffs) > 0; }
  [[nodiscard]] bool conserves_momentum() const;

  [[nodiscard]] bool has(Scope scope) const;
  [[nodiscard]] const GroupList& links_of(Scope bonded) const { return links.at(member_count(bonded) - 1); }
  [[nodiscard]] const GroupList& exclusions() const { return links[0]; }
  [[nodiscard]] bool has_links() const;

  std::uint64_t particle_count;  ///< of all slices

  /// A class is all the particles that are in the same ones of the sets that the model names, and of
  /// about the same size where a cutoff follows their size.
  std::vector<std::uint32_t> classes;  ///< of each particle of this rank's slice
  std::uint32_t class_count = 1;
  std::vector<std::size_t> class_sizes;
  std::vector<double> cutoffs;    ///< for each ordered pair of classes, the longest that is finite, or 0
  bool fine_separations = false;  ///< neighbours' separations take all 64 bits
  ColumnPlan columns;
  std::vector<Role> roles;         ///< by class
  std::vector<Term> terms;         ///< in order of scope
  std::array<GroupList, 4> links;  ///< in order of width

 private:
  struct RampedPotential {
    std::size_t term, potential, index, part;
    std::shared_ptr<const Interaction> interaction;
    std::vector<Ramp> ramps;
    std::uint64_t step;  ///< that the potential is for
  };

  void add_terms(const Model& model, const Classes& all);
  void add_links(const Model& model);
  void find_cutoffs(const Model& model);

  std::vector<RampedPotential> ramped_;
  double dt_;
  bool has_one_way_ = false;
};

/// The first part of an interaction alone, acting on everything, as it is at the clock's step.
ForcePlan plan_alone(Interaction interaction, Precision precision, const Clock& clock);

}  // namespace forcelink
