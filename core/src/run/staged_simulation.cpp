#include "run/staged_simulation.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

#include <forcelink/start.hpp>

#include "model/prescribed.hpp"
#include "model/type_matrix.hpp"
#include "simulation/internals.hpp"
#include "simulation/observer_of.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// For parameters that the simulation has taken before. A matrix's rows are those of its first types, since
/// types that were added later come after them.
void name_accepted_rows(Parameters& params, const std::vector<std::string>& type_names) {
  for (auto& [name, value] : params) {
    auto* const matrix = std::get_if<PerPair>(&value.content);
    if (matrix == nullptr) continue;
    std::vector<std::string> first_names = type_names;
    first_names.resize(std::min(matrix->rows.size(), type_names.size()));
    *matrix = named_matrix(*matrix, first_names, "params." + name);
  }
}

/// Constraints take their share of velocities that were drawn for free particles, which leaves the
/// temperature right only on average.
void restore_temperature(Simulation& simulation, double temperature) {
  System system = simulation.state();
  double twice_kinetic = 0;
  for (std::size_t i = 0; i < system.masses.size(); ++i)
    twice_kinetic += system.masses[i] * dot(as_triple(system.velocities[i]), as_triple(system.velocities[i]));
  if (twice_kinetic == 0) return;
  const UnitFactors units = factors_of(system.units);
  const double scale = std::sqrt(simulation.degrees_of_freedom() * units.boltzmann * temperature /
                                 (units.inertia * twice_kinetic));
  for (Vector& velocity : system.velocities) velocity = as_vector(as_triple(velocity) * scale);
  simulation.set_velocities(system.velocities);
}

/// The velocities of a system that an earlier run has sheared have that flow already, and the stage has just
/// added its own. They lose the earlier one, if it stands far out of their thermal noise and is at all like
/// it.
void keep_one_flow(Simulation& simulation, double rate) {
  constexpr double least_significance = 6, least_count = 30;
  System system = simulation.state();
  const auto count = double(system.ids.size());
  double mass = 0, y = 0, v = 0, yy = 0, yv = 0, vv = 0;
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const double m = system.masses[i], height = system.positions[i][1] - system.box.origin[1];
    const double velocity = system.velocities[i][0] - rate * height;
    mass += m, y += m * height, v += m * velocity, yy += m * height * height, yv += m * height * velocity,
        vv += m * velocity * velocity;
  }
  yy -= y * y / mass, yv -= y * v / mass, vv -= v * v / mass;
  const double slope = yv / yy, variance = (vv - slope * yv) / ((count - 2) * yy);
  if (count < least_count || !(slope * slope > least_significance * least_significance * variance) ||
      slope * rate < 0)
    return;
  add_flow(system,
           std::abs(slope - rate) < least_significance * std::sqrt(std::max(variance, 0.0)) ? -rate : -slope);
  simulation.set_velocities(system.velocities);
}

}  // namespace

StagedSimulation::StagedSimulation(const Config& config, Simulation simulation, std::size_t first_stage)
    : config_(&config), simulation_(std::move(simulation)) {
  const Place top = config.top();
  for (std::size_t index = 0; index < config.plugins.size(); ++index) {
    top.member("plugins").element(index).blame([&] { simulation_.load_plugins(config.plugins[index]); });
  }
  for (const StageConfig& stage : config.stages) {
    driving_.emplace_back(stage.driving).make_sources(simulation_, config.system);
    declare_types(simulation_, driving_.back().driving);
  }
  for (const SetConfig& set : config.sets) {
    top.member("sets").member(set.name).blame([&] { set.add_to(simulation_); });
  }
  for (const VariableConfig& entry : config.variables)
    entry.place.blame([&] { simulation_.add_variable(entry.name, entry.variable); });
  for (const QuantityConfig& entry : config.quantities)
    quantity_names_.push_back(entry.place.blame(
        [&] { return simulation_.add_quantity(entry.name, entry.quantity, entry.params); })[0]);
  simulation_.set_seed(config.seed);
  top.blame([&] {
    if (config.skin) simulation_.set_skin(*config.skin);
    if (config.exclusions) simulation_.set_exclusions(*config.exclusions);
    if (!config.rigid.empty()) simulation_.set_rigid(config.rigid);
    if (!config.constraints.empty()) simulation_.set_constraints(config.constraints);
    if (config.system.temperature && has_constraints_or_bodies(simulation_))
      restore_temperature(simulation_, *config.system.temperature);
  });
  begin(first_stage);
}

