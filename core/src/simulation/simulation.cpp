#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <forcelink/error.hpp>
#include <forcelink/simulation.hpp>

#include "model/checked_system.hpp"
#include "plugins/force_registry.hpp"
#include "simulation/engine.hpp"
#include "simulation/inspection.hpp"

namespace forcelink {
namespace {

void check_positive(const char* argument, double value) {
  if (!(value > 0) || !std::isfinite(value))
    throw ArgumentError(argument, fmt::format("{} is not a positive number", value));
}

void check_cutoff(double cutoff, const Box& box, Precision precision) {
  check_positive("cutoff", cutoff);
  if (cutoff > least_width(box) / 2) {
    throw ArgumentError(
        "cutoff", fmt::format("{} is more than half the box's least width, {:.12g}, so a particle would "
                              "meet two images of another",
                              cutoff, least_width(box)));
  }
  // A pair can be far closer than the cutoff, and its distance is squared.
  if (!fits(cutoff * cutoff, precision) || !fits(1e-6 * cutoff * cutoff, precision)) {
    throw ArgumentError("cutoff", fmt::format("{} {}", cutoff, beyond_precision));
  }
}

/// A pair force multiplies two of them.
void check_charges(const System& system, bool for_pair, Precision precision) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const double q = system.charges[i];
    if (!fits(for_pair ? q * q : q, precision)) {
      throw ArgumentError("force",
                          fmt::format("the charge {} of particle {} {}", q, system.ids[i], beyond_precision));
    }
  }
}

/// What a user should know of a force that can run.
std::vector<std::string> remarks_on(const Force& force, const Model& model) {
  std::vector<std::string> remarks;
  if (!force.info().has_energy) remarks.emplace_back("gives only a force, and adds nothing to the energy");
  if (force.uses_float() && model.precision == Precision::full) {
    remarks.emplace_back(
        "is written with float and stays in single precision; forcelink::real would follow the run's");
  }
  if ((force.needs() & need_charge) != 0 &&
      std::ranges::all_of(model.system.charges, [](double q) { return q == 0; })) {
    remarks.emplace_back("reads charges, and all of them are 0");
  }
  if (force.formula() != nullptr && !force.formula()->is_symmetric()) {
    remarks.emplace_back("may change when qi and qj are swapped, and would then not conserve momentum");
  }
  return remarks;
}

}  // namespace

/// The engine is made when it is first needed, and dropped when the model changes.
class Simulation::Impl {
 public:
  Impl(System system, Options options)
      : model{.system = checked_system(std::move(system), options.precision), .precision = options.precision},
        registry(options.plugin_folders),
        device(options),
        on_message_(std::move(options.on_message)) {
    tell("device: " + device.description());
  }

  Engine& engine() {
    if (!engine_) engine_.emplace(model, device);
    return *engine_;
  }

  System state() {
    System system = model.system;
    if (model.clock.step == model.clock.start_step) return system;
    const std::vector<Reading> readings = engine().read_particles();
    for (std::size_t i = 0; i < readings.size(); ++i) {
      system.positions[i] = as_vector(readings[i].position);
      system.velocities[i] = as_vector(readings[i].velocity);
    }
    return system;
  }

  /// Comes before any change to the model other than of positions and velocities.
  void drop_engine() {
    if (!engine_) return;
    model.system = state();
    model.clock.restart();
    engine_.reset();
  }

  void replace(std::vector<Vector> System::*array, const char* name, const std::vector<Vector>& values) {
    if (values.size() != model.system.ids.size()) {
      throw InputError(
          fmt::format("there are {} {} for {} particles", values.size(), name, model.system.ids.size()));
    }
    System system = state();
    system.*array = values;
    model.system = checked_system(std::move(system), model.precision);
    model.clock.restart();
    if (engine_) engine_->load();
  }

  /// `interaction` with this force, ready to run. Nothing is changed.
  Interaction with_force(Interaction interaction, const ForceChoice& choice, const Parameters& params) {
    interaction.choice = choice;
    interaction.params = params;
    interaction.force = registry.find(choice, FORCELINK_KIND_PAIR, params, device.gpu_compiler(),
                                      [&](const std::string& text) { warn(text); });
    const Force& force = *interaction.force;
    if (force.is_pair() != (interaction.cutoff > 0)) {
      throw ArgumentError(
          "force",
          force.title() + (force.is_pair()
                               ? R"( is a pair force: it needs "between" and "cutoff", not "on")"
                               : R"( is a field: it acts "on" one set, and has no "between" or "cutoff")"));
    }
    interaction = interaction.prepared(model.precision, model.clock.dt);
    if ((force.needs() & need_charge) != 0) check_charges(model.system, force.is_pair(), model.precision);
    if (const auto note = device.admit(force)) warn(*note);
    for (const std::string& remark : remarks_on(force, model)) warn(force.title() + " " + remark);
    return interaction;
  }

  void add(const Interaction& place, const ForceChoice& choice, const Parameters& params) {
    Interaction interaction = with_force(place, choice, params);
    drop_engine();
    model.interactions.push_back(std::move(interaction));
  }

  Interaction& interaction(std::size_t index) {
    if (index < model.interactions.size()) return model.interactions[index];
    throw ArgumentError("interaction", fmt::format("there is no interaction {}; there are {}, counted from 0",
                                                   index, model.interactions.size()));
  }

