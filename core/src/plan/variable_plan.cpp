#include "plan/variable_plan.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "system/attributes.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using formula::Expression;
using Point = Triple<double>;

/// What a sum's formula can call a position: wrapped, unwrapped, and from the centre.
const std::array<std::string, 9> coordinate_names = {"x", "y", "z", "xu", "yu", "zu", "dx", "dy", "dz"};
constexpr std::size_t first_relative = 6;

std::map<std::string, double> constants_at(const MemberFrame& frame) {
  return {{"t", frame.time},
          {"step", double(frame.step)},
          {"lx", edge_length(frame.box, 0)},
          {"ly", edge_length(frame.box, 1)},
          {"lz", edge_length(frame.box, 2)}};
}

bool is_constant(const std::string& name) { return constants_at({}).contains(name); }

Point unit(std::size_t axis) { return {double(axis == 0), double(axis == 1), double(axis == 2)}; }

double value_of(const Expression& expression, const std::map<std::string, double>& values) {
  std::vector<double> inputs;
  for (const std::string& name : expression.names()) inputs.push_back(values.at(name));
  return expression(inputs);
}

}  // namespace

/// A set's members, of all slices.
struct VariablePlan::Members {
  Members(const ParticleSet& set, const Model& model) : masses(pick(model.system->masses, set, model)) {
    for (std::uint32_t i = 0; i < set.members.size(); ++i) {
      if (set.members[i]) places.push_back(model.share.first_ordinal() + i);
    }
    places = model.share.joined(places);
    if (places.empty()) throw InputError(fmt::format("the set {} has no particle", quote(set.name)));
    total_mass = std::accumulate(masses.begin(), masses.end(), 0.0);
  }

  static std::vector<double> pick(const std::vector<double>& of_slice, const ParticleSet& set,
                                  const Model& model) {
    std::vector<double> values;
    for (std::size_t i = 0; i < of_slice.size(); ++i) {
      if (set.members[i]) values.push_back(of_slice[i]);
    }
    return model.share.joined(values);
  }

  [[nodiscard]] Point center(const MemberFrame& frame) const {
    Point sum{};
    for (std::size_t k = 0; k < places.size(); ++k) sum += frame.unwrapped[places[k]] * masses[k];
    return sum * (1 / total_mass);
  }

  void push_center(const Point& force, BiasForces& result) const {
    for (std::size_t k = 0; k < places.size(); ++k)
      result.forces[places[k]] += force * (masses[k] / total_mass);
  }

  std::vector<double> masses;
  std::vector<std::uint32_t> places;  ///< their ordinals at first, and then their places in a MemberFrame
  double total_mass = 0;
};

class VariablePlan::Planned {
 public:
  Planned(const NamedVariable& named, const Model& model, const ColumnPlan& columns)
      : name(named.name), variable_(named.variable) {
    for (const SetPointer& set : named.sets) groups.emplace_back(*set, model);
    const auto* const sum = std::get_if<ParticleSum>(&variable_);
    is_field = std::holds_alternative<Center>(variable_);
    for (std::size_t k = 0; sum == nullptr && k < groups.size(); ++k) {
      if (!has_mass(groups[k].total_mass))
        throw InputError(
            fmt::format("the set {} has no mass, and so no centre of mass", quote(named.sets[k]->name)));
    }
    if (sum == nullptr) return;

    const char* const key = sum->is_mean ? "mean" : "sum";
    const Expression& term = term_.emplace(key, sum->formula);
    bool is_relative = false;
    for (const std::string& input : term.names()) {
      if (const std::size_t k = std::ranges::find(coordinate_names, input) - coordinate_names.begin();
          k < coordinate_names.size()) {
        (k < first_relative ? is_field : is_relative) = true;
        slopes_.emplace_back(k % 3, Expression(key, sum->formula, input));
      } else if (!is_constant(input)) {
        const std::string given = input == "q" ? "charge" : input;
        const std::vector<double> values = values_of(*model.system, given);
        if (values.empty() || columns.changes(given))
          term.fail(quote(input) + " is no coordinate, and no attribute that stays as it is during a run");
        given_[input] = Members::pick(values, *named.sets[0], model);
      }
    }
    if (is_field == is_relative) term.fail("it needs either x, y, z, xu, yu and zu, or dx, dy and dz");
    weight_ = sum->is_mean ? 1 / double(groups[0].places.size()) : 1;
  }

