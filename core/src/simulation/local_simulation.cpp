#include "simulation/local_simulation.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "engine/observation.hpp"
#include "engine/slices.hpp"
#include "inspect/inspection.hpp"
#include "inspect/warnings.hpp"
#include "model/new_interaction.hpp"
#include "model/walls.hpp"
#include "simulation/agreement.hpp"
#include "simulation/thermal_motion.hpp"
#include "start/lattice.hpp"
#include "start/noise_stream.hpp"
#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "system/checked_system.hpp"
#include "system/new_positions.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

Model first_model(const Origin& origin, System system, const Communicator& ranks) {
  const Slicing share(ranks, origin.particles);
  const bool has_met_no_noise = share.any(origin.lattice || is_generated(system));
  system.generated = 0;
  if (origin.lattice) system = make_lattice(*origin.lattice, origin.units, share);
  if (origin.lattice || share.is_first()) system = checked_system(std::move(system), origin.precision);
  if (!origin.lattice) system = scatter(std::move(system), share);
  const std::uint64_t noise_stream = has_met_no_noise ? 0 : state_digest(system, share);
  return {.system = std::make_shared<System>(std::move(system)),
          .share = share,
          .precision = origin.precision,
          .noise_stream = noise_stream};
}

Options with_precision(Options options, Precision precision) {
  options.precision = precision;
  return options;
}

void require_one_for_each(std::size_t count, const char* name, const System& system) {
  if (count != system.ids.size())
    throw InputError(fmt::format("there are {} {} for {} particles", count, name, system.ids.size()));
}

}  // namespace

LocalSimulation::LocalSimulation(const Origin& origin, System whole, const Options& options,
                                 const Communicator& ranks)
    : model_(first_model(origin, std::move(whole), ranks)),
      registry_(options.plugin_folders),
      device_(with_precision(options, origin.precision), ranks.position()),
      device_description_(describe_devices(device_.description(), ranks)),
      is_profiled_(options.profile),
      on_message_(ranks.is_first() ? options.on_message : nullptr) {
  if (on_message_) on_message_("device: " + device_description_);
}

void LocalSimulation::warn(const std::string& text) {
  if (warnings_.insert(text).second && on_message_) on_message_("warning: " + text);
}

void LocalSimulation::require_one_rank(const char* what) const {
  if (share().are_several()) throw InputError(fmt::format("{} needs all particles on one rank", what));
}

Engine& LocalSimulation::engine() {
  if (!engine_) start_engine({});
  return *engine_;
}

void LocalSimulation::start_engine(std::optional<ExactState> exact) {
  engine_.emplace(model_, device_, std::move(exact), is_profiled_ ? &profile_ : nullptr);
  is_reviewed_ = false;
  if (const int domains = engine_->domain_count(); domains < share().count()) {
    warn(fmt::format(
        "the box is too small for {} domains that are each as wide as the cutoff and the skin, so {} "
        "{} used",
        share().count(), domains, domains == 1 ? "is" : "are"));
  }
}

void LocalSimulation::review() {
  const ForcePlan& plan = engine().plan();
  if (std::exchange(is_reviewed_, true)) return;
  for (const std::string& warning : warnings_about(model_, plan)) warn(warning);
}

void LocalSimulation::drop_engine() {
  if (has_moved()) start_from(current());
  if (engine_) model_.contacts = engine_->contacts();  // those of a snapshot
  engine_.reset();
}

void LocalSimulation::start_from(System slice) {
  if (engine_) {
    model_.strain_rate = engine_->state().strain_rate;
    model_.contacts = engine_->contacts();
  }
  engine_.reset();
  model_.system = std::make_shared<System>(std::move(slice));
  model_.clock.restart();
}

void LocalSimulation::change(const std::function<void(System&)>& edit) {
  System whole = gather(current(), share());
  if (share().is_first()) {
    edit(whole);
    whole = checked_system(std::move(whole), model_.precision);
  }
  start_from(scatter(std::move(whole), share()));
}

void LocalSimulation::load_plugins(const std::filesystem::path& folder) { registry_.load_folder(folder); }

void LocalSimulation::add_set(const std::string& name, const Selection& selection) {
  const bool needs_positions = std::holds_alternative<InRegion>(selection);
  const ParticleSet& set = needs_positions ? sets_.add(name, selection, current(), share())
                                           : sets_.add(name, selection, start(), share());
  if (needs_positions) regions_[name] = std::const_pointer_cast<ParticleSet>(find_set(name, "set"));
  if (share().all(std::ranges::count(set.members, true) == 0))
    warn(fmt::format("the set {} is empty", quote(name)));
}

std::vector<bool> LocalSimulation::members(const std::string& set) {
  return gather(find_set(set, "set")->members, share());
}

Interaction LocalSimulation::with_force(Interaction interaction, const ForceChoice& choice,
                                        const Parameters& params) {
  interaction.choice = choice;
  interaction.params = params;
  interaction.force = registry_.find(choice, formula_kind(interaction.scope), params, device_.gpu_compiler(),
                                     [&](const std::string& text) { warn(text); });
  complete(interaction, model_, box(), sets_);
  agree_on_force(interaction, share());
  if (const auto note = device_.admit(*interaction.force)) warn(*note);
  for (const std::string& warning : warnings_about(interaction, model_)) warn(warning);
  return interaction;
}

