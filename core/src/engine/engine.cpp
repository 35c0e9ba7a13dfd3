#include "engine/engine.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "backend/analysis_device.hpp"
#include "engine/diagnosis.hpp"
#include "engine/stopwatch.hpp"
#include "engine/tails.hpp"
#include "model/constraints.hpp"
#include "model/walls.hpp"
#include "system/attributes.hpp"
#include "system/digest.hpp"
#include "system/nearest_images.hpp"

namespace forcelink {
namespace {

/// Of the longest cutoff of every pair of particles, however the system is cut into slices.
std::uint64_t digest_of_cutoffs(const ForcePlan& plan, const Model& model) {
  std::uint64_t of_particles = 0;
  for (std::size_t i = 0; plan.class_count > 1 && i < model.system->ids.size(); ++i) {
    Digest one;
    one.add(model.system->ids[i], plan.class_of(i));
    of_particles += one.bits;
  }
  Digest all{model.share.sum(of_particles)};
  for (const double cutoff : plan.cutoffs) all.add(std::bit_cast<std::uint64_t>(cutoff));
  return all.bits;
}

bool moves_tilts(const Model& model) {
  return model.driving.shear || integrators::moves_tilts(model.integrator);
}

/// In a wide box, bonds that only exclude pairs may be of any length.
bool takes_images_of_groups(const ForcePlan& plan, const Model& model, const Box& box) {
  return plan.has(Scope::bond) || plan.has(Scope::angle) || plan.has(Scope::dihedral) || model.is_held() ||
         plan.mesh_count > 0 || 2 * plan.longest_cutoff() > least_width(box);
}

}  // namespace

Engine::Engine(Model& model, Device& device, std::shared_ptr<Backend> backend,
               std::optional<ExactState> exact, Profile* profile)
    : model_(model),
      device_(device),
      profile_(profile),
      backend_(backend ? std::move(backend) : device.make_backend()),
      driver_(*backend_),
      contact_capacity_(model.share),
      neighbor_distance_(exact && exact->neighbor_distance > 0
                             ? exact->neighbor_distance
                             : neighbor_distance(*model.system, model.share)) {
  const Stopwatch watch(profile_, &Profile::setup);
  require_masses(model);
  Task task = task_for(
      std::make_shared<ForcePlan>(model), neighbor_distance_,
      model.share.sum(std::accumulate(model.system->masses.begin(), model.system->masses.end(), 0.0)));
  const ForcePlan& plan = *task.plan;
  device.require_memory(Footprint::of_crowd(plan, model));
  Box box = model.system->box;
  if (const auto fault = fault_of_walls(model, box)) throw InputError(*fault);

  if (!exact || exact->terms != terms(plan)) {
    const std::optional<ReducedBox> reduction = reduction_for(box, plan);
    const auto start =
        reduction ? std::make_shared<const System>(reduction->of(*model.system)) : model.system;
    const System& system = *start;
    if (takes_images_of_groups(plan, model, system.box))
      require_nearest_images(system, neighbor_distance_, model.share);
    give_geometry(task, system.box, room_for(system, plan.longest_cutoff(), model.share),
                  wanted_for(plan, neighbor_distance_));
    model.system = start;
    if (reduction) model.lineage.first_basis = reduction->to_new.after(model.lineage.first_basis);
    follow(std::move(task));
    driver_.set_state({.box = {model.strain_rate}});
    load({exact_particles(system, geometry()), {}, exact ? exact->particles.contacts : model.contacts});
    return;
  }

  box.origin = exact->box.origin;
  box.edges = exact->box.edges;
  give_geometry(task, box, exact->room, wanted_for(plan, neighbor_distance_), std::move(exact->partition));
  follow(std::move(task));
  if (geometry().half_skin != exact->half_skin ||
      (exact->cutoffs != 0 && exact->cutoffs != digest_of_cutoffs(plan, model)))
    exact->particles.renew_references();
  driver_.set_state(exact->state);
  load(exact->particles);
  model.clock.start_step = exact->start_step;
  model.clock.start_time = exact->start_time;
  on_host_ = exact->on_host;
}

std::vector<Firing> Engine::advance(std::uint64_t steps, const StepDriver::IsDue& is_due,
                                    const OnTotals& on_totals) {
  if (!driver_.runs_ahead()) return make_steps(steps, is_due, on_totals);
  std::vector<Firing> firings;
  backend_->batch_passes([&] { firings = make_steps(steps, is_due, on_totals); });
  return firings;
}

std::vector<Firing> Engine::make_steps(std::uint64_t steps, const StepDriver::IsDue& is_due,
                                       const OnTotals& on_totals) {
  std::uint64_t measured_below = 0;
  const auto measure_if_due = [&] {
    const std::uint64_t step = model_.clock.step;
    if (!is_due || step < measured_below || !is_due(step)) return;
    const Tally tally = measure().tally;
    on_totals(tally, model_.clock, box());
    measured_below = step + 1;
  };
  if (steps == 0) get_ready();
  while (steps > 0 && state().fire.converged == 0) {
    get_ready();
    if (has_new_box_) {  // here, and not in follow_box(), so that the state can still be read
      if (const auto fault = fault_of_walls(model_, box())) {
        measure_if_due();
        throw SimulationError(fmt::format("step {}: {}", model_.clock.step, *fault));
      }
      has_new_box_ = false;
    }

    if (!driver_.runs_ahead()) measure_if_due();
    Stopwatch watch(profile_, &Profile::steps);
    watch.count = 0;
    Advance done = driver_.advance(model_.clock, steps, is_due);
    add_heats(done.heats);
    watch.count = done.steps;
    for (Clock clock = model_.clock; const auto& [step, queued] : done.measured) {
      clock.step = step;
      on_totals(named_sums<Tally>(queued.totals.numbers), clock, stretched(geometry().box, queued.stretch));
    }
    model_.clock.step += done.steps;
    steps -= done.steps;
    if (done.steps > 0) on_host_ = {};

    if (done.culprit != absent || done.unheld != absent)
      measure_if_due();  // the last state that there will be
    throw_if_failed(done.culprit, done.unheld);
    if (done.crowded != absent) {
      contact_capacity_.grow(plan(), done.crowded);
      load(exact());
    }
    if (!done.firings.empty()) return std::move(done.firings);
  }
  return {};
}

void Engine::add_heats(const std::vector<double>& heats) {
  for (std::size_t k = 0; k < heats.size(); ++k)
    model_.counters[plan().driving.thermostats[k].settings.counter] += heats[k];
}

std::vector<FoundParticle> Engine::find_within(const Vector& low, const Vector& high) {
  const Placement place = geometry().metric<double>().stretched(state().stretch).place;
  const Matrix<double> to_fraction = inverse(place.edges);
  const Triple<double> half = (as_triple(high) - as_triple(low)) * 0.5;
  const Vector middle = as_vector(to_fraction.times(as_triple(low) + half - place.origin));
  const std::array<Triple<double>, 3> sides = {to_fraction.times({half.x, 0, 0}),
                                               to_fraction.times({0, half.y, 0}),
                                               to_fraction.times({0, 0, half.z})};
  const auto bits = [](double fraction) {
    return std::uint64_t(std::min(fraction, 1 - 0x1p-53) * 0x1p53) << 11;
  };
  const auto at = [&](std::size_t k) { return bits(middle[k] - std::floor(middle[k])); };
  const auto reach = [&](std::uint32_t k) {
    return bits(std::abs(component(sides[0], k)) + std::abs(component(sides[1], k)) +
                std::abs(component(sides[2], k)) + 0x1p-50);
  };
  return model_.share.joined(
      backend_->particles().find_within({place, {at(0), at(1), at(2)}, {reach(0), reach(1), reach(2)}}));
}

void Engine::synchronize() {
  if (model_.clock.is_at_start() && state().fire.converged == 0) return;
  get_ready();
  const Stopwatch watch(profile_, &Profile::measurements);
  add_heats(driver_.synchronize(model_.clock.now()));
  model_.clock.restart();
  on_host_.velocities = on_host_.attributes = false;
}

Measurement Engine::measure(const MeasureRequest& request) {
  get_ready();  // the next step would do so anyway, from the same positions
  const Stopwatch watch(profile_, &Profile::measurements);
  Measurement found = driver_.measure(model_.clock.now(), request, /*tolerant=*/false);
  throw_if_failed(found.culprit, found.unheld);
  return found;
}

Readings Engine::read_particles() {
  get_ready();
  const Stopwatch watch(profile_, &Profile::measurements);
  return driver_.measure(model_.clock.now(), {.readings = true}, /*tolerant=*/true).readings;
}

MeasuredColumns Engine::read_columns() {
  return plan().columns.has_changes() ? measured_columns(stored(), plan().columns) : MeasuredColumns();
}

Attributes Engine::changing_attributes() {
  if (!plan().columns.has_changes()) return {};
  if (model_.clock.is_at_start() && state().fire.converged == 0)
    return stored_attributes(stored(), plan().columns);
  read_particles();
  return read_columns().attributes;
}

System Engine::stored_state() {
  System system = *model_.system;
  if (on_host_.all()) return system;
  system.box = box();
  const AnyParticles arrays = stored();
  if (!on_host_.attributes) {
    for (auto& [name, values] : stored_attributes(arrays, plan().columns))
      system.attributes[name] = std::move(values);
  }

  const Placement place = geometry().metric<double>().stretched(state().stretch).place;
  std::vector<ExactParticle> particles = exact_particles(arrays, plan().columns).each;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    ExactParticle& particle = particles[i];
    if (!on_host_.velocities) system.velocities[i] = as_vector(particle.velocity);
    if (on_host_.positions) continue;
    particle.renew_reference();
    system.positions[i] = as_vector(place(particle.position));
    if (system.box.dimensions == 2) system.positions[i][2] = 0;
    for (std::uint32_t k = 0; k < 3; ++k) {
      if (system.box.periodic[k]) system.images[i][k] = component(particle.image, k);
    }
  }
  return system;
}

