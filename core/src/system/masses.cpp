#include "system/masses.hpp"

#include <vector>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/elements.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

double mass_of_type(const System& system, std::size_t type, const MassesByType& given) {
  const bool is_named = type < system.type_names.size();
  const std::string name = is_named ? system.type_names[type] : "A";
  for (const std::string& key : {name, std::string("all")}) {
    if (const auto mass = given.find(key); mass != given.end()) return mass->second;
  }
  if (system.units == Units::lj) return 1;
  if (const auto weight = atomic_weight(is_named ? element_or_name(system, type) : name, system.units))
    return *weight;
  throw InputError(fmt::format(
      R"(the mass of type {0} is not known: in {1} units, only an element such as "Cu" has a default. )"
      R"(Give the masses; in a config's "system", as "types": [{{"name": {0}, "mass": ...}}])",
      quote(name), units_name(system.units)));
}

}  // namespace

void fill_masses(System& system, const MassesByType& given) {
  if (!system.masses.empty()) return;
  std::map<std::uint32_t, double> by_type;  // a type that no particle has needs no mass
  std::vector<double> masses(system.positions.size());
  for (std::size_t i = 0; i < masses.size(); ++i) {
    const std::uint32_t type = i < system.types.size() ? system.types[i] : 0;
    const auto [known, is_new] = by_type.try_emplace(type);
    if (is_new) known->second = mass_of_type(system, type, given);
    masses[i] = known->second;
  }
  system.masses = std::move(masses);
}

}  // namespace forcelink