void LocalSimulation::add(const Interaction& target, const ForceChoice& choice, const Parameters& params) {
  Interaction interaction = with_force(target, choice, params);
  drop_engine();
  parked_contacts_.give_to(model_.contacts, model_.interactions.size(), contact_label(interaction));
  model_.interactions.push_back(std::move(interaction));
}

void LocalSimulation::add_interaction(const std::string& set1, const std::string& set2,
                                      const ForceChoice& force, const Cutoff& cutoff,
                                      const Parameters& params, const Ending& ending) {
  const SetPointer first = find_set(set1, "between");
  add(between_sets(first, find_set(set2, "between"), cutoff, ending), force, params);
}

void LocalSimulation::add_one_way(const std::string& on, const std::string& from, const ForceChoice& force,
                                  const Cutoff& cutoff, const Parameters& params, const Ending& ending) {
  const SetPointer first = find_set(on, "on");
  add(one_way(first, find_set(from, "from"), cutoff, ending), force, params);
}

void LocalSimulation::add_field(const std::string& set, const ForceChoice& force, const Parameters& params) {
  if (std::holds_alternative<Formula>(force)) throw ArgumentError("force", "a field cannot be a formula");
  add(on_set(find_set(set, "on")), force, params);
}

void LocalSimulation::add_bonded(Bonded groups, const std::string& type, const ForceChoice& force,
                                 const Parameters& params) {
  add(on_groups(groups, type, start()), force, params);
}

void LocalSimulation::add_wall(const std::string& set, const Wall& wall, const ForceChoice& force,
                               const Cutoff& cutoff, const Parameters& params, const Ending& ending) {
  add(at_wall(find_set(set, "on"), wall, cutoff, ending, box()), force, params);
}

const Interaction& LocalSimulation::interaction(std::size_t index) const {
  if (index < model_.interactions.size()) return model_.interactions[index];
  throw ArgumentError("interaction", fmt::format("there is no interaction {}; there are {}, counted from 0",
                                                 index, model_.interactions.size()));
}

void LocalSimulation::remove_interaction(std::size_t index) {
  const std::ptrdiff_t place = &interaction(index) - model_.interactions.data();
  drop_engine();
  parked_contacts_.park(model_.contacts, index, contact_label(interaction(index)));
  model_.interactions.erase(model_.interactions.begin() + place);
  model_.contacts.forget(index, true);
}

void LocalSimulation::set_force(std::size_t index, const ForceChoice& force, const Parameters& params) {
  Interaction changed = with_force(interaction(index), force, params);
  drop_engine();
  if (changed.force != interaction(index).force) model_.contacts.forget(index, false);
  model_.interactions[index] = std::move(changed);
}

void LocalSimulation::set_exclusions(const Exclusions& exclusions) {
  drop_engine();
  model_.exclusions = exclusions;
  if ((exclusions.one_two || exclusions.one_three || exclusions.one_four) && start().bonds.members.empty())
    warn("the system has no bonds, so nothing is excluded");
}

void LocalSimulation::set_integrator(const Integrator& integrator) {
  check_integrator(integrator, box(), model_.precision);
  const double dt = std::visit([](const auto& settings) { return settings.dt; }, integrator);
  std::vector<Interaction> interactions = model_.interactions;
  for (Interaction& entry : interactions) entry = entry.prepared(model_.precision, dt, model_.clock.step);
  drop_engine();
  model_.interactions = std::move(interactions);
  model_.integrator = integrator;
  model_.strain_rate = {};
  model_.clock.dt = dt;
  model_.clock.method = method_of(integrator);
}

void LocalSimulation::replace_sets(std::vector<SetPointer> Model::*role,
                                   const std::vector<std::string>& names, const char* argument) {
  std::vector<SetPointer> found;
  found.reserve(names.size());
  for (const std::string& name : names) found.push_back(find_set(name, argument));
  drop_engine();
  model_.*role = std::move(found);
}

void LocalSimulation::set_frozen(const std::vector<std::string>& sets) {
  replace_sets(&Model::frozen, sets, "frozen");
}

void LocalSimulation::set_unthermostatted(const std::vector<std::string>& sets) {
  replace_sets(&Model::unthermostatted, sets, "unthermostatted");
}

void LocalSimulation::ramp_box(const std::array<std::optional<Ramp>, 3>& lengths) {
  check_box_ramps(lengths, box(), model_.precision);
  drop_engine();
  model_.box_ramps = lengths;
}

void LocalSimulation::set_seed(std::uint64_t seed) {
  drop_engine();
  model_.seed = seed;
}

void LocalSimulation::set_noise_stream(std::uint64_t stream) {
  drop_engine();
  model_.noise_stream = stream;
  has_chosen_noise_ = true;
}

