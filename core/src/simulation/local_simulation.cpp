#include "simulation/local_simulation.hpp"

#include "engine/observation.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "engine/slices.hpp"
#include "inspect/warnings.hpp"
#include "model/new_interaction.hpp"
#include "model/walls.hpp"
#include "simulation/agreement.hpp"
#include "simulation/thermal_motion.hpp"
#include "start/lattice.hpp"
#include "start/molecules.hpp"
#include "start/noise_stream.hpp"
#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "system/checked_system.hpp"
#include "system/identity.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

Model first_model(const Origin& origin, System system, const Communicator& ranks,
                  std::optional<std::string>& warning) {
  const Slicing share(ranks, origin.particles);
  const bool has_met_no_noise = share.any(origin.lattice || is_generated(system));
  system.generated = 0;
  if (origin.lattice) system = make_lattice(*origin.lattice, origin.units, share);
  if (origin.lattice || share.is_first()) system = checked_system(std::move(system), origin.precision);
  if (!origin.lattice && share.is_first()) warning = join_molecules(system);
  if (!origin.lattice) system = scatter(std::move(system), share);
  const std::uint64_t noise_stream = has_met_no_noise ? 0 : state_digest(system, share);
  Lineage lineage{.next_tag = static_cast<std::uint32_t>(share.particle_count(system.ids.size())),
                  .last_id = share.max(system.ids.back()),
                  .origin = identity_digest(system, share)};
  return {.system = std::make_shared<System>(std::move(system)),
          .lineage = std::move(lineage),
          .share = share,
          .precision = origin.precision,
          .noise_stream = noise_stream};
}

Options with_precision(Options options, Precision precision) {
  options.precision = precision;
  return options;
}

bool ends_alike(const Interaction& a, const Interaction& b) {
  return std::ranges::equal(a.parts, b.parts, [](const Interaction::Part& x, const Interaction::Part& y) {
    return x.cutoff == y.cutoff && x.first_type == y.first_type && x.second_type == y.second_type;
  });
}

}  // namespace

LocalSimulation::LocalSimulation(const Origin& origin, System whole, const Options& options,
                                 const Communicator& ranks)
    : model_(first_model(origin, std::move(whole), ranks, first_warning_)),
      registry_(options.plugin_folders),
      device_(with_precision(options, origin.precision), ranks.position()),
      device_description_(describe_devices(device_.description(), ranks)),
      is_profiled_(options.profile),
      on_message_(ranks.is_first() ? options.on_message : nullptr) {
  if (on_message_) on_message_("device: " + device_description_);
  if (first_warning_) warn(*first_warning_);
}

void LocalSimulation::warn(const std::string& text) {
  if (warnings_.insert(text).second && on_message_) on_message_("warning: " + text);
}

void LocalSimulation::require_one_rank(const char* what) const {
  if (share().are_several()) throw InputError(fmt::format("{} needs all particles on one rank", what));
}

Engine& LocalSimulation::engine() {
  if (engine_ && pending_ && !engine_->update(*pending_)) drop_engine();
  pending_.reset();
  if (!engine_) start_engine({});
  return *engine_;
}

