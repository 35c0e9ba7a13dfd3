#pragma once

#include <set>

#include <forcelink/observables.hpp>

#include "formula/expression.hpp"
#include "observe/totals.hpp"

namespace forcelink::observing {

using Numbers = std::map<std::string, double>;

/// Knows the quantities that users have defined, and works out formulas of them for each particle. It only
/// reads the simulation. What is wrong with a formula is an ArgumentError for the `argument` that it came
/// with.
class Observer {
 public:
  /// Makes the plan_alone() of a plugin, for the present time step.
  using Planner = std::function<std::shared_ptr<const ForcePlan>()>;

  Observer(Subject subject, std::unique_ptr<AnalysisDevice> device)
      : frame_(std::move(subject), std::move(device)) {}

  // As in ObservedFrame.
  void forget_step();
  void forget_all();

  [[nodiscard]] ObservedFrame& frame() { return frame_; }

  /// Throws an InputError unless a quantity or a variable can take this name.
  void require_new(const std::string& name);

  /// Returns the names that it has defined. A FromPlugin comes with a Planner. The names that its
  /// formula uses need not be defined yet.
  std::vector<std::string> define(const std::string& name, const Quantity& quantity, const Numbers& params,
                                  Planner planner);

  void define_set(const std::string& name, const std::string& condition) { conditions_[name] = condition; }
  [[nodiscard]] bool is_changing(const std::string& set) const { return conditions_.contains(set); }
  /// Not 0 for each member. Throws an InputError if there is no such set.
  Values mask(const std::string& set);

  const formula::Expression& parsed(const std::string& argument, const std::string& text);
  Values evaluate(const std::string& argument, const std::string& text, const Numbers& params = {});
  /// A formula of the engine's own, in these names.
  Values combine(const std::string& text, const std::map<std::string, Values>& values);
  /// Leaves out of `bins` the particles for which `condition` is 0.
  Bins only(const Values& condition, const Bins& bins = {});

  std::vector<double> download(const Values& values);

 private:
  struct Definition {
    std::string name;  ///< that the user gave; a plugin with several outputs defines longer ones
    Quantity quantity;
    Numbers params;
    Planner planner;
    std::shared_ptr<const ForcePlan> plan;
    double dt;                        ///< that the plan is for
    AnalysisDevice::Plugin plugin{};  ///< once it has been needed
    bool is_under_way = false;
  };

  std::optional<Values> find(const std::string& name);
  /// As a force would mean the name: an attribute comes before any formula of the engine's own.
  std::optional<Values> find_as_attribute(const std::string& name);
  [[noreturn]] void fail_unknown(const formula::Expression& expression, const std::string& name,
                                 const Numbers& params);
  Values run(const formula::Expression& expression, const std::function<Input(const std::string&)>& bind,
             const Cells* cells = nullptr);
  SortedCells cells_for(const std::string& over, double cutoff);

  void compute(Definition& definition);
  /// Under shear, a pair's velocities are relative to the flow at its midpoint, as they are for a force.
  Input of_pair(const std::string& name, const Values& values, Input::Source source);
  Values sum_over_neighbors(const NeighborSum& sum, const Numbers& params);
  Values total_over_group(const GroupTotal& total, const Numbers& params);
  // In plugin_quantities.cpp:
  static std::vector<std::string> names_given_by(const std::string& name, const ForcePlan& plan);
  std::vector<Values> run_plugin(Definition& definition);

  ObservedFrame frame_;
  std::map<std::string, std::shared_ptr<Definition>> definitions_;
  std::map<std::string, std::string> conditions_;  ///< by set
  std::map<std::string, Values> computed_;         ///< at this step
  std::map<std::pair<std::string, std::string>, formula::Expression> expressions_;
};

}  // namespace forcelink::observing
