#include <forcelink/simulation.hpp>

#include <fmt/format.h>

#include "observe/measure.hpp"
#include "observe/named_totals.hpp"
#include "simulation/internals.hpp"
#include "simulation/observer_of.hpp"
#include "simulation/rank_driver.hpp"
#include "start/lattice.hpp"
#include "start/noise_stream.hpp"
#include "system/reduction.hpp"
#include "text/names.hpp"

namespace forcelink {

/// This rank's LocalSimulation. With several ranks, it has the others' do likewise.
class Simulation::Impl {
 public:
  Impl(const Origin& origin, System whole, const Options& options) {
    const int ranks = options.ranks != nullptr ? options.ranks->count() : 1;
    if (ranks == 1 || std::cmp_less(origin.particles, ranks)) {
      local_.emplace(origin, std::move(whole), options, Communicator());
      if (ranks > 1)
        local_->warn(fmt::format("there are fewer particles than ranks, so 1 domain is used, not {}", ranks));
      return;
    }
    driver_ = options.ranks->driver_.get();
    number_ = driver_->new_simulation();
    driver_->lead(number_, Commands::create, wire::encoded(origin),
                  [&] { local_.emplace(origin, std::move(whole), options, driver_->ranks()); });
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    if (driver_ != nullptr) driver_->destroy(number_);
  }

  [[nodiscard]] const LocalSimulation& local() const { return *local_; }

  /// For this rank alone.
  template <auto method> auto call_here(auto&&... arguments) {
    if (is_in_call_) throw InputError("an external force cannot use the simulation that is calling it");
    if (observer_ && !is_among<method, &LocalSimulation::observe, &LocalSimulation::energies,
                               &LocalSimulation::members, &LocalSimulation::view, &LocalSimulation::variables,
                               &LocalSimulation::named_values, &LocalSimulation::plan_observable,
                               &LocalSimulation::conserves_momentum, &LocalSimulation::wall_load>) {
      constexpr bool keeps_particles =
          is_among<method, &LocalSimulation::simulate, &LocalSimulation::take_samples,
                   &LocalSimulation::forces, &LocalSimulation::state_later, &LocalSimulation::snapshot,
                   &LocalSimulation::derivative, &LocalSimulation::pairs>;
      keeps_particles &&
              !(is_among<method, &LocalSimulation::simulate> && local_->model().driving.changes_particles())
          ? observer_->forget_step()
          : observer_->forget_all();
    }
    is_in_call_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> guard(&is_in_call_, [](bool* flag) { *flag = false; });
    return (*local_.*method)(std::forward<decltype(arguments)>(arguments)...);
  }

  template <auto method> auto call(const auto&... arguments) {
    const auto work = [&] { return call_here<method>(arguments...); };
    if (driver_ == nullptr) return work();
    if constexpr (std::is_void_v<decltype(work())>) {
      driver_->lead(number_, Commands::number_of<method>(), wire::encoded(arguments...), work);
    } else {
      decltype(work()) value;
      driver_->lead(number_, Commands::number_of<method>(), wire::encoded(arguments...),
                    [&] { value = work(); });
      return value;
    }
  }

  observing::Observer& observer() {
    if (observer_) return *observer_;
    Subject subject{
        [this] {
          // The engine may be about to reduce the tilts, and the box must be that of the positions.
          if (reduction_of(local_->situation().box, false)) call<&LocalSimulation::view>(Detail::positions);
          return local_->situation();
        },
        [this](Detail detail) { return call<&LocalSimulation::view>(detail); },
        [this](const std::string& name) { return call<&LocalSimulation::named_values>(name); },
        [this](const std::string& set) { return call<&LocalSimulation::members>(set); },
        [this] { return call<&LocalSimulation::variables>(); },
        [this](const std::string& name) {
          if (local_->model().system->attributes.contains(name))
            local_->warn(fmt::format(
                "in a measurement, {0} is not the attribute of that name, which is {0}_i or {0}_j", name));
        }};
    return observer_.emplace(std::move(subject), local_->make_analysis_device());
  }

 private:
  template <auto> struct Tag {};
  template <auto method, auto... others>
  static constexpr bool is_among = (std::is_same_v<Tag<method>, Tag<others>> || ...);