void LocalSimulation::thermalize_spins(bool replace) {
  if (!particles_rotate(model_)) return;
  drop_engine();
  if (!replace && start().attributes.contains(spin_names[0])) return;
  System slice = start();
  draw_spins(slice, model_);
  start_from(std::move(slice));
}

void LocalSimulation::set_skin(double skin) {
  if (skin != 0) check_positive("skin", skin);
  drop_engine();
  model_.skin = skin;
}

void LocalSimulation::simulate(std::uint64_t steps) {
  if (model_.clock.dt == 0)
    throw InputError("there is no integrator: call set_integrator() before simulate()");
  review();
  if (steps == 0) return;
  if (model_.clock.is_at_start()) {
    if (std::optional<System> slice = stirred(model_)) start_from(std::move(*slice));
  }
  parked_contacts_.clear();
  engine().advance(steps);
}

Observables LocalSimulation::observe() {
  review();
  const Tally tally = engine().measure().tally;
  if (tally.sums[Tally::out_of_range] > 0 && !std::exchange(has_warned_of_range_, true)) {
    for (const std::string& warning :
         warnings_about_ranges(model_, engine().plan(), engine().read_columns().attributes))
      warn(warning);
  }
  return observables_from(tally, model_, engine().box(), engine().integrator());
}

std::vector<double> LocalSimulation::energies() {
  std::vector<double> energies;
  while (energies.size() < model_.interactions.size()) {
    const Tally tally = engine().measure({.first_part = static_cast<std::int32_t>(energies.size())}).tally;
    energies.insert(energies.end(), tally.sums + Tally::parts, tally.sums + Tally::parts + Tally::part_count);
  }
  energies.resize(model_.interactions.size());
  return energies;
}

std::vector<Vector> LocalSimulation::forces() {
  const Readings readings = engine().measure({.readings = true}).readings;
  std::vector<Vector> forces;
  forces.reserve(start().ids.size());
  for (const Reading& reading : readings.get()) forces.push_back(as_vector(reading.force));
  return gather(std::move(forces), share());
}

std::vector<Vector> LocalSimulation::torques() {
  engine().measure();
  return gather(engine().read_columns().torques, share());
}

std::future<System> LocalSimulation::slice_later() {
  const auto changes_attributes = [](const Interaction& entry) {
    return entry.force->has_early_pass() || needs_rotation(*entry.force);
  };
  const bool at_start = model_.clock.is_at_start();
  if (at_start && std::ranges::none_of(model_.interactions, changes_attributes))
    return std::async(std::launch::deferred, starting_state, model_);
  Readings readings = engine().read_particles();
  std::future<System> state =
      at_start ? std::async(std::launch::deferred, starting_state, model_)
               : std::async(std::launch::deferred, state_from, model_.system, box(), std::move(readings));
  return std::async(std::launch::deferred,
                    [state = std::move(state), changed = engine().read_columns().attributes]() mutable {
                      System system = state.get();
                      changed.merge(system.attributes);
                      system.attributes = std::move(changed);
                      return system;
                    });
}

std::future<System> LocalSimulation::state_later() {
  if (!share().are_several()) return slice_later();
  std::promise<System> whole;  // only this thread may talk to the other ranks
  whole.set_value(gather(slice_later().get(), share()));
  return whole.get_future();
}

DeviceState LocalSimulation::state_on_device() {
  static_assert(sizeof(Reading) % sizeof(double) == 0);
  require_one_rank("the state on the device");
  const std::shared_ptr<const Reading> rows = engine().measure({.readings = true, .in_place = true}).in_place;
  return {&rows->position.x, &rows->velocity.x,
          &rows->force.x,    sizeof(Reading) / sizeof(double),
          device_.gpu(),     rows};
}

void LocalSimulation::set_positions(const std::vector<Vector>* positions) {
  change([&](System& whole) {
    require_one_for_each(positions->size(), "positions", whole);
    replace_positions(whole, *positions);
  });
  if (model_.clock.step == 0 && !has_chosen_noise_) model_.noise_stream = state_digest(start(), share());
}

void LocalSimulation::set_images(const std::vector<Image>* images) {
  change([&](System& whole) {
    require_one_for_each(images->size(), "images", whole);
    whole.images = *images;
  });
}

void LocalSimulation::set_velocities(const std::vector<Vector>* velocities) {
  change([&](System& whole) {
    require_one_for_each(velocities->size(), "velocities", whole);
    whole.velocities = *velocities;
  });
}

void LocalSimulation::set_attributes(const Attributes* attributes) {
  change([&](System& whole) {
    for (const auto& [name, values] : *attributes) whole.attributes[name] = values;
  });
}

CheckReport LocalSimulation::check() {
  require_one_rank("a check");
  Model now = model_;
  now.system = std::make_shared<System>(slice_later().get());
  now.clock.restart();
  for (const std::string& warning : warnings_about(now, ForcePlan(now))) warn(warning);
  return check_interactions(now, device_, registry_);
}

ExportedKernel LocalSimulation::export_kernel(std::size_t index) {
  return export_interaction(interaction(index), model_, registry_);
}

}  // namespace forcelink