void StagedSimulation::begin(std::size_t index) {
  leave_stage();
  const StageConfig& next = config_->stages[index];
  if (const std::optional<double> temperature = next.thermalize) {  // before the stage freezes anything
    System system = simulation_.state();
    next.place.member("thermalize").blame([&] {
      // Stream 0 is the starting system's.
      draw_velocities(system, *temperature, config_->seed ^ noise_stream_of(simulation_),
                      static_cast<std::uint32_t>(index + 1));
      simulation_.set_velocities(system.velocities);
      if (has_constraints_or_bodies(simulation_)) restore_temperature(simulation_, *temperature);
    });
  }
  enter_stage({index, simulation_.step(), simulation_.box(),
               next.box ? next.box->solid_volume(simulation_.state()) : 0, simulation_.particle_count(),
               simulation_.time()});
  if (next.thermalize) simulation_.thermalize_spins(true);
  const Shear& shear = next.driving.driving.shear;
  if (flows(shear) && !next.thermalize &&
      (index == 0 || !flows(config_->stages[index - 1].driving.driving.shear))) {
    Instant now{};
    now.time = start_.time, now.motion = 1;
    if (const double rate = ShearFlow({shear.rate.from, shear.strain}, start_.box).rate(now);
        rate != 0 && !next.minimises())
      keep_one_flow(simulation_, rate);
  }
  complete_temperature();
}

void StagedSimulation::complete_temperature() {
  const auto thermalizes = [](const StageConfig& stage) { return stage.thermalize.has_value(); };
  if (config_->system.temperature ||
      std::ranges::any_of(std::span(config_->stages).first(start_.index), thermalizes))
    simulation_.thermalize_spins();
}

void StagedSimulation::resume(const StageStart& start, const Snapshot& snapshot) {
  const StageStart first_start = start_;
  const Snapshot first = simulation_.snapshot();
  go_to(start, snapshot);
  const std::optional<std::size_t> changed = changed_force(simulation_, snapshot);
  if (!changed) return;
  const std::vector<Active> entries = active();
  const auto entry = std::ranges::find(entries, *changed, &Active::index);
  const bool is_added = entry == entries.end();
  go_to(first_start, first);
  (is_added ? config_->top().member("interactions").element(*changed) : entry->entry->place)
      .fail(fmt::format(
          "{} gives other values than when the checkpoint was written, so its table, source or plugin has "
          "changed. Put that back to resume, or start a new run with the checkpoint as the system's \"file\"",
          is_added ? "its force" : entry->entry->description()));
}

void StagedSimulation::go_to(const StageStart& start, const Snapshot& snapshot) {
  if (start.index == start_.index && start.step == start_.step) {
    // Leaving the stage would put its interactions after those that a program has added.
    start_ = start;
    ramp_box();
  } else {
    leave_stage();
    simulation_.restore(snapshot);  // so that the stage's settings are checked against its own box
    enter_stage(start);
  }
  simulation_.restore(snapshot);
}

void StagedSimulation::leave_stage() {
  if (!std::exchange(in_stage_, false)) return;
  const StageConfig& old = stage();
  for (std::size_t count = old.interactions.size(); count > 0; --count)
    simulation_.remove_interaction(first_own_ + count - 1);
  for (std::size_t count = config_->biases.size() + old.biases.size(); count > 0; --count)
    simulation_.remove_bias(first_bias_ + count - 1);
  simulation_.set_driving({});
  if (old.box) simulation_.ramp_box({});
  if (old.integrator && !old.integrator->frozen.empty()) simulation_.set_frozen({});
  if (old.integrator && !old.integrator->unthermostatted.empty()) simulation_.set_unthermostatted({});
}

void StagedSimulation::enter_stage(const StageStart& start) {
  start_ = start;
  const StageConfig& now = stage();

  // Before the interactions, because a force may need the time step.
  if (now.integrator) now.integrator->apply_to(simulation_, span());

  for (std::size_t index = 0; index < config_->interactions.size(); ++index) {
    const InteractionConfig& entry = config_->interactions[index];
    if (!has_common_interactions_) {
      entry.add_to(simulation_, span());
    } else if (has_ramp(entry.potential.params) && !replaced_.contains(index)) {
      Parameters params = given_params_[index];
      params.merge(scheduled(entry.potential.params, span()));
      name_accepted_rows(params, simulation_.type_names());
      entry.place.blame([&] { simulation_.set_force(index, entry.potential.force, params); });
    }
  }
  has_common_interactions_ = true;
  first_own_ = simulation_.interaction_count();
  for (const InteractionConfig& entry : now.interactions) entry.add_to(simulation_, span());
  first_bias_ = bias_count_of(simulation_);
  for (const auto* const biases : {&config_->biases, &now.biases}) {
    for (const BiasConfig& bias : *biases) bias.add_to(simulation_, span());
  }

  ramp_box();
  driving_[start.index].apply_to(simulation_, span(), now.has_own_movements ? start.time : 0);
  in_stage_ = true;
}

