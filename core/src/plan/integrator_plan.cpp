#include "plan/integrator_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// The piston's friction, times tau_p. A liquid's box rings at about 7 / tau_p and a gas's at 2 / tau_p, so
/// this damps either within a few periods.
constexpr double piston_friction = 4;

std::size_t axis_of(char name) { return static_cast<std::size_t>(name - 'x'); }

PressureByAxes pressures_of(const Npt& npt, const Box& box) {
  if (const auto* by_axes = std::get_if<PressureByAxes>(&npt.pressure)) return *by_axes;
  std::string axes;
  for (const char name : {'x', 'y', 'z'}) {
    if (box.periodic[axis_of(name)]) axes += name;
  }
  return axes.empty() ? PressureByAxes{} : PressureByAxes{{axes, std::get<Ramp>(npt.pressure)}};
}

void check_piston(const Npt& npt, const Box& box) {
  check_positive("tau_p", npt.tau_p);
  std::string seen;
  for (const auto& [axes, pressure] : pressures_of(npt, box)) {
    check_ramp("pressure", pressure);
    if (axes.empty() || axes.find_first_not_of(box.dimensions == 2 ? "xy" : "xyz") != std::string::npos)
      throw ArgumentError(
          "pressure",
          fmt::format(R"({} is not a group of the box's axes, such as "x" or "xy")", quote(axes)));
    for (const char name : axes) {
      if (seen.find(name) != std::string::npos)
        throw ArgumentError("pressure", fmt::format("{} is given twice", name));
      if (!box.periodic[axis_of(name)])
        throw ArgumentError("pressure", fmt::format("the box is open along {}", name));
      seen += name;
    }
  }
  if (seen.empty()) throw ArgumentError("pressure", "there is no periodic axis for it to act on");
}

void set_friction(StepParameters& parameters, const auto& settings, const auto& for_damping) {
  constexpr double of_a_sphere = 0.3;  // by Stokes' laws, for a solid one
  parameters.moving = for_damping(settings.damping);
  parameters.rotation = for_damping(settings.rotational_damping.value_or(of_a_sphere * settings.damping));
}

/// Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363 (2000). It uses the step's noise from index 1 on.
double chi_squared(double freedoms, std::uint64_t key, std::uint64_t step) {
  if (freedoms < 2) return freedoms < 1 ? 0 : std::pow(normal_noise<double>(key, step, 1).x, 2);
  const double d = freedoms / 2 - 1.0 / 3;
  for (std::uint32_t attempt = 1;; ++attempt) {
    const auto [x, y, z] = normal_noise<double>(key, step, attempt);
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    const double log_of_uniform = -(y * y + z * z) / 2;
    if (v > 0 && log_of_uniform < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
  }
}

}  // namespace

void check_integrator(const Integrator& integrator, const Box& box, Precision precision) {
  const auto check = [&](const auto& settings) {
    check_positive("dt", settings.dt);
    if (!fits(settings.dt / 2, precision))
      throw ArgumentError("dt", fmt::format("{} {}", settings.dt, beyond_precision));
    if constexpr (requires { settings.temperature; }) {
      check_ramp("temperature", settings.temperature);
      if (const double least = std::min(settings.temperature.from, settings.temperature.to); least < 0)
        throw ArgumentError("temperature", fmt::format("{} is negative", least));
    }
    if constexpr (requires { settings.damping; }) check_positive("damping", settings.damping);
    if constexpr (requires { settings.rotational_damping; })
      check_positive("rotational_damping", settings.rotational_damping.value_or(1));
    if constexpr (requires { settings.tau; }) check_positive("tau", settings.tau);
  };
  std::visit(check, integrator);
  if (const auto* npt = std::get_if<Npt>(&integrator)) check_piston(*npt, box);
  if (const auto* fire = std::get_if<Fire>(&integrator)) {
    check_positive("force_tolerance", fire->force_tolerance);
    if (fire->max_move) check_positive("max_move", *fire->max_move);
  }
}

void check_box_ramps(const std::array<std::optional<Ramp>, 3>& lengths, const Box& box, Precision precision) {
  Vector first{1, 1, 1}, last{1, 1, 1};  // stretches
  for (int k = 0; k < 3; ++k) {
    const std::optional<Ramp>& ramp = lengths[k];
    if (!ramp) continue;
    check_ramp("box", *ramp);
    if (k == box.dimensions) throw ArgumentError("box", "in two dimensions it has no length along z");
    if (!(box.edges[k][k] > 0))
      throw ArgumentError(
          "box", fmt::format("edge {} does not point along +{}, so it has no length there to ramp", k + 1,
                             "xyz"[k]));
    check_positive("box", std::min(ramp->from, ramp->to));
    first[k] = ramp->from / box.edges[k][k];
    last[k] = ramp->to / box.edges[k][k];
  }
  for (const Vector& stretch : {first, last}) {
    if (const auto fault = fault_of_box(stretched(box, as_triple(stretch)), precision))
      throw ArgumentError("box", *fault);
  }
}