void Engine::add_missing_attributes(System& system) const {
  for (const auto* names : {&plan().columns.moving, &plan().columns.written}) {
    for (const std::string& name : *names)
      system.attributes.try_emplace(name, values_of(system, name)).first->second.resize(system.ids.size());
  }
}

Contacts Engine::contacts() { return plan().columns.layout.history_size > 0 ? exact().contacts : Contacts(); }

ExactState Engine::save() {
  refresh_lists();
  return {.terms = terms(plan()),
          .start_step = model_.clock.start_step,
          .start_time = model_.clock.start_time,
          .box = geometry().box,
          .room = geometry().room,
          .half_skin = geometry().half_skin,
          .state = state(),
          .particles = exact(),
          .partition = task_.domains ? task_.domains->partition() : Partition(),
          .neighbor_distance = neighbor_distance_,
          .cutoffs = geometry().seeks_missing_pairs ? digest_of_cutoffs(plan(), model_) : 0,
          .noise_stream = model_.noise_stream,
          .lineage = model_.lineage,
          .on_host = on_host_,
          .counters = model_.counters};
}

std::map<std::string, double> Engine::variables() {
  refresh_lists();  // as in locate()
  if (!variables_ || variables_->variable_count() != model_.variables.size())
    variables_.emplace(model_, plan().columns, VariablePlan::Extent::all);
  return variables_->values(frame_of(*variables_, task_, state(), model_.clock.now(), backend_->particles()));
}