  std::optional<LocalSimulation> local_;
  std::optional<observing::Observer> observer_;
  RankDriver* driver_ = nullptr;
  std::uint32_t number_ = 0;
  bool is_in_call_ = false;
};

Simulation::Simulation(System system, const Options& options) {
  const Origin origin{system.positions.size(), options.precision};
  impl_ = std::make_unique<Impl>(origin, std::move(system), options);
}

Simulation::Simulation(const Lattice& lattice, Units units, const Options& options)
    : impl_(std::make_unique<Impl>(Origin{checked_site_count(lattice), options.precision, lattice, units},
                                   System{}, options)) {}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::load_plugins(const std::filesystem::path& folder) {
  impl_->call<&LocalSimulation::load_plugins>(folder);
}

void Simulation::add_set(const std::string& name, const Selection& selection) {
  impl_->call<&LocalSimulation::add_set>(name, selection);
}

std::vector<bool> Simulation::members(const std::string& set) {
  if (!impl_->local().is_changing_set(set)) return impl_->call<&LocalSimulation::members>(set);
  const std::vector<double> mask = impl_->observer().download(impl_->observer().mask(set));
  return {mask.begin(), mask.end()};
}

void Simulation::add_changing_set(const std::string& name, const std::string& condition) {
  impl_->observer().parsed("where", condition);
  impl_->call<&LocalSimulation::add_changing_set>(name);
  impl_->observer().define_set(name, condition);
}

void Simulation::add_variable(const std::string& name, const Variable& variable) {
  impl_->observer().require_new(name);
  impl_->call<&LocalSimulation::add_variable>(name, variable);
  impl_->observer().frame().add_variable(name);
}

std::size_t Simulation::add_bias(const std::string& energy, const Parameters& params) {
  return impl_->call<&LocalSimulation::add_bias>(energy, params);
}

void Simulation::remove_bias(std::size_t number) { impl_->call<&LocalSimulation::remove_bias>(number); }

Derivative Simulation::derivative(std::size_t interaction, const std::string& parameter) {
  return impl_->call<&LocalSimulation::derivative>(interaction, parameter);
}

Pairs Simulation::pairs(std::size_t interaction) { return impl_->call<&LocalSimulation::pairs>(interaction); }

void Simulation::add_interaction(const std::string& set1, const std::string& set2, const ForceChoice& force,
                                 const Cutoff& cutoff, const Parameters& params, const Ending& ending) {
  impl_->call<&LocalSimulation::add_interaction>(set1, set2, force, cutoff, params, ending);
}

void Simulation::add_one_way(const std::string& on, const std::string& from, const ForceChoice& force,
                             const Cutoff& cutoff, const Parameters& params, const Ending& ending) {
  impl_->call<&LocalSimulation::add_one_way>(on, from, force, cutoff, params, ending);
}

void Simulation::add_field(const std::string& set, const ForceChoice& force, const Parameters& params) {
  impl_->call<&LocalSimulation::add_field>(set, force, params);
}

void Simulation::add_bonded(Bonded groups, const std::string& type, const ForceChoice& force,
                            const Parameters& params) {
  impl_->call<&LocalSimulation::add_bonded>(groups, type, force, params);
}

void Simulation::add_on_ends(Bonded groups, const std::string& type, const ForceChoice& force,
                             const Parameters& params) {
  impl_->call<&LocalSimulation::add_on_ends>(groups, type, force, params);
}

void Simulation::add_wall(const std::string& set, const Wall& wall, const ForceChoice& force,
                          const Cutoff& cutoff, const Parameters& params, const Ending& ending) {
  impl_->call<&LocalSimulation::add_wall>(set, wall, force, cutoff, params, ending);
}

std::size_t Simulation::interaction_count() const { return impl_->local().model().interactions.size(); }

ForceInfo Simulation::force_of(std::size_t interaction) const {
  return impl_->local().interaction(interaction).force->info();
}

void Simulation::remove_interaction(std::size_t interaction) {
  impl_->call<&LocalSimulation::remove_interaction>(interaction);
}

void Simulation::set_force(std::size_t interaction, const ForceChoice& force, const Parameters& params) {
  impl_->call<&LocalSimulation::set_force>(interaction, force, params);
}

void Simulation::set_params(std::size_t interaction, const Parameters& params) {
  impl_->call<&LocalSimulation::set_params>(interaction, params);
}

std::size_t Simulation::add_external_force(ExternalForce force, Momentum momentum,
                                           std::optional<double> cutoff) {
  return impl_->call_here<&LocalSimulation::add_external_force>(std::move(force), momentum, cutoff);
}

void Simulation::remove_external_force(std::size_t number) {
  impl_->call_here<&LocalSimulation::remove_external_force>(number);
}

void Simulation::set_exclusions(const Exclusions& exclusions) {
  impl_->call<&LocalSimulation::set_exclusions>(exclusions);
}

void Simulation::set_bonded_weights(std::size_t interaction, const BondedWeights& weights) {
  impl_->call<&LocalSimulation::set_bonded_weights>(interaction, weights);
}

void Simulation::set_constraints(const std::vector<Constraint>& constraints) {
  impl_->call<&LocalSimulation::set_constraints>(constraints);
}

void Simulation::set_rigid(const std::vector<std::string>& sets) {
  impl_->call<&LocalSimulation::set_rigid>(sets);
}

void Simulation::set_integrator(const Integrator& integrator) {
  impl_->call<&LocalSimulation::set_integrator>(integrator);
}

void Simulation::set_frozen(const std::vector<std::string>& sets) {
  impl_->call<&LocalSimulation::set_frozen>(sets);
}

void Simulation::set_unthermostatted(const std::vector<std::string>& sets) {
  impl_->call<&LocalSimulation::set_unthermostatted>(sets);
}

void Simulation::ramp_box(const std::array<std::optional<Ramp>, 3>& lengths) {
  impl_->call<&LocalSimulation::ramp_box>(lengths);
}

void Simulation::set_driving(const Driving& driving) { impl_->call<&LocalSimulation::set_driving>(driving); }
void Simulation::set_wall_movement(std::size_t interaction, const Movement& movement) {
  impl_->call<&LocalSimulation::set_wall_movement>(interaction, movement);
}
WallLoad Simulation::wall_load(std::size_t interaction) {
  return impl_->call<&LocalSimulation::wall_load>(interaction);
}
std::map<std::string, double> Simulation::counters() const { return impl_->local().model().counters; }
void Simulation::set_seed(std::uint64_t seed) { impl_->call<&LocalSimulation::set_seed>(seed); }

void Simulation::set_noise_stream(std::uint64_t stream) {
  impl_->call<&LocalSimulation::set_noise_stream>(stream);
}

void Simulation::thermalize_spins(bool replace) { impl_->call<&LocalSimulation::thermalize_spins>(replace); }

void Simulation::set_skin(double skin) { impl_->call<&LocalSimulation::set_skin>(skin); }

void Simulation::simulate(std::uint64_t steps) {
  impl_->call<&LocalSimulation::simulate>(steps, std::vector<Cadence>());
}

void Simulation::simulate(std::uint64_t steps, const std::vector<Cadence>& cadences,
                          std::vector<Sample>& samples) {
  if (std::ranges::count(cadences, 0, &Cadence::every) > 0) throw ArgumentError("every", "must be 1 or more");
  const auto keep = [&] {
    std::ranges::copy(impl_->call_here<&LocalSimulation::take_samples>(), std::back_inserter(samples));
  };
  try {
    impl_->call<&LocalSimulation::simulate>(steps, cadences);
  } catch (...) {
    keep();
    throw;
  }
  keep();
}

std::vector<std::string> Simulation::add_quantity(const std::string& name, const Quantity& quantity,
                                                  const Parameters& params) {
  if (const auto* plugin = std::get_if<FromPlugin>(&quantity))
    return impl_->observer().define(name, quantity, {}, [impl = impl_.get(), plugin = *plugin, params] {
      return impl->call<&LocalSimulation::plan_observable>(plugin, params);
    });
  observing::Numbers numbers;
  for (const auto& [key, value] : params) {
    const auto* number = std::get_if<double>(&value.content);
    if (number == nullptr) throw ArgumentError("params", "a formula takes a number for " + quote(key));
    numbers[key] = *number;
  }
  return impl_->observer().define(name, quantity, numbers, nullptr);
}

std::vector<double> Simulation::per_particle(const std::string& formula) {
  return impl_->observer().download(impl_->observer().evaluate("formula", formula));
}

Measured Simulation::measure(const Observable& observable) {
  std::optional<Sample> now;
  return observing::measure(impl_->observer(), observable,
                            [&](const std::string& name) -> std::optional<double> {
                              const NamedTotal* const total = find_total(name);
                              if (total == nullptr) return {};
                              if (!now) now = {observe(), box()};
                              return total->read(*now);
                            });
}

bool Simulation::converged() const { return impl_->local().converged(); }

bool Simulation::conserves_momentum() { return impl_->call<&LocalSimulation::conserves_momentum>(); }

double Simulation::degrees_of_freedom() { return impl_->call<&LocalSimulation::degrees_of_freedom>(); }
std::string Simulation::device() const { return impl_->local().device(); }

Profile Simulation::profile() const { return impl_->local().profile(); }

Box Simulation::box() const { return impl_->local().box(); }

std::size_t Simulation::particle_count() const { return impl_->local().model().particle_count(); }

std::vector<std::string> Simulation::type_names() const { return impl_->local().model().system->type_names; }

std::uint64_t Simulation::step() const { return impl_->local().model().clock.step; }

double Simulation::time() const { return impl_->local().model().clock.now().time; }

Observables Simulation::observe() { return impl_->call<&LocalSimulation::observe>(); }

std::vector<double> Simulation::energies() { return impl_->call<&LocalSimulation::energies>(); }

std::vector<Vector> Simulation::forces() { return impl_->call<&LocalSimulation::forces>(); }

std::vector<Vector> Simulation::torques() { return impl_->call<&LocalSimulation::torques>(); }

System Simulation::state() {
  System system = state_later().get();
  return step() == 0 && noise_stream_of(*this) == 0 ? marked_as_generated(std::move(system))
                                                    : std::move(system);
}

std::future<System> Simulation::state_later() { return impl_->call<&LocalSimulation::state_later>(); }

DeviceState Simulation::state_on_device() { return impl_->call_here<&LocalSimulation::state_on_device>(); }

Snapshot Simulation::snapshot() { return impl_->call<&LocalSimulation::snapshot>(); }

void Simulation::restore(const Snapshot& snapshot) { impl_->call<&LocalSimulation::restore>(&snapshot); }

void Simulation::set_images(const std::vector<Image>& images) {
  impl_->call<&LocalSimulation::set_images>(&images);
}

void Simulation::set_positions(const std::vector<Vector>& positions) {
  impl_->call<&LocalSimulation::set_positions>(&positions);
}

void Simulation::set_velocities(const std::vector<Vector>& velocities) {
  impl_->call<&LocalSimulation::set_velocities>(&velocities);
}

void Simulation::set_attributes(const Attributes& attributes) {
  impl_->call<&LocalSimulation::set_attributes>(&attributes);
}

void Simulation::set_masses(const std::vector<double>& masses) {
  impl_->call<&LocalSimulation::set_masses>(&masses);
}

void Simulation::set_charges(const std::vector<double>& charges) {
  impl_->call<&LocalSimulation::set_charges>(&charges);
}

void Simulation::set_types(const std::vector<std::uint32_t>& types, const std::vector<std::string>& names) {
  impl_->call<&LocalSimulation::set_types>(&types, &names);
}

void Simulation::set_box(const Box& box, Scale positions) {
  impl_->call<&LocalSimulation::set_box>(box, positions);
}

std::vector<std::int64_t> Simulation::add_particles(const System& particles) {
  return impl_->call<&LocalSimulation::add_particles>(&particles);
}

void Simulation::remove_particles(const std::vector<std::int64_t>& ids) {
  impl_->call<&LocalSimulation::remove_particles>(&ids);
}

void Simulation::add_groups(Bonded kind, const GroupIds& groups, const std::string& type) {
  impl_->call<&LocalSimulation::add_groups>(kind, &groups, type);
}

void Simulation::remove_groups(Bonded kind, const GroupIds& groups) {
  impl_->call<&LocalSimulation::remove_groups>(kind, &groups);
}

CheckReport Simulation::check() { return impl_->call_here<&LocalSimulation::check>(); }

ExportedKernel Simulation::export_kernel(std::size_t interaction) {
  return impl_->call_here<&LocalSimulation::export_kernel>(interaction);
}

struct SimulationAccess {
  static Simulation::Impl& impl(Simulation& simulation) { return *simulation.impl_; }
  static const LocalSimulation& local(const Simulation& simulation) { return simulation.impl_->local(); }
};

observing::Observer& observer_of(Simulation& simulation) {
  return SimulationAccess::impl(simulation).observer();
}

std::size_t bias_count_of(const Simulation& simulation) {
  return SimulationAccess::local(simulation).model().biases.size();
}

std::uint64_t noise_stream_of(const Simulation& simulation) {
  return SimulationAccess::local(simulation).model().noise_stream;
}

Revision revision_of(const Simulation& simulation) { return SimulationAccess::local(simulation).revision(); }

bool has_external_forces(const Simulation& simulation) {
  return !SimulationAccess::local(simulation).model().external_forces.empty();
}

bool has_constraints_or_bodies(const Simulation& simulation) {
  return SimulationAccess::local(simulation).model().is_held();
}

void declare_types(Simulation& simulation, const Driving& driving) {
  SimulationAccess::impl(simulation).call<&LocalSimulation::declare_types>(driving);
}

bool shares_origin(const Simulation& simulation, const Snapshot& snapshot) {
  return SimulationAccess::local(simulation).shares_origin(snapshot);
}

void restore_contacts(Simulation& simulation, const Snapshot& snapshot) {
  SimulationAccess::impl(simulation).call<&LocalSimulation::restore_contacts>(&snapshot);
}

std::optional<std::size_t> changed_force(const Simulation& simulation, const Snapshot& snapshot) {
  return SimulationAccess::local(simulation).changed_force(snapshot);
}

}  // namespace forcelink
