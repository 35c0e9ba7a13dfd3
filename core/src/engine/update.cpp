// The members of Engine that follow a change to the model.

#include <numeric>

#include <forcelink/error.hpp>

#include "engine/engine.hpp"
#include "engine/stopwatch.hpp"
#include "model/constraints.hpp"
#include "model/walls.hpp"

namespace forcelink {
namespace {

bool needs_new_lists(const Change& change) {
  return change.has(Change::interactions | Change::box | Change::positions) || change.has_other_count();
}

/// The values that the device needs from the model. `on_host` is as it will be after the change.
Patch patch_for(const Change& change, const OnHost& on_host, const Model& model, const Task& task,
                bool has_new_classes) {
  const System& system = *model.system;
  const ForcePlan& plan = *task.plan;
  Patch patch;
  if (change.has(Change::positions)) {
    for (const ExactParticle& particle : exact_particles(system, *task.geometry)) {
      patch.positions.push_back(particle.position);
      patch.images.push_back(particle.image);
    }
  } else if (change.has(Change::images)) {
    for (const auto& [x, y, z] : system.images) patch.images.push_back({x, y, z});
  }
  // A particle that is no longer frozen gets back a velocity that it was given since the last step.
  if (change.has(Change::velocities | Change::sets) && on_host.velocities)
    patch.velocities = system.velocities;
  if (change.has(Change::masses)) patch.masses = system.masses;
  if (change.has(Change::charges)) patch.charges = system.charges;
  if (has_new_classes) patch.classes = plan.classes->of_particle();
  for (const Role role : plan.roles) patch.is_frozen.push_back(role == Role::frozen ? 1 : 0);

  if (!change.has(Change::sets | Change::masses | Change::attributes)) return patch;
  for (const bool is_moving : {true, false}) {
    const std::vector<std::string>& names = is_moving ? plan.columns.moving : plan.columns.labels;
    for (std::uint32_t k = 0; k < names.size(); ++k) {
      if (on_host.attributes || !plan.columns.changes(names[k]))
        patch.columns.push_back({is_moving, k, column_values(names[k], model, plan)});
    }
  }
  return patch;
}

}  // namespace

bool Engine::update(const Change& given, bool may_step) {
  if (!model_.clock.is_at_start()) refresh_lists();  // which may take up another box
  std::optional<Stopwatch> watch(std::in_place, profile_, &Profile::setup);
  const System& system = *model_.system;
  const std::size_t first_added = system.ids.size() - given.added;
  Change change = given;
  variables_.reset();

  // First comes all that may be refused.
  require_masses(model_, change.has(Change::masses) ? 0 : first_added);
  const bool is_held = model_.is_held() || integrator().variant.is_held;
  if (is_held && (change.has(~unsigned{Change::ranges}) || change.has_other_count())) return false;
  if (const std::set<std::string> deciding = deciding_attributes(model_);
      !std::ranges::equal(deciding, plan().classes->lacks, {}, {},
                          [](const auto& entry) { return entry.first; }) ||
      (!deciding.empty() && change.has(Change::charges | Change::attributes)))
    change.flags |= Change::sets;
  std::shared_ptr<const Classes> classes = change.has(Change::sets) ? nullptr : plan().classes;
  if (classes && change.added > 0) {
    std::optional<Classes> extended = classify_added(*classes, model_);
    classes = extended ? std::make_shared<const Classes>(std::move(*extended)) : nullptr;
  }
  const bool keeps_groups = !change.has(Change::groups) && (change.added == 0 || plan().groups->empty());
  auto new_plan = std::make_shared<ForcePlan>(model_, classes, keeps_groups ? plan().groups : nullptr);

  const Box new_box = change.has(Change::box) ? system.box : box();
  if (const auto fault = fault_of_walls(model_, new_box)) throw InputError(*fault);
  const double new_distance = neighbor_distance_after(change, new_box);
  const bool sums_all = change.has(Change::masses) || change.removes();
  const double total_mass =
      std::accumulate(system.masses.begin() + std::ptrdiff_t(sums_all ? 0 : first_added), system.masses.end(),
                      sums_all ? 0 : integrator().facts.total_mass);
  Task task = task_for(std::move(new_plan), new_distance, total_mass);

  Geometry::Wanted wanted = wanted_for(*task.plan, new_distance);
  if (wanted != geometry().wanted) change.flags |= Change::ranges;
  task.geometry = task_.geometry;
  task.domains = task_.domains;
  if (needs_new_lists(change)) {
    const std::optional<Vector> room = room_after(change, *task.plan);
    if (!room || reduction_for(new_box, *task.plan)) return false;
    if (*room != geometry().room) change.flags |= Change::positions;
    if (change.has(Change::positions)) device_.require_memory(Footprint::of_crowd(*task.plan, model_));
    give_geometry(task, new_box, *room, std::move(wanted));
  } else {
    give_meshes(task, slab_thickness_);
  }
  if (!task.plan->columns.is_stored_like(plan().columns)) return false;

  const bool has_converged = state().fire.converged != 0;  // which stops the particles
  const OnHost on_host{on_host_.positions || change.has(Change::positions),
                       (on_host_.velocities && !has_converged) || change.has(Change::velocities),
                       (on_host_.attributes && !has_converged) || change.has(Change::attributes)};
  const Patch patch = patch_for(change, on_host, model_, task, /*has_new_classes=*/!classes);
  std::vector<ExactParticle> added = exact_particles(system, *task.geometry, first_added);

  watch.reset();
  if (may_step && change.flags == 0 && step_into(task)) return true;
  synchronize();
  watch.emplace(profile_, &Profile::setup).count = 0;
  follow(std::move(task));
  on_host_ = on_host;
  neighbor_distance_ = new_distance;

  ParticleStore& particles = backend_->particles();
  particles.set_zoom(geometry().zoom);
  if (change.removes()) particles.remove(change.new_ordinals);
  if (!added.empty()) append(std::move(added));
  if (!classes || change.has(~unsigned{Change::groups | Change::ranges | Change::box}))
    particles.overwrite(patch);
  if (needs_new_lists(change)) driver_.set_state({.box = state().box});
  knows_slab_ = false;
  return true;
}

bool Engine::step_into(const Task& task) {
  if (model_.clock.is_at_start() || state().fire.converged != 0) return false;
  get_ready();
  Stopwatch watch(profile_, &Profile::steps);
  Clock restarted = model_.clock;
  restarted.restart();
  watch.count = driver_.step_into(task, model_.clock.now(), restarted) ? 1 : 0;
  if (watch.count == 0) return false;
  task_ = task;
  model_.clock = restarted;
  ++model_.clock.step;
  return true;
}

/// See room_for(). Empty if it must change while only the device has the positions.
std::optional<Vector> Engine::room_after(const Change& change, const ForcePlan& new_plan) const {
  const System& system = *model_.system;
  if (on_host_.positions || change.has(Change::positions))
    return room_for(system, new_plan.longest_cutoff(), model_.share);
  if (periodic_axes(system.box.periodic, system.box.dimensions) == system.box.dimensions)
    return geometry().room;

  // The room was some million cutoffs, so a change by a small factor leaves it enough, and fine enough.
  const double ratio = new_plan.longest_cutoff() / plan().longest_cutoff();
  if (ratio < 0.75 || ratio > 4) return {};
  for (const Vector& position : std::span(system.positions).last(change.added)) {
    const Vector at = in_edges(geometry().cell, position);
    for (std::size_t k = 0; k < 3; ++k) {
      if (!system.box.periodic[k] && std::abs(at[k]) > 1.0 / 8) return {};
    }
  }
  if (fault_of_geometry(box(), geometry().room, new_plan.longest_cutoff(), model_.precision)) return {};
  return geometry().room;
}

/// It is measured again if the host has the positions, or a new barostat depends on it.
double Engine::neighbor_distance_after(const Change& change, const Box& new_box) {
  const bool gains_barostat =
      traits_of(model_.clock.method).has_barostat && !traits_of(integrator().variant.method).has_barostat;
  if (!needs_new_lists(change)) return neighbor_distance_;
  if (on_host_.positions || change.has(Change::positions))
    return neighbor_distance(*model_.system, model_.share);
  if (gains_barostat)
    return neighbor_distance({.box = box(), .positions = configuration().positions}, model_.share);
  return std::min(
      neighbor_distance_,
      std::pow(new_box.volume() / static_cast<double>(model_.particle_count()), 1.0 / new_box.dimensions));
}

/// If the arrays are full, all particles are loaded again, just as they were.
void Engine::append(std::vector<ExactParticle> added) {
  ParticleStore& particles = backend_->particles();
  ExactParticles more{std::move(added)};
  if (particles.append(pack(more, model_, plan(), geometry(), contact_capacity_))) return;
  ExactParticles all = exact();
  all.each.insert(all.each.end(), more.each.begin(), more.each.end());
  particles.load(pack(all, model_, plan(), geometry(), contact_capacity_));
}

}  // namespace forcelink