/// It has no geometry yet.
Task Engine::task_for(std::shared_ptr<ForcePlan> plan, double neighbor_distance, double total_mass) const {
  if (!model_.biases.empty())
    plan->biases = std::make_shared<VariablePlan>(model_, plan->columns, VariablePlan::Extent::biased);
  plan->choose_separations(model_.precision, neighbor_distance);
  auto integrator = std::make_shared<const IntegratorPlan>(model_, *plan, neighbor_distance, total_mass);
  std::shared_ptr<AnalysisDevice> analysis = task_.analysis;
  if (!analysis && std::ranges::any_of(model_.external_forces,
                                       [](const auto& external) { return external->cutoff.has_value(); }))
    analysis = device_.make_analysis_device();
  Tails tails = find_tails(model_, *plan);
  return {.plan = std::move(plan),
          .integrator = std::move(integrator),
          .tails = std::move(tails),
          .dispatch = device_.dispatch(),
          .system = [&model = model_] { return model.system; },
          .analysis = analysis};
}

Geometry::Wanted Engine::wanted_for(const ForcePlan& plan, double neighbor_distance) const {
  const int ranks = model_.share.count();
  ListTuning tuning = device_.list_tuning(static_cast<double>(plan.particle_count), ranks);
  // Beside a mesh, longer lists add less to a step; and such systems mostly have light, fast atoms.
  if (plan.mesh_count > 0 && device_.gpu()) tuning.skin_factor = std::max(tuning.skin_factor, 1.4);
  for (double* factor : {&tuning.skin_factor, &tuning.sparse_skin_factor})
    *factor = model_.share.min(*factor);
  // A minimiser goes on until the forces are as small as rounding lets them be.
  const bool is_rough = model_.precision == Precision::mixed && !traits_of(model_.clock.method).is_minimizer;
  // Tiles slow a law that is called through the dispatch table.
  const bool is_inlined = device_.dispatch() == Dispatch::fused;
  return {.class_sizes = plan.classes->sizes,
          .cutoffs = plan.cutoffs,
          .skin = model_.skin,
          .moves_box = model_.moves_box(),
          .moves_tilts = moves_tilts(model_),
          .tuning = tuning,
          .ranks = ranks,
          .is_graded = plan.classes->are_graded_by_size,
          .suits_tiles = is_rough && is_inlined && plan.suits_tiles(),
          .neighbor_distance = neighbor_distance};
}

