#include "engine/engine.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "engine/diagnosis.hpp"
#include "model/walls.hpp"
#include "system/attributes.hpp"

namespace forcelink {
namespace {

/// Adds the time for which it lives to a phase, if there is a profile.
class Stopwatch {
 public:
  Stopwatch(Profile* profile, Profile::Phase Profile::*phase)
      : phase_(profile != nullptr ? &(profile->*phase) : nullptr) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (phase_ == nullptr) return;
    phase_->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    phase_->count += count;
  }

  std::uint64_t count = 1;

 private:
  Profile::Phase* phase_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Engine::Engine(Model& model, Device& device, std::optional<ExactState> exact, Profile* profile)
    : model_(model),
      device_(device),
      profile_(profile),
      plan_(model),
      longest_cutoff_(std::ranges::max(plan_.cutoffs)),
      neighbor_distance_(exact && exact->neighbor_distance > 0
                             ? exact->neighbor_distance
                             : neighbor_distance(*model.system, model.share)),
      integrator_(model, plan_, neighbor_distance_),
      contact_capacity_(plan_, model.share) {
  const Stopwatch watch(profile_, &Profile::setup);
  plan_.choose_separations(model.precision, neighbor_distance_);
  device.require_memory(Footprint::of_crowd(plan_, model));
  Box box = model.system->box;
  if (const auto fault = fault_of_walls(model, box)) throw InputError(*fault);
  if (!exact || exact->terms != terms()) {
    geometry_ = make_geometry(box, room_for(*model.system, longest_cutoff_, model.share));
    if (exact) model.contacts = std::move(exact->particles.contacts);
    start_backend(exact_particles(model, *geometry_), {.strain_rate = model.strain_rate});
    return;
  }
  box.origin = exact->box.origin;
  box.edges = exact->box.edges;
  geometry_ = make_geometry(box, exact->room);
  if (geometry_->half_skin != exact->half_skin) exact->particles.renew_references();
  start_backend(exact->particles, exact->state, std::move(exact->partition));
  model.clock.start_step = exact->start_step;
  model.clock.start_time = exact->start_time;
}

void Engine::advance(std::uint64_t steps) {
  while (steps > 0 && state().descent.converged == 0) {
    refresh_neighbors();
    if (has_new_box_) {  // here, and not in follow_box(), so that the state can still be read
      if (const auto fault = fault_of_walls(model_, box()))
        throw SimulationError(fmt::format("step {}: {}", model_.clock.step, *fault));
      has_new_box_ = false;
    }
    Stopwatch watch(profile_, &Profile::steps);
    const Advance done = backend_->advance(model_.clock, steps);
    watch.count = done.steps;
    model_.clock.step += done.steps;
    steps -= done.steps;
    list_is_stale_ = done.list_is_stale;
    throw_if_failed(done.culprit);
    if (state().refused_width != 0) {
      throw SimulationError(fmt::format("step {}: {}", model_.clock.step + 1,
                                        shrunk_box(state().refused_width, longest_cutoff_)));
    }
    if (done.crowded) {
      contact_capacity_.grow(*done.crowded);
      load(exact(), IntegratorState(state()));
    }
  }
}

Measurement Engine::measure(const MeasureRequest& request) {
  refresh_neighbors();  // the next step would do so anyway, from the same positions
  const Stopwatch watch(profile_, &Profile::measurements);
  Measurement found = measure_all(request);
  throw_if_failed(found.culprit);
  return found;
}

Measurement Engine::measure_all(const MeasureRequest& request) {
  Measurement found = backend_->measure(model_.clock.now(), request);
  if (!domains_) return found;
  found.tally = model_.share.sum(found.tally);
  found.culprit = culprit_of(model_.share.min(found.culprit.value_or(absent)));
  if (request.readings) found.readings = ready_readings(domains_->collect(found.readings.get()));
  return found;
}

Readings Engine::read_particles() {
  refresh_neighbors();
  const Stopwatch watch(profile_, &Profile::measurements);
  return measure_all({.readings = true}).readings;
}

MeasuredColumns Engine::read_columns() {
  return plan_.columns.has_changes() ? measured_columns(stored(), plan_.columns) : MeasuredColumns();
}

void Engine::add_missing_attributes(System& system) const {
  for (const auto* names : {&plan_.columns.moving, &plan_.columns.written}) {
    for (const std::string& name : *names)
      system.attributes.try_emplace(name, values_of(system, name)).first->second.resize(system.ids.size());
  }
}

Contacts Engine::contacts() { return plan_.columns.layout.history_size > 0 ? exact().contacts : Contacts(); }

ExactState Engine::save() {
  refresh_neighbors();
  return {terms(),
          model_.clock.start_step,
          model_.clock.start_time,
          geometry_->box,
          geometry_->room,
          geometry_->half_skin,
          state(),
          exact(),
          domains_ ? domains_->partition() : Partition(),
          neighbor_distance_,
          model_.noise_stream};
}

std::unique_ptr<Geometry> Engine::make_geometry(const Box& box, const Vector& room) const {
  if (const auto fault = fault_of_geometry(box, room, longest_cutoff_, model_.precision)) {
    // With a geometry already, it is the run that has brought the box to this.
    if (!geometry_) throw InputError(*fault);
    throw SimulationError(fmt::format("step {}: {}", model_.clock.step, *fault));
  }
  const int ranks = model_.share.count();
  const double skin_factor = device_.skin_factor(static_cast<double>(plan_.particle_count) / ranks);
  auto geometry = std::make_unique<Geometry>(
      box, room,
      Geometry::Wanted{plan_.class_sizes, plan_.cutoffs, model_.skin, integrator_.variant.moves_box,
                       model_.share.min(skin_factor), ranks});
  device_.require_memory(Footprint::of(plan_, *geometry));
  return geometry;
}

void Engine::start_backend(const ExactParticles& particles, const IntegratorState& state, Partition saved) {
  if (model_.share.are_several())
    domains_ = std::make_unique<Domains>(model_.share, *geometry_, std::move(saved));
  backend_ = device_.make_backend({plan_, *geometry_, integrator_, domains_.get()});
  load(particles, state);
}

void Engine::load(const ExactParticles& particles, const IntegratorState& state) {
  AnyParticles slice = pack(particles, model_, plan_, *geometry_, contact_capacity_);
  backend_->load(domains_ ? domains_->distribute(std::move(slice)) : std::move(slice), state);
  list_is_stale_ = false;
  note_lists();
}

AnyParticles Engine::stored() {
  return domains_ ? domains_->collect(backend_->copy_to_host()) : backend_->copy_to_host();
}

void Engine::refresh_neighbors() {
  if (!state().stretch_is_within(geometry_->least_stretch, geometry_->most_stretch)) follow_box();
  if (!list_is_stale_) return;
  const Stopwatch watch(profile_, &Profile::lists);
  backend_->rebuild_neighbors();
  if (domains_ && domains_->needs_balance()) {
    domains_->balance(backend_->copy_to_host());
    backend_->rebuild_neighbors();
  }
  list_is_stale_ = false;
  note_lists();
}

/// This also waits for a GPU, so that the lists' time is not taken for the steps'.
void Engine::note_lists() {
  if (profile_ == nullptr) return;
  profile_->skin = geometry_->skin;
  profile_->list_length = static_cast<double>(backend_->list_entries()) / geometry_->particles_per_domain();
  profile_->ghosts = domains_ ? domains_->ghosts_per_particle() : 0;
}

/// Takes the box as it is now for the one that lists are made in. It is seldom needed, so it simply starts
/// afresh.
void Engine::follow_box() {
  const Stopwatch watch(profile_, &Profile::setup);
  const Box now = box();
  // A piston that is in balance strains the box by far less than this in a step.
  if (integrator_.variant.has_piston && !state().stretch_is_within(0.5, 2)) {
    throw SimulationError(
        fmt::format("step {}: the piston has changed a length of the box more than twofold at once. Do "
                    "particles overlap, or is tau_p too small?",
                    model_.clock.step));
  }
  std::unique_ptr<Geometry> geometry = make_geometry(now, geometry_->room);
  ExactParticles particles = exact();
  particles.renew_references();
  IntegratorState unstretched = state();
  unstretched.stretch = {1, 1, 1};
  backend_.reset();  // first, so that the old and the new need not both fit
  geometry_ = std::move(geometry);
  start_backend(particles, unstretched);
  has_new_box_ = true;
}

void Engine::throw_if_failed(Culprit culprit) {
  if (!culprit) return;
  throw SimulationError(diagnose(stored(), state(), *culprit, model_, plan_, *geometry_));
}

}  // namespace forcelink