  [[nodiscard]] double value(const MemberFrame& frame) const {
    if (const auto* center = std::get_if<Center>(&variable_))
      return dot(groups[0].center(frame), unit(center->axis));
    if (const auto* distance = std::get_if<Distance>(&variable_))
      return distance->axis ? dot(separation(frame), unit(*distance->axis)) : norm(separation(frame));
    double sum = 0;
    for_each_member(term_.value(), frame,
                    [&](std::size_t /*place*/, const Point& /*offset*/, double term) { sum += term; });
    return weight_ * sum;
  }

  /// `push` is -dU/d(value).
  void add_forces(double push, const MemberFrame& frame, BiasForces& result) const {
    if (const auto* center = std::get_if<Center>(&variable_))
      return groups[0].push_center(unit(center->axis) * push, result);
    if (const auto* distance = std::get_if<Distance>(&variable_)) {
      const Point r = separation(frame);
      const Point force =
          distance->axis ? unit(*distance->axis) * push : r * (norm(r) > 0 ? push / norm(r) : 0);
      groups[1].push_center(force, result);
      groups[0].push_center(force * -1.0, result);
      return result.virial.add_product(r, force);
    }
    Point total{};
    for (const auto& [axis, slope] : slopes_) {
      for_each_member(slope, frame,
                      [&, direction = unit(axis)](std::size_t place, const Point& offset, double value) {
                        const Point force = direction * (push * weight_ * value);
                        result.forces[place] += force;
                        total += force;
                        if (!is_field) result.virial.add_product(offset, force);
                      });
    }
    if (!is_field) groups[0].push_center(total * -1.0, result);  // each member moves the centre too
  }

  std::string name;
  std::vector<Members> groups;
  bool is_field;  ///< it depends on where the whole system is

 private:
  [[nodiscard]] Point separation(const MemberFrame& frame) const {
    return as_triple(nearest_image(frame.box, as_vector(groups[1].center(frame) - groups[0].center(frame))));
  }

  /// Calls visit(place, offset from the centre, value).
  void for_each_member(const Expression& expression, const MemberFrame& frame, const auto& visit) const {
    struct Strided {
      const double* first;
      std::size_t stride;
    };
    std::array<Vector, 3> coordinates{};
    const std::map<std::string, double> constants = constants_at(frame);
    std::vector<Strided> sources;
    for (const std::string& input : expression.names()) {
      const std::size_t k = std::ranges::find(coordinate_names, input) - coordinate_names.begin();
      sources.push_back(k < coordinate_names.size() ? Strided{&coordinates[k / 3][k % 3], 0}
                        : given_.contains(input)    ? Strided{given_.at(input).data(), 1}
                                                    : Strided{&constants.at(input), 0});
    }
    const Point center = is_field ? Point{} : groups[0].center(frame);
    std::vector<double> inputs(sources.size());
    for (std::size_t member = 0; const std::uint32_t place : groups[0].places) {
      const Point offset = frame.unwrapped[place] - center;
      coordinates = {as_vector(frame.positions[place]), as_vector(frame.unwrapped[place]), as_vector(offset)};
      for (std::size_t k = 0; k < inputs.size(); ++k)
        inputs[k] = sources[k].first[member * sources[k].stride];
      visit(place, offset, expression(inputs));
      ++member;
    }
  }

  Variable variable_;
  // Of a sum:
  std::optional<Expression> term_;
  std::vector<std::pair<std::size_t, Expression>> slopes_;  ///< each with its axis
  std::map<std::string, std::vector<double>> given_;        ///< by member
  double weight_ = 1;
};