std::optional<std::string> Engine::fault_of_space(const Box& box, const Vector& room,
                                                  const ForcePlan& plan) const {
  if (auto fault = fault_of_geometry(box, room, plan.longest_cutoff(), model_.precision)) return fault;
  const double margin = model_.moves_box() ? Geometry::most_shrinking : 1;
  if (model_.share.are_several() && plan.columns.layout.history_size > 0 &&
      plan.longest_cutoff() / margin > least_width(box) / 2)
    return "a force with a history needs all particles on one rank, in a box that is less than twice the "
           "cutoff wide";
  if (2 * plan.groups->longest_on_mesh > least_width(box) * margin)
    return fmt::format(
        "two members of a rigid body are {:.6g} apart, which is about half the box or more, so a long-range "
        "force cannot leave their pair out",
        plan.groups->longest_on_mesh);
  return fault_of_images(box, plan.longest_cutoff(), double(plan.particle_count));
}

/// A box keeps its edges unless they lean far and make it too narrow for the cutoff, or may lean without end.
std::optional<ReducedBox> Engine::reduction_for(const Box& box, const ForcePlan& plan) const {
  const bool is_too_narrow = plan.longest_cutoff() > least_width(box) / 2 && leans_far(box);
  if (!is_too_narrow && !moves_tilts(model_)) return {};
  return reduction_of(box, model_.box_ramps[0] || model_.box_ramps[1] || model_.box_ramps[2]);
}

void Engine::give_geometry(Task& task, const Box& box, const Vector& room, Geometry::Wanted wanted,
                           Partition saved) const {
  if (const auto fault = fault_of_space(box, room, *task.plan)) throw InputError(*fault);
  task.geometry = std::make_shared<const Geometry>(box, room, std::move(wanted));
  give_meshes(task, slab_thickness_);
  if (model_.share.are_several())
    task.domains = std::make_shared<Domains>(model_.share, *task.geometry, std::move(saved));
}

void Engine::follow(Task task) {
  driver_.follow(task);
  task_ = std::move(task);
}

void Engine::load(const ExactParticles& particles) {
  AnyParticles slice = pack(particles, model_, plan(), geometry(), contact_capacity_);
  backend_->particles().load(task_.domains ? task_.domains->distribute(std::move(slice)) : std::move(slice));
  build_lists(/*references_kept=*/true);
}

AnyParticles Engine::stored() {
  AnyParticles own = backend_->particles().copy_to_host();
  return task_.domains ? task_.domains->collect(std::move(own)) : std::move(own);
}

/// For an evaluation of the forces.
void Engine::get_ready() {
  refresh_lists();
  if (!knows_slab_) follow_slab();
  knows_slab_ = true;
  if (driver_.is_linked()) return;
  Stopwatch watch(profile_, &Profile::setup);
  watch.count = 0;
  driver_.link();
}