  void warn(const std::string& text) {
    if (warnings_.insert(text).second) tell("warning: " + text);
  }

  Model model;
  ForceRegistry registry;
  Sets sets;
  Device device;

 private:
  void tell(const std::string& text) const {
    if (on_message_) on_message_(text);
  }

  std::function<void(const std::string&)> on_message_;
  std::set<std::string> warnings_;
  std::optional<Engine> engine_;
};

Simulation::Simulation(System system, Options options)
    : impl_(std::make_unique<Impl>(std::move(system), std::move(options))) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::load_plugins(const std::filesystem::path& folder) { impl_->registry.load_folder(folder); }

void Simulation::add_set(const std::string& name, const Selection& selection) {
  const bool needs_positions = std::holds_alternative<InRegion>(selection);
  const ParticleSet& set = needs_positions ? impl_->sets.add(name, selection, state())
                                           : impl_->sets.add(name, selection, impl_->model.system);
  if (std::ranges::count(set.members, true) == 0)
    impl_->warn(fmt::format("the set {} is empty", quote(name)));
}

void Simulation::add_interaction(const std::string& set1, const std::string& set2, const ForceChoice& force,
                                 double cutoff, const Parameters& params, const Ending& ending) {
  const Shift shift = std::get<Shift>(ending);
  const System& system = impl_->model.system;
  check_cutoff(cutoff, system.box, impl_->model.precision);
  impl_->add(
      {impl_->sets.find(set1, system, "between"), impl_->sets.find(set2, system, "between"), cutoff, shift},
      force, params);
}

void Simulation::add_field(const std::string& set, const ForceChoice& force, const Parameters& params) {
  const auto members = impl_->sets.find(set, impl_->model.system, "on");
  impl_->add({members, members}, force, params);
}

void Simulation::set_force(std::size_t interaction, const ForceChoice& force, const Parameters& params) {
  Interaction changed = impl_->with_force(impl_->interaction(interaction), force, params);
  impl_->drop_engine();
  impl_->interaction(interaction) = std::move(changed);
}

void Simulation::set_integrator(const Integrator& any) {
  const Nve& integrator = std::get<Nve>(any);
  Model& model = impl_->model;
  check_positive("dt", integrator.dt);
  if (!fits(integrator.dt / 2, model.precision))
    throw ArgumentError("dt", fmt::format("{} {}", integrator.dt, beyond_precision));
  std::vector<Interaction> interactions = model.interactions;
  for (Interaction& interaction : interactions)
    interaction = interaction.prepared(model.precision, integrator.dt);
  impl_->drop_engine();
  model.interactions = std::move(interactions);
  model.clock.dt = integrator.dt;
}

void Simulation::set_seed(std::uint64_t seed) {
  impl_->drop_engine();
  impl_->model.seed = seed;
}

void Simulation::set_skin(double skin) {
  if (skin != 0) check_positive("skin", skin);
  impl_->drop_engine();
  impl_->model.skin = skin;
}

void Simulation::simulate(std::uint64_t steps) {
  if (impl_->model.clock.dt == 0)
    throw InputError("there is no integrator: call set_integrator() before simulate()");
  impl_->engine().advance(steps);
}

std::size_t Simulation::particle_count() const { return impl_->model.system.ids.size(); }

std::uint64_t Simulation::step() const { return impl_->model.clock.step; }

Observables Simulation::observe() {
  const Model& model = impl_->model;
  const Tally tally = impl_->engine().measure();
  const double kinetic = tally.sums[Tally::kinetic];
  const double freedoms = 3 * static_cast<double>(particle_count()) - (impl_->engine().has_fields() ? 0 : 3);
  Observables now{.step = step(),
                  .time = model.clock.now().time,
                  .temperature = freedoms > 0 ? 2 * kinetic / freedoms : 0,
                  .kinetic_energy = kinetic,
                  .potential_energy = tally.sums[Tally::potential],
                  .volume = model.system.box.volume()};
  std::copy_n(&tally.sums[Tally::xx], now.virial.size(), now.virial.begin());
  now.pressure = (2 * kinetic + now.virial[0] + now.virial[1] + now.virial[2]) / (3 * now.volume);
  return now;
}

std::vector<Vector> Simulation::forces() {
  std::vector<Reading> readings(particle_count());
  impl_->engine().measure(readings);
  std::vector<Vector> forces;
  forces.reserve(readings.size());
  for (const Reading& reading : readings) forces.push_back(as_vector(reading.force));
  return forces;
}

System Simulation::state() { return impl_->state(); }

CheckReport Simulation::check() {
  Model now = impl_->model;
  now.system = state();
  now.clock.restart();
  return check_interactions(now, impl_->device, impl_->registry);
}

ExportedKernel Simulation::export_kernel(std::size_t interaction) {
  return export_interaction(impl_->interaction(interaction), impl_->model, impl_->registry);
}

void Simulation::set_positions(const std::vector<Vector>& positions) {
  impl_->replace(&System::positions, "positions", positions);
}

void Simulation::set_velocities(const std::vector<Vector>& velocities) {
  impl_->replace(&System::velocities, "velocities", velocities);
}

}  // namespace forcelink