struct VariablePlan::PlannedBias {
  PlannedBias(const Bias& bias, const Model& model)
      : energy("energy_formula", bias.energy), params(bias.params) {
    const auto is_variable = [&](const std::string& name) {
      return std::ranges::count(model.variables, name, &NamedVariable::name) > 0;
    };
    for (const auto& [name, value] : params) {
      if (is_variable(name) || is_constant(name))
        throw ArgumentError("params", quote(name) + " is a variable, or is built in");
      if (std::ranges::count(energy.names(), name) == 0)
        throw ArgumentError("params", "the formula does not depend on the parameter " + quote(name));
    }
    for (const std::string& name : energy.names()) {
      if (is_variable(name)) {
        slopes.try_emplace(name, "energy_formula", bias.energy, name);
      } else if (!is_constant(name) && !params.contains(name)) {
        energy.fail(quote(name) + " is no variable or parameter");
      }
    }
    if (slopes.empty()) energy.fail("it depends on no variable");
  }

  [[nodiscard]] std::map<std::string, double> inputs(std::map<std::string, double> variables,
                                                     const MemberFrame& frame) const {
    variables.merge(constants_at(frame));
    for (const auto& [name, ramp] : params) variables[name] = ramp.at(frame.step);
    return variables;
  }

  Expression energy;
  std::map<std::string, Ramp> params;
  std::map<std::string, Expression> slopes;  ///< by variable
};

VariablePlan::VariablePlan(const Model& model, const ColumnPlan& columns, Extent extent)
    : ranks_(model.share) {
  for (const Bias& bias : model.biases) biases_.emplace_back(bias, model);
  for (const NamedVariable& named : model.variables) {
    const auto acts_on_it = [&](const PlannedBias& bias) { return bias.slopes.contains(named.name); };
    if (extent == Extent::all || std::ranges::any_of(biases_, acts_on_it))
      variables_.emplace_back(named, model, columns);
  }
  for (const Planned& variable : variables_) {
    for (const Members& group : variable.groups)
      ordinals_.insert(ordinals_.end(), group.places.begin(), group.places.end());
  }
  std::ranges::sort(ordinals_);
  ordinals_.erase(std::ranges::unique(ordinals_).begin(), ordinals_.end());
  for (Planned& variable : variables_) {
    for (Members& group : variable.groups) {
      for (std::uint32_t& place : group.places)
        place = std::uint32_t(std::ranges::lower_bound(ordinals_, place) - ordinals_.begin());
    }
  }
}

VariablePlan::~VariablePlan() = default;

std::size_t VariablePlan::variable_count() const { return variables_.size(); }

std::size_t VariablePlan::bias_count() const { return biases_.size(); }

bool VariablePlan::conserves_momentum() const { return std::ranges::none_of(variables_, &Planned::is_field); }

std::map<std::string, double> VariablePlan::variables_at(const MemberFrame& frame) const {
  std::map<std::string, double> found;
  for (const Planned& variable : variables_) found[variable.name] = variable.value(frame);
  return found;
}

std::map<std::string, double> VariablePlan::values(const MemberFrame& frame) const {
  std::map<std::string, double> found = variables_at(frame);
  double energy = 0;
  for (const PlannedBias& bias : biases_) energy += value_of(bias.energy, bias.inputs(found, frame));
  found["bias_energy"] = energy;
  return found;
}

BiasForces VariablePlan::forces(const MemberFrame& frame) const {
  const std::map<std::string, double> found = variables_at(frame);
  BiasForces result{.forces = std::vector<Point>(ordinals_.size())};
  for (const PlannedBias& bias : biases_) {
    const std::map<std::string, double> inputs = bias.inputs(found, frame);
    result.energies.push_back(value_of(bias.energy, inputs));
    for (const Planned& variable : variables_) {
      if (bias.slopes.contains(variable.name))
        variable.add_forces(-value_of(bias.slopes.at(variable.name), inputs), frame, result);
    }
    if (std::isfinite(result.energies.back()) &&
        std::ranges::all_of(result.forces, [](const Point& force) { return is_finite(force.as<float>()); }))
      continue;
    std::string where;
    for (const auto& entry : bias.slopes)
      where += fmt::format(", {} = {:.6g}", entry.first, found.at(entry.first));
    throw SimulationError(fmt::format("step {}: bias {} gives an energy or a force that is not finite{}",
                                      frame.step, result.energies.size() - 1, where));
  }
  return result;
}

}  // namespace forcelink