void LocalSimulation::start_engine(std::optional<ExactState> exact) {
  if (!backend_) backend_ = device_.make_backend();
  if (model_.is_held() && !exact) put_on_constraints();
  if (is_guided(model_) && !exact) model_.system = std::make_shared<System>(under_way(model_));
  engine_.emplace(model_, device_, backend_, std::move(exact), is_profiled_ ? &profile_ : nullptr);
  pending_.reset();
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

void LocalSimulation::note_change(unsigned flags) {
  if (!pending_) pending_.emplace();
  pending_->flags |= flags;
  if (pending_->has(Change::sets | Change::groups)) is_reviewed_ = is_stirred_ = false;
  if (flags != 0 && share().are_several()) drop_engine();
}

void LocalSimulation::follow_settings() {
  try {
    if (engine_ && pending_ && !engine_->update(*pending_)) drop_engine();
    pending_.reset();
  } catch (const InputError&) {
    drop_engine();
  }
}

void LocalSimulation::drop_engine() {
  if (!engine_) return;
  engine_->synchronize();
  if (!engine_->on_host().all()) return start_from(engine_->stored_state());
  model_.contacts = engine_->contacts();  // those of a snapshot
  engine_.reset();
}

void LocalSimulation::start_from(System slice) {
  if (engine_) {
    model_.strain_rate = engine_->state().box.strain_rate;
    model_.contacts = engine_->contacts();
  }
  engine_.reset();
  model_.system = std::make_shared<System>(std::move(slice));
  model_.clock.restart();
}

void LocalSimulation::load_plugins(const std::filesystem::path& folder) { registry_.load_folder(folder); }

void LocalSimulation::add_set(const std::string& name, const Selection& selection) {
  const bool needs_positions = std::holds_alternative<InRegion>(selection);
  const ParticleSet& set = needs_positions ? sets_.add(name, selection, current(), share())
                                           : sets_.add(name, selection, start(), share());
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
  prepare(interaction);
  return interaction;
}

void LocalSimulation::prepare(Interaction& interaction, const Interaction* earlier) {
  complete(interaction, model_, sets_);
  if (earlier == nullptr || !ends_alike(interaction, *earlier))
    check_against_particles(interaction, model_, box());
  agree_on_force(interaction, share());
  if (const auto note = device_.admit(*interaction.force)) warn(*note);
  for (const std::string& warning : warnings_about(interaction, model_)) warn(warning);
}

void LocalSimulation::add(const Interaction& target, const ForceChoice& choice, const Parameters& params) {
  Interaction interaction = with_force(target, choice, params);
  if (const std::string label = contact_label(interaction); !label.empty()) {
    drop_engine();
    parked_contacts_.give_to(model_.contacts, model_.interactions.size(), label);
  }
  model_.interactions.push_back(std::move(interaction));
  note_change(Change::interactions);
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
  add(on_set(find_set(set, "on")), force, params);
}

void LocalSimulation::add_bonded(Bonded groups, const std::string& type, const ForceChoice& force,
                                 const Parameters& params) {
  add(on_groups(groups, type, start()), force, params);
}

void LocalSimulation::add_on_ends(Bonded groups, const std::string& type, const ForceChoice& force,
                                  const Parameters& params) {
  add(on_ends(groups, type, start()), force, params);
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
  // Contacts name their interaction by its number.
  const auto keeps_history = [](const Interaction& entry) { return entry.force->gives(FORCELINK_HISTORY); };
  if (std::any_of(model_.interactions.begin() + place, model_.interactions.end(), keeps_history))
    drop_engine();
  parked_contacts_.park(model_.contacts, index, contact_label(interaction(index)));
  model_.interactions.erase(model_.interactions.begin() + place);
  model_.contacts.forget(index, true);
  note_change(Change::interactions);
}

void LocalSimulation::replace_interaction(std::size_t index, Interaction changed) {
  const Interaction& old = interaction(index);
  const bool is_same_force = changed.force == old.force;
  if (!is_same_force && old.force->gives(FORCELINK_HISTORY)) {
    drop_engine();
    model_.contacts.forget(index, false);
  }
  const unsigned flags = is_same_force && ends_alike(changed, old) ? 0 : unsigned{Change::interactions};
  model_.interactions[index] = std::move(changed);
  note_change(flags);
}

void LocalSimulation::set_force(std::size_t index, const ForceChoice& force, const Parameters& params) {
  replace_interaction(index, with_force(interaction(index), force, params));
}

void LocalSimulation::set_params(std::size_t index, const Parameters& params) {
  const Interaction& old = interaction(index);
  Parameters all = params;
  all.insert(old.params.begin(), old.params.end());
  if (old.force->formula() != nullptr && all.size() > old.params.size())
    return set_force(index, old.choice, all);  // which says what it lacks
  Interaction changed = old;
  changed.params = std::move(all);
  prepare(changed, &old);
  replace_interaction(index, std::move(changed));
}

std::size_t LocalSimulation::add_external_force(ExternalForce force, Momentum momentum,
                                                std::optional<double> cutoff) {
  require_one_rank("an external force");
  if (!force) throw ArgumentError("force", "the function is empty");
  if (cutoff) check_positive("cutoff", *cutoff);
  if (const auto fault = fault_of_images(box(), cutoff.value_or(0), double(model_.particle_count())))
    throw ArgumentError("cutoff", *fault);
  const auto watched = [this, force = std::move(force)](const ExternalFrame& frame) {
    ExternalResult result = force(frame);
    if (!result.virial && !result.is_by_separation && traits_of(model_.clock.method).has_barostat)
      warn(
          "an external force gives no virial, so the barostat takes it for a field, with no part in the "
          "pressure");
    return result;
  };
  model_.external_forces.push_back(std::make_shared<External>(External{watched, momentum, cutoff}));
  note_change();
  return model_.external_forces.size() - 1;
}

void LocalSimulation::remove_external_force(std::size_t number) {
  ExternalForces& forces = model_.external_forces;
  if (number >= forces.size())
    throw InputError(
        fmt::format("there is no external force {}; there are {}, counted from 0", number, forces.size()));
  if (engine_) engine_->synchronize();  // its last call
  forces.erase(forces.begin() + std::ptrdiff_t(number));
  note_change();
}

void LocalSimulation::set_exclusions(const Exclusions& exclusions) {
  model_.exclusions = exclusions;
  note_change(Change::groups);
  if ((exclusions.one_two || exclusions.one_three || exclusions.one_four) && start().bonds.members.empty())
    warn("the system has no bonds, so nothing is excluded");
}

void LocalSimulation::set_bonded_weights(std::size_t index, const BondedWeights& weights) {
  if (const Interaction& entry = interaction(index); entry.scope != Scope::pair)
    throw ArgumentError("bonded_weights", entry.description() + " is no pair interaction");
  if (!std::ranges::all_of(weights, [](double weight) { return weight >= 0 && weight <= 1; }))
    throw ArgumentError("bonded_weights", "each must be from 0 to 1");
  model_.interactions[index].bonded_weights = weights;
  note_change(Change::interactions);
}

void LocalSimulation::set_integrator(const Integrator& integrator) {
  check_integrator(integrator, box(), model_.precision);
  const double dt = std::visit([](const auto& settings) { return settings.dt; }, integrator);
  std::vector<Interaction> interactions = model_.interactions;
  for (Interaction& entry : interactions) entry = entry.prepared(model_.precision, dt, model_.clock.step);
  std::vector<CheckedDriving::Testing> events = model_.driving.events;
  for (auto& event : events) event.test = event.test.prepared(model_.precision, dt, model_.clock.step);
  if (engine_) {  // on the old clock
    engine_->synchronize();
    engine_->stop_barostat();
  }
  const auto box_motion = [&] {
    return std::pair(traits_of(model_.clock.method).has_barostat,
                     integrators::moves_tilts(model_.integrator));
  };
  const auto earlier = box_motion();
  model_.interactions = std::move(interactions);
  model_.driving.events = std::move(events);
  model_.integrator = integrator;
  model_.strain_rate = {};
  model_.clock.dt = dt;
  model_.clock.method = method_of(integrator);
  note_change(box_motion() == earlier ? 0 : unsigned{Change::ranges});
}

void LocalSimulation::replace_sets(std::vector<SetPointer> Model::*role,
                                   const std::vector<std::string>& names, const char* argument) {
  std::vector<SetPointer> found;
  found.reserve(names.size());
  for (const std::string& name : names) found.push_back(find_set(name, argument));
  if (found == model_.*role) return note_change();
  model_.*role = std::move(found);
  note_change(Change::sets);
}

void LocalSimulation::set_frozen(const std::vector<std::string>& sets) {
  replace_sets(&Model::frozen, sets, "frozen");
  if (pending_->has(Change::sets)) follow_settings();  // they lose their velocities now
}

void LocalSimulation::set_unthermostatted(const std::vector<std::string>& sets) {
  replace_sets(&Model::unthermostatted, sets, "unthermostatted");
}

void LocalSimulation::ramp_box(const std::array<std::optional<Ramp>, 3>& lengths) {
  check_box_ramps(lengths, box(), model_.precision);
  const bool moved_box = model_.moves_box();
  model_.box_ramps = lengths;
  note_change(model_.moves_box() == moved_box ? 0 : unsigned{Change::ranges});
}

void LocalSimulation::set_seed(std::uint64_t seed) {
  model_.seed = seed;
  note_change();
}

void LocalSimulation::set_noise_stream(std::uint64_t stream) {
  model_.noise_stream = stream;
  note_change();
  has_chosen_noise_ = true;
}

void LocalSimulation::thermalize_spins(bool replace) {
  if (!particles_rotate(model_)) return;
  const bool has_spins =
      start().attributes.contains(spin_names[0]) ||
      (engine_ && !engine_->on_host().attributes && engine_->plan().columns.layout.rotates());
  if (has_spins && !replace) return;
  drop_engine();
  System slice = start();
  draw_spins(slice, model_);
  start_from(std::move(slice));
}

void LocalSimulation::set_skin(double skin) {
  if (skin != 0) check_positive("skin", skin);
  model_.skin = skin;
  note_change(Change::ranges);
}

void LocalSimulation::simulate(std::uint64_t steps, const std::vector<Cadence>& cadences) {
  if (model_.clock.dt == 0)
    throw InputError("there is no integrator: call set_integrator() before simulate()");
  samples_.clear();
  const std::uint64_t first_step = model_.clock.step;
  const bool may_need_stirring = rescales_velocities(model_);
  if (steps > 0 && engine_ && pending_ && pending_->flags == 0 && is_reviewed_ &&
      is_stirred_ == may_need_stirring && model_.driving.is_empty()) {
    const std::uint64_t before = model_.clock.step;
    if (engine_->update(*pending_, /*may_step=*/true)) pending_.reset();
    steps -= model_.clock.step - before;
    parked_contacts_.clear();
  }
  review();
  if (steps == 0) engine().advance(0);
  if (steps == 0) return;
  if (may_need_stirring && !is_stirred_ && model_.clock.is_at_start()) {
    if (std::optional<System> slice = stirred(current(), model_)) start_from(std::move(*slice));
  }
  is_stirred_ = may_need_stirring;
  parked_contacts_.clear();
  if (cadences.empty()) return advance(steps);

  const auto is_due = [&](std::uint64_t step) {
    return step > first_step &&
           std::ranges::any_of(cadences, [&](const Cadence& cadence) { return cadence.is_due(step); });
  };
  bool has_left_range = false;
  advance(steps, is_due, [&](const Tally& tally, const Clock& clock, const Box& its_box) {
    samples_.push_back({observables_from(tally, clock, its_box, engine_->integrator()), its_box});
    has_left_range |= tally.out_of_range > 0;
  });
  if (has_left_range) warn_of_ranges();
}

}  // namespace forcelink
