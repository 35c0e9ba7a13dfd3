// Collective variables and the forces of biases on them. They are worked out on the host, from the positions
// of just the members, and alike on every rank.
#pragma once

#include <memory>
#include <span>

#include "formula/expression.hpp"
#include "model/model.hpp"
#include "physics/tally.hpp"
#include "plan/column_plan.hpp"

namespace forcelink {

/// Where the members are, in order of id.
struct MemberFrame {
  std::vector<Triple<double>> positions, unwrapped;
  Box box;
  std::uint64_t step;
  double time;
};

struct BiasForces {
  std::vector<double> energies;        ///< by bias
  std::vector<Triple<double>> forces;  ///< by member
  SymmetricTensor virial{};
};

class VariablePlan {
 public:
  enum class Extent { biased, all };

  /// Every rank makes it at once. Throws an InputError for what is wrong with a variable or a bias.
  VariablePlan(const Model& model, const ColumnPlan& columns, Extent extent);
  ~VariablePlan();

  /// Of the members of all its variables, in order.
  [[nodiscard]] const std::vector<std::uint32_t>& ordinals() const { return ordinals_; }
  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] std::size_t variable_count() const;
  [[nodiscard]] std::size_t bias_count() const;
  [[nodiscard]] bool conserves_momentum() const;

  /// With the "bias_energy".
  [[nodiscard]] std::map<std::string, double> values(const MemberFrame& frame) const;
  /// Throws a SimulationError if an energy or a force is not finite.
  [[nodiscard]] BiasForces forces(const MemberFrame& frame) const;

 private:
  struct Members;
  class Planned;
  struct PlannedBias;

  [[nodiscard]] std::map<std::string, double> variables_at(const MemberFrame& frame) const;

  Communicator ranks_;
  std::vector<std::uint32_t> ordinals_;
  std::vector<Planned> variables_;
  std::vector<PlannedBias> biases_;
};

}  // namespace forcelink
