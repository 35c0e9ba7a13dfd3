#include "simulation/thermal_motion.hpp"

#include <algorithm>
#include <cmath>

#include "physics/philox.hpp"
#include "physics/rotor.hpp"
#include "plan/column_plan.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// The particles that a draw is for.
using Chosen = std::vector<bool>;

Chosen all_but(const std::vector<SetPointer>& sets, std::size_t count) {
  Chosen chosen(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = !is_in_any(sets, i);
  return chosen;
}

struct Translation {
  double count = 0, mass = 0, twice_kinetic = 0;
  Triple<double> momentum{};

  Translation& operator+=(const Translation& other) {
    return *this = {count + other.count, mass + other.mass, twice_kinetic + other.twice_kinetic,
                    momentum + other.momentum};
  }

  /// The mean of m v^2 along one axis, about the centre of mass.
  [[nodiscard]] double heat(int dimensions) const {
    if (count < 2) return 0;
    return std::max(twice_kinetic - dot(momentum, momentum) / mass, 0.0) / (dimensions * (count - 1));
  }
};

Translation translation_of(const std::vector<Vector>& velocities, const Chosen& chosen, const Model& model) {
  Translation sums;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Triple<double> v = as_triple(velocities[i]);
    const double mass = model.system->masses[i];
    if (chosen[i] && has_mass(mass)) sums += {1, mass, mass * dot(v, v), v * mass};
  }
  return model.share.sum(sums);
}

Triple<double> normal_for(std::size_t i, std::uint32_t stream, const Model& model) {
  return normal_noise<double>(
      stream_key(model.noise_seed(), Purpose::thermal_motion, stream), model.clock.step,
      model.lineage.tag_of(model.share.first_ordinal() + static_cast<std::uint32_t>(i)));
}

/// `heat` is the mean of m v^2 along one axis. The total momentum stays as it is.
void add_velocities(System& slice, double heat, const Chosen& chosen, const Model& model) {
  std::vector<Vector> added(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    added[i] = as_vector(normal_for(i, 0, model) *
                         (has_mass(slice.masses[i]) ? std::sqrt(heat / slice.masses[i]) : 0));
    if (slice.box.dimensions == 2) added[i][2] = 0;
  }
  const Translation sums = translation_of(added, chosen, model);
  const Triple<double> drift = sums.momentum * (sums.count > 1 ? 1 / sums.mass : 0);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i])
      slice.velocities[i] = as_vector(as_triple(slice.velocities[i]) + as_triple(added[i]) - drift);
  }
}

/// `heat` is the mean of I w^2 about one axis, which the spins meet exactly.
void set_spins(System& slice, double heat, const Chosen& chosen, const Model& model) {
  const auto columns = [&](const auto& names) {
    std::vector<std::vector<double>> found;
    for (const char* name : names) found.push_back(values_of(slice, name));
    return found;
  };
  const auto moments = columns(inertia_names);
  const auto orientation = columns(orientation_names);
  if (moments[0].empty()) return;  // the engine refuses such particles
  std::vector<Vector> spins(chosen.size());
  double axes = 0;
  double squares = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Vector normal = as_vector(normal_for(i, 1, model));
    for (std::size_t k = slice.box.dimensions == 2 ? 2 : 0; chosen[i] && k < 3; ++k) {
      if (moments[k][i] == 0) continue;
      spins[i][k] = normal[k] / std::sqrt(moments[k][i]);
      axes += 1;
      squares += normal[k] * normal[k];
    }
  }
  axes = model.share.sum(axes);
  squares = model.share.sum(squares);
  const double scale = axes > 0 ? std::sqrt(heat * axes / squares) : 0;
  for (const char* name : spin_names) slice.attributes.try_emplace(name, chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Vector spin =
        as_vector(rotated(orientation[0][i], {orientation[1][i], orientation[2][i], orientation[3][i]},
                          as_triple(spins[i]) * scale));
    for (std::size_t k = 0; chosen[i] && k < 3; ++k) slice.attributes[spin_names.at(k)][i] = spin[k];
  }
}

bool has_spins(const System& slice, const Chosen& chosen, const Model& model) {
  bool found = false;
  for (const char* name : spin_names) {
    const std::vector<double> spins = values_of(slice, name);
    for (std::size_t i = 0; i < chosen.size(); ++i) found = found || (chosen[i] && spins[i] != 0);
  }
  return model.share.any(found);
}

/// The mean of m v^2 that one step of nvt or npt gives particles at rest; 0 for any other integrator.
double first_heat(const Model& model) {
  const auto of = [&](const auto& settings) {
    if constexpr (requires { settings.tau; }) {
      const UnitFactors units = factors_of(model.system->units);
      return -std::expm1(-settings.dt / settings.tau) * units.boltzmann *
             settings.temperature.at(model.clock.step + 1) / units.inertia;
    }
    return 0.0;
  };
  return std::visit(of, model.integrator);
}

}  // namespace

bool particles_rotate(const Model& model) {
  return std::ranges::any_of(model.interactions,
                             [](const Interaction& entry) { return needs_rotation(*entry.force); });
}

void draw_spins(System& slice, const Model& model) {
  const Chosen moving = all_but(model.frozen, slice.ids.size());
  set_spins(slice, translation_of(slice.velocities, moving, model).heat(slice.box.dimensions), moving, model);
}

bool rescales_velocities(const Model& model) { return first_heat(model) != 0; }

std::optional<System> stirred(System slice, const Model& model) {
  const double heat = first_heat(model);
  std::vector<SetPointer> left_out = model.frozen;
  left_out.insert(left_out.end(), model.unthermostatted.begin(), model.unthermostatted.end());
  const Chosen chosen = all_but(left_out, slice.ids.size());
  const Translation sums = translation_of(slice.velocities, chosen, model);
  // The second term allows for the rounding of a common drift.
  const bool are_at_rest =
      sums.count > 1 ? sums.heat(slice.box.dimensions) < 1e-6 * heat + 1e-12 * sums.twice_kinetic / sums.count
                     : sums.count == 1 && sums.twice_kinetic == 0 && !left_out.empty();
  const bool lack_spins = sums.count > 0 && particles_rotate(model) && !has_spins(slice, chosen, model);
  if (!are_at_rest && !lack_spins) return {};
  if (are_at_rest) add_velocities(slice, heat, chosen, model);
  if (lack_spins) set_spins(slice, heat, chosen, model);
  return slice;
}

}  // namespace forcelink