Method method_of(const Integrator& integrator) {
  if (std::holds_alternative<Langevin>(integrator)) return Method::langevin;
  if (std::holds_alternative<Brownian>(integrator)) return Method::brownian;
  return std::holds_alternative<Fire>(integrator) ? Method::fire : Method::verlet;
}

IntegratorPlan::IntegratorPlan(const Model& model, const ForcePlan& plan, double neighbor_distance)
    : model_(model),
      units_(factors_of(model.system->units)),
      longest_cutoff_(std::ranges::max(plan.cutoffs)),
      particle_key_(stream_key(model.noise_seed(), Purpose::particle_noise)),
      thermostat_key_(stream_key(model.noise_seed(), Purpose::bath_noise, 0)),
      piston_key_(stream_key(model.noise_seed(), Purpose::bath_noise, 1)),
      spin_key_(stream_key(model.noise_seed(), Purpose::bath_noise, 2)) {
  const Box& box = model.system->box;
  const auto* npt = std::get_if<Npt>(&model.integrator);
  if (npt != nullptr) pressures_ = pressures_of(*npt, box);
  for (const auto& [axes, pressure] : pressures_) {
    for (const char name : axes) {
      if (model.box_ramps[axis_of(name)])
        throw InputError(fmt::format("the box cannot follow both a ramp and a pressure along {}", name));
    }
  }

  std::array<double, 3> counts{};
  for (std::size_t c = 0; c < plan.class_count; ++c)
    counts.at(std::size_t(plan.roles[c])) += static_cast<double>(plan.class_sizes[c]);
  const auto [thermostatted, unthermostatted, frozen] = counts;
  variant = {
      .method = method_of(model.integrator),
      .rescales = npt != nullptr || std::holds_alternative<Nvt>(model.integrator),
      .has_piston = npt != nullptr,
      .moves_box = npt != nullptr || std::ranges::any_of(model.box_ramps, &std::optional<Ramp>::has_value),
      .has_roles = unthermostatted + frozen > 0,
      .flat = box.dimensions == 2,
      .columns = plan.columns.layout};

  const bool is_stochastic = variant.method == Method::langevin || variant.method == Method::brownian;
  conserves_momentum = plan.conserves_momentum() && frozen == 0 && !is_stochastic &&
                       !(variant.rescales && unthermostatted > 0);
  variant.follows_drift = variant.rescales && conserves_momentum;
  total_mass = model.share.sum(std::reduce(model.system->masses.begin(), model.system->masses.end()));
  // A piston of mass M a^2, for a distance a between neighbours, rings about as fast as the particles
  // vibrate. With less than a sixteenth of that, as kT tau_p^2 gives when cold, it could be too fast for the
  // time step.
  const bool is_stiff = std::ranges::any_of(
      plan.terms, [](const Term& term) { return term.scope == Scope::pair || term.scope == Scope::bond; });
  const double arm = longest_cutoff_ > 0 ? std::min(neighbor_distance, longest_cutoff_) : neighbor_distance;
  least_piston_mass_ = total_mass * units_.inertia * arm * arm * (is_stiff ? 1.0 / 16 : 1e-12);
  const double fixed = conserves_momentum ? 1 : 0;
  freedoms = box.dimensions * (thermostatted + unthermostatted - fixed);
  thermal_freedoms_ = box.dimensions * (thermostatted - fixed);
  for (std::size_t axis = variant.flat ? 2 : 0; variant.columns.rotates() && axis < 3; ++axis) {
    const std::vector<double> moments = values_of(*model.system, inertia_names.at(axis));
    std::vector<double> rotation(counts.size());  // by role
    for (std::size_t i = 0; i < moments.size(); ++i)
      rotation[std::size_t(plan.roles[plan.classes[i]])] += moments[i] > 0 ? 1 : 0;
    rotation = model.share.sum(rotation);
    freedoms += rotation[std::size_t(Role::thermostatted)] + rotation[std::size_t(Role::unthermostatted)];
    spin_freedoms_ += rotation[std::size_t(Role::thermostatted)];
  }

  for (const Term& term : plan.terms) {
    if (variant.method == Method::brownian && term.reads_motion())
      throw InputError(term.force->title() + " reads velocities, and Brownian particles have none");
  }
}

