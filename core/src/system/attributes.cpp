#include "system/attributes.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/coordinates.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

bool is_among(const auto& names, std::string_view name) { return std::ranges::count(names, name) > 0; }

/// Returns whether it has them.
bool has_all_or_none(const Attributes& attributes, const auto& names) {
  const auto has = [&](const char* name) { return attributes.contains(name); };
  const auto missing = std::ranges::find_if_not(names, has);
  if (missing == names.end()) return true;
  if (const auto given = std::ranges::find_if(names, has); given != names.end())
    throw InputError(fmt::format("there is an attribute {}, but no {}", quote(*given), quote(*missing)));
  return false;
}

void require_of_each(const System& system, const std::string& name, const char* problem,
                     const auto& is_good) {
  const auto found = system.attributes.find(name);
  if (found == system.attributes.end()) return;
  const std::vector<double>& values = found->second;
  if (const auto bad = std::ranges::find_if_not(values, is_good); bad != values.end())
    throw InputError(
        fmt::format("particle {}: its {} is {}, {}", system.ids[bad - values.begin()], name, *bad, problem));
}

void normalise_orientations(System& system) {
  std::array<double*, 4> parts{};
  for (std::size_t k = 0; k < 4; ++k) parts[k] = system.attributes.at(orientation_names[k]).data();
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const double length =
        std::hypot(std::hypot(parts[0][i], parts[1][i]), std::hypot(parts[2][i], parts[3][i]));
    if (length == 0)
      throw InputError(fmt::format("particle {}: its orientation is all zeros", system.ids[i]));
    if (std::abs(length - 1) < 1e-15) continue;  // so that doing this twice changes no bit
    for (double* part : parts) part[i] /= length;
  }
}

}  // namespace

bool is_built_in(std::string_view name) {
  return is_among(std::array{"mass", "charge", "type", "id", "molecule"}, name) ||
         is_among(velocity_names, name);
}

const char* problem_with_attribute_name(std::string_view name) {
  if (!is_identifier(name))
    return "a name holds only ASCII letters, digits and underscores, and starts with no digit";
  return is_built_in(name) ? "particles have that already" : nullptr;
}

void complete_attributes(System& system) {
  Attributes& attributes = system.attributes;
  const std::size_t count = system.ids.size();
  if (attributes.size() > max_attributes)
    throw InputError(
        fmt::format("{} attributes are too many: the limit is {}", attributes.size(), max_attributes));
  for (const auto& [name, values] : attributes) {
    if (const char* problem = problem_with_attribute_name(name))
      throw InputError(fmt::format("an attribute cannot be called {}: {}", quote(name), problem));
    if (values.size() != count)
      throw InputError(
          fmt::format("there are {} values of {} for {} particles", values.size(), quote(name), count));
    require_of_each(system, name, "which is not finite", [](double x) { return std::isfinite(x); });
  }
  for (const char* name : {diameter_name, inertia_names[0], inertia_names[1], inertia_names[2]})
    require_of_each(system, name, "which is negative", [](double x) { return x >= 0; });
  has_all_or_none(attributes, inertia_names);
  if (has_all_or_none(attributes, orientation_names)) normalise_orientations(system);
  if (std::ranges::any_of(spin_names, [&](const char* name) { return attributes.contains(name); })) {
    for (const char* name : spin_names) attributes.try_emplace(name, count);
  }
  if (system.box.dimensions == 3) return;
  for (const char* name : {orientation_names[1], orientation_names[2], spin_names[0], spin_names[1]})
    require_of_each(system, name, "but in two dimensions it turns only about z",
                    [](double x) { return x == 0; });
}

std::string missing_attribute(const System& system, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [known, values] : system.attributes) names.push_back(known);
  return fmt::format("the attribute {}, which the particles do not have; they have {}", quote(name),
                     names.empty() ? "none" : join_names(names));
}

std::vector<double> values_of(const System& system, const std::string& name) {
  if (const auto found = system.attributes.find(name); found != system.attributes.end()) return found->second;
  if (name == "mass") return system.masses;
  if (name == "charge") return system.charges;
  if (name == "type") return {system.types.begin(), system.types.end()};
  if (name == "id") return {system.ids.begin(), system.ids.end()};
  if (name == "molecule") return {system.molecules.begin(), system.molecules.end()};
  std::vector<double> values;
  if (is_among(orientation_names, name) || is_among(spin_names, name))
    values.assign(system.ids.size(), name == orientation_names[0] ? 1 : 0);
  if (name == inverse_mass_name) {
    for (const double mass : system.masses) values.push_back(has_mass(mass) ? 1 / mass : 0);
  }
  if (is_among(inertia_names, name)) {
    values = values_of(system, diameter_name);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= values[i] * system.masses[i] / 10;
  }
  return values;
}

}  // namespace forcelink