void Engine::refresh_lists() {
  if (!state().stretch.is_within(geometry().least_stretch, geometry().most_stretch)) follow_box();
  if (!driver_.lists_are_stale()) return;
  const Stopwatch watch(profile_, &Profile::lists);
  build_lists(/*references_kept=*/false);
  if (task_.domains && task_.domains->needs_balance()) {
    task_.domains->balance(backend_->particles().copy_to_host());
    build_lists(/*references_kept=*/false);
  }
}

void Engine::build_lists(bool references_kept) {
  driver_.build_lists(references_kept);
  knows_slab_ = false;
  if (profile_ == nullptr) return;
  // This waits for a GPU, so that the lists' time is not taken for the steps'.
  profile_->list_length = static_cast<double>(driver_.list_entries()) / geometry().particles_per_domain();
  profile_->skin = geometry().skin;
  profile_->ghosts = task_.domains ? task_.domains->ghosts_per_particle() : 0;
}

/// Takes the box as it is now for the one that lists are made in. Fractions of it stay as they are.
void Engine::follow_box() {
  Stopwatch watch(profile_, &Profile::lists);
  watch.count = 0;
  const auto fail = [&](std::string_view problem) {
    throw SimulationError(fmt::format("step {}: {}", model_.clock.step, problem));
  };
  // A piston that is in balance strains the box by far less than this in a step.
  if (traits_of(integrator().variant.method).has_barostat && !state().stretch.is_within(0.5, 2))
    fail(
        "the piston has changed a length of the box more than twofold at once. Do particles overlap, or is "
        "tau_p too small?");
  const std::optional<ReducedBox> reduction = reduction_for(box(), plan());
  const Box next = reduction ? reduction->box : box();
  if (const auto fault = fault_of_space(next, geometry().room, plan())) fail(*fault);
  // Ghosts, and the contacts of a small box, go by the edges.
  const bool takes_host = reduction && (task_.domains || geometry().has_images());
  ExactParticles particles = takes_host ? exact() : ExactParticles();
  Task task = task_;
  give_geometry(task, next, geometry().room, geometry().wanted,
                task_.domains && !reduction ? task_.domains->partition() : Partition());
  IntegratorState unstretched = state();
  unstretched.stretch = {};
  follow(std::move(task));
  backend_->particles().set_zoom(geometry().zoom);
  driver_.set_state(unstretched);
  has_new_box_ = true;
  if (!reduction) return;
  model_.lineage.first_basis = reduction->to_new.after(model_.lineage.first_basis);
  if (!takes_host) return backend_->particles().change_edges(reduction->to_new);
  particles.change_edges(reduction->to_new);
  load(particles);
}

void Engine::give_meshes(Task& task, double slab_thickness) const {
  task.meshes = std::make_shared<const Meshes>(plan_meshes(*task.plan, *task.geometry, slab_thickness));
  device_.require_memory(Footprint::of(*task.plan, *task.geometry, *task.meshes));
}

/// The thickness goes up and down a ladder, and follows from the reference positions alone. So restarts stay
/// exact.
void Engine::follow_slab() {
  const int axis = slab_axis(plan(), geometry().box);
  if (axis < 0) return;
  const AxisSpan own = backend_->particles().span(axis);
  const double span = (double(model_.share.max(own.high)) - model_.share.min(own.low) + 1) * 0x1p-32 *
                      widths(geometry().cell)[axis];
  double thickness = plan().longest_cutoff() / 2;
  while (thickness < span + 2 * geometry().skin) thickness *= 1.25;
  if (thickness == slab_thickness_) return;
  Task task = task_;
  give_meshes(task, thickness);
  follow(std::move(task));
  slab_thickness_ = thickness;
}

void Engine::throw_if_failed(std::uint32_t culprit, std::uint32_t unheld) {
  if (culprit == absent && unheld != absent)
    throw SimulationError(
        fmt::format("step {}: {}", model_.clock.step,
                    plan().groups->clusters.failure_at(unheld, model_.share.joined(model_.system->ids))));
  if (culprit != absent)
    throw SimulationError(diagnose(stored(), state(), culprit, model_, plan(), geometry()));
}

}  // namespace forcelink