StepParameters IntegratorPlan::parameters(std::uint64_t step, const Geometry& geometry) const {
  StepParameters parameters{.inertia = units_.inertia,
                            .inverse_inertia = 1 / units_.inertia,
                            .noise_key = particle_key_,
                            .total_mass = total_mass,
                            .piston = {.volume = geometry.box.volume()},
                            .least_stretch = geometry.least_stretch,
                            .most_stretch = geometry.most_stretch,
                            .least_width = 2 * longest_cutoff_};
  if (variant.moves_box) {
    const auto [x, y, z] = geometry.box.periodic;
    parameters.face_normals = inverse_edges(geometry.box).with_rows_times(Triple<bool>{x, y, z}.as<double>());
  }
  const auto fill = [&]<class Settings>(const Settings& settings) {
    const double dt = settings.dt;
    if constexpr (requires { settings.temperature; })
      parameters.thermal_energy = units_.boltzmann * settings.temperature.at(step);
    if constexpr (requires { settings.tau; }) set_thermostat(parameters, settings.tau, step);
    if constexpr (std::is_same_v<Settings, Langevin>) {
      set_friction(parameters, settings, [&](double damping) {
        return StepParameters::Friction{-std::expm1(-dt / damping),
                                        std::sqrt(-std::expm1(-2 * dt / damping))};
      });
    } else if constexpr (std::is_same_v<Settings, Brownian>) {
      set_friction(parameters, settings, [&](double damping) {
        return StepParameters::Friction{0, std::sqrt(2 * damping * dt), damping};
      });
    } else if constexpr (std::is_same_v<Settings, Npt>) {
      set_piston(parameters, settings, step);
    } else if constexpr (std::is_same_v<Settings, Fire>) {
      parameters.force_tolerance = settings.force_tolerance;
      parameters.max_move =
          std::min(settings.max_move.value_or(0.05 * std::min(geometry.spacing, geometry.longest_move)),
                   0.9 * geometry.longest_move);
    }
  };
  std::visit(fill, model_.integrator);

  Vector stretch{};
  for (std::size_t k = 0; k < 3; ++k) {
    if (const std::optional<Ramp>& ramp = model_.box_ramps[k])
      stretch[k] = ramp->at(step + 1) / geometry.box.edges[k][k];
  }
  parameters.next_stretch = as_triple(stretch);
  return parameters;
}

void IntegratorPlan::set_thermostat(StepParameters& parameters, double tau, std::uint64_t step) const {
  const auto for_freedoms = [&](double count, std::uint64_t key) {
    return StepParameters::Thermostat{std::exp(-model_.clock.dt / tau), normal_noise<double>(key, step, 0).x,
                                      chi_squared(count - 1, key, step)};
  };
  parameters.thermostat = for_freedoms(thermal_freedoms_, thermostat_key_);
  // Spins have a thermostat of their own, since no torque need share energy with them.
  if (spin_freedoms_ > 0) parameters.spin_thermostat = for_freedoms(spin_freedoms_, spin_key_);
}

void IntegratorPlan::set_piston(StepParameters& parameters, const Npt& npt, std::uint64_t step) const {
  StepParameters::Piston& piston = parameters.piston;
  const double friction = piston_friction * npt.dt / npt.tau_p;
  // For each axis, as in Martyna, Tobias and Klein, J. Chem. Phys. 101, 4177 (1994).
  const double weight = freedoms / model_.system->box.dimensions + 1;
  piston.mass = std::max(weight * parameters.thermal_energy * npt.tau_p * npt.tau_p, least_piston_mass_);
  // Far from balance, a free piston would gather more energy than the particles can take. The limit is over
  // eight standard deviations of the thermal rate, so equilibrium never meets it.
  piston.most_rate = (1 + 8 / std::sqrt(weight)) / npt.tau_p;
  piston.memory = std::exp(-friction);
  const Vector normal = as_vector(normal_noise<double>(piston_key_, step, 0));
  std::array<Vector, 3> mean{};
  Vector pressure{};
  Vector noise{};
  for (const auto& [axes, ramp] : pressures_) {
    const auto size = static_cast<double>(axes.size());
    for (const char name : axes) {
      pressure[axis_of(name)] = ramp.at(step) / units_.pressure;
      noise[axis_of(name)] =
          normal[axis_of(axes[0])] *
          std::sqrt(-std::expm1(-2 * friction) * parameters.thermal_energy / (size * piston.mass));
      for (const char other : axes) mean.at(axis_of(name))[axis_of(other)] = 1 / size;
    }
  }
  piston.mean = edges({.edges = mean});
  piston.pressure = as_triple(pressure);
  piston.noise = as_triple(noise);
}

}  // namespace forcelink