void StagedSimulation::ramp_box() {
  const StageConfig& now = stage();
  if (!now.box) return;
  const Lengths lengths = now.box->lengths_from(start_.box, start_.particle_count, start_.solid_volume);
  std::array<std::optional<Ramp>, 3> ramps;
  for (std::size_t k = 0; k < 3; ++k) {
    if (const auto length = lengths[k])
      ramps[k] = Ramp(start_.box.edges[k][k], *length, start_.step, span().last_step());
  }
  now.place.blame([&] { simulation_.ramp_box(ramps); });
}

std::vector<std::optional<std::size_t>> StagedSimulation::indices() const {
  std::vector<std::optional<std::size_t>> found(config_->all_interactions().size());
  const std::vector<Active> own = active();
  for (const Active& interaction : own) found[interaction.number] = interaction.index;
  for (std::size_t index = 0; index < simulation_.interaction_count(); ++index) {
    if (std::ranges::count(own, index, &Active::index) == 0) found.emplace_back(index);
  }
  return found;
}

std::size_t StagedSimulation::interaction_count() const { return indices().size(); }

std::size_t StagedSimulation::index_of(std::size_t number) const {
  const std::vector<std::optional<std::size_t>> all = indices();
  if (number >= all.size()) {
    throw ArgumentError("interaction", fmt::format("there is no interaction {}; there are {}, counted from 0",
                                                   number, all.size()));
  }
  if (!all[number]) throw ArgumentError("interaction", fmt::format("{} belongs to another stage", number));
  return *all[number];
}

void StagedSimulation::set_force(std::size_t number, const ForceConfig& potential) {
  simulation_.set_force(index_of(number), potential.force, potential.params);
  replaced_.insert(number);
}

void StagedSimulation::set_params(std::size_t number, const Parameters& params) {
  simulation_.set_params(index_of(number), params);
  for (const auto& [name, value] : params) given_params_[number][name] = value;
}

void StagedSimulation::set_added_bias(const std::optional<BiasConfig>& bias) {
  const std::size_t of_config = config_->biases.size() + stage().biases.size();
  const bool has_earlier = bias_count_of(simulation_) > of_config;
  if (bias) bias->add_to(simulation_, {simulation_.step()});
  if (has_earlier) simulation_.remove_bias(std::exchange(first_bias_, 0) == 0 ? of_config : 0);
}

void StagedSimulation::remove_added(std::size_t number) {
  if (number < config_->all_interactions().size())
    throw ArgumentError("interaction", fmt::format("{} is one of the config's, which stay", number));
  const std::size_t index = index_of(number);
  simulation_.remove_interaction(index);
  if (index < first_own_) --first_own_;
}

std::vector<StagedSimulation::Active> StagedSimulation::active() const {
  std::vector<Active> result;
  std::size_t number = 0;
  for (; number < config_->interactions.size(); ++number)
    result.push_back({&config_->interactions[number], number, number});
  for (std::size_t earlier = 0; earlier < start_.index; ++earlier)
    number += config_->stages[earlier].interactions.size();
  for (std::size_t own = 0; own < stage().interactions.size(); ++own)
    result.push_back({&stage().interactions[own], first_own_ + own, number + own});
  return result;
}

std::vector<double> StagedSimulation::energies() {
  const std::vector<double> present = simulation_.energies();
  std::vector<double> all;
  for (const std::optional<std::size_t>& index : indices()) all.push_back(index ? present.at(*index) : 0);
  all.insert(all.end(), present.begin() + std::ptrdiff_t(simulation_.interaction_count()), present.end());
  return all;
}

Instruments::Interactions StagedSimulation::interactions() {
  return {[this] { return energies(); },
          [this](std::size_t number) {
            if (number >= interaction_count())
              throw ArgumentError("interaction",
                                  fmt::format("there are only {}, from 0", interaction_count()));
            return indices()[number];
          }};
}

std::map<std::string, Measured> StagedSimulation::observables() {
  for (std::size_t k = 0; k < quantity_names_.size(); ++k)
    config_->top().blame([&] { return observer_of(simulation_).evaluate("", quantity_names_[k]); });
  for (const SetConfig& set : config_->sets) {
    if (!set.condition.empty()) config_->top().blame([&] { return observer_of(simulation_).mask(set.name); });
  }
  const Instruments::Interactions numbered = interactions();
  Instruments now(config_->output, simulation_, numbered);
  std::map<std::string, Measured> all;
  for (const auto& entry : config_->output.observables) all[entry.first] = now.measured(entry.first);
  return all;
}

}  // namespace forcelink
