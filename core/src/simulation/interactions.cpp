#include "simulation/interactions.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/arguments.hpp"
#include "model/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

void check_range(double cutoff, const Ending& ending, Precision precision) {
  check_positive("cutoff", cutoff);
  // A pair can be far closer than the cutoff, and its distance is squared.
  if (!fits(cutoff * cutoff, precision) || !fits(1e-6 * cutoff * cutoff, precision))
    throw ArgumentError("cutoff", fmt::format("{} {}", cutoff, beyond_precision));
  if (const auto* taper = std::get_if<Switch>(&ending);
      taper != nullptr && !(taper->start >= 0 && taper->start < cutoff))
    throw ArgumentError(
        "switch", fmt::format("it must start between 0 and the cutoff, {}, not at {}", cutoff, taper->start));
}

Triple<double> finite_point(const char* name, const Vector& point) {
  if (!std::isfinite(norm(as_triple(point))))
    throw ArgumentError("wall", fmt::format("its {} is not finite", name));
  return as_triple(point);
}

Triple<double> direction_of(const char* name, const Vector& vector) {
  const double length = norm(finite_point(name, vector));
  if (length == 0) throw ArgumentError("wall", fmt::format("its {} has no direction", name));
  return as_triple(vector) * (1 / length);
}

Surface round_surface(const Triple<double>& point, const Triple<double>& axis, double radius, Side side) {
  check_positive("radius", radius);
  return {point, axis, radius, side == Side::outside ? 1.0 : -1.0};
}

Surface surface_of(const Plane& plane) {
  return {finite_point("point", plane.point), direction_of("normal", plane.normal), 0, 0};
}
Surface surface_of(const Sphere& sphere) {
  return round_surface(finite_point("center", sphere.center), {}, sphere.radius, sphere.side);
}
Surface surface_of(const Cylinder& cylinder) {
  return round_surface(finite_point("point", cylinder.point), direction_of("axis", cylinder.axis),
                       cylinder.radius, cylinder.side);
}

void check_kind(const Force& force, Scope scope) {
  const forcelink_kind kind = force.kind();
  if (scope == Scope::field ? kind == FORCELINK_KIND_FIELD
                            : kind == formula_kind(scope) || (scope == Scope::bond && force.is_pair()))
    return;
  const char* use =
      kind == FORCELINK_KIND_PAIR
          ? R"(a pair force: it needs "between" and "cutoff", or "bonds", or a "wall")"
      : kind == FORCELINK_KIND_FIELD ? R"(a field: it acts "on" one set, and has no "between" or "cutoff")"
      : kind == FORCELINK_KIND_BOND  ? R"(a bond force: it needs "bonds")"
      : kind == FORCELINK_KIND_ANGLE ? R"(an angle force: it needs "angles")"
                                     : R"(a dihedral force: it needs "dihedrals" or "impropers")";
  throw ArgumentError("force", force.title() + " is " + use);
}

/// All but a field multiply two of them.
void check_charges(const System& system, Scope scope, Precision precision) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const double q = system.charges[i];
    if (!fits(scope == Scope::field ? q : q * q, precision))
      throw ArgumentError("force",
                          fmt::format("the charge {} of particle {} {}", q, system.ids[i], beyond_precision));
  }
}

std::set<std::uint32_t> types_in(const ParticleSet& set, const System& system) {
  std::set<std::uint32_t> types;
  for (std::size_t i = 0; i < set.members.size(); ++i) {
    if (set.members[i]) types.insert(system.types[i]);
  }
  return types;
}

void check_per_type(const std::string& name, const PerType& parameter, const System& system) {
  for (const auto& [type, ramp] : parameter.values) {
    if (std::ranges::count(system.type_names, type) == 0)
      throw ArgumentError("per_type", fmt::format("there is no type {}; the types are {}", quote(type),
                                                  join_names(system.type_names)));
    check_ramp("per_type", ramp);
    if (parameter.mean == Mean::geometric && std::min(ramp.from, ramp.to) < 0)
      throw ArgumentError(
          "per_type", fmt::format("{} is negative for the type {}, so it has no geometric mean", quote(name),
                                  quote(type)));
  }
}

/// One for each pair of types that meet, if any parameter is mixed.
std::vector<Interaction::Part> parts_of(const Interaction& interaction, const System& system, Sets& sets) {
  std::map<std::string, const PerType*> mixed;
  for (const auto& [name, value] : interaction.params) {
    if (const auto* per_type = std::get_if<PerType>(&value.content)) mixed[name] = per_type;
    if (const auto* ramp = std::get_if<Ramp>(&value.content)) check_ramp("params", *ramp);
  }
  if (mixed.empty()) return {{}};
  if (interaction.scope != Scope::pair)
    throw ArgumentError("per_type", "only a force between two sets can mix parameters");
  for (const auto& [name, parameter] : mixed) check_per_type(name, *parameter, system);

  const auto set_of = [&](std::uint32_t type) {
    const std::string& type_name = system.type_names[type];
    for (const auto& [name, parameter] : mixed) {
      if (!parameter->values.contains(type_name))
        throw ArgumentError("per_type",
                            fmt::format("the type {} has no value for {}", quote(type_name), quote(name)));
    }
    return sets.find(type_name, system, "per_type");
  };
  std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
  const std::set<std::uint32_t> second_types = types_in(*interaction.second, system);
  for (const std::uint32_t a : types_in(*interaction.first, system)) {
    for (const std::uint32_t b : second_types) pairs.insert(std::minmax(a, b));
  }
  std::vector<Interaction::Part> parts;
  parts.reserve(pairs.size());
  for (const auto& [a, b] : pairs) parts.push_back({set_of(a), set_of(b)});
  return parts;
}

}  // namespace

Interaction between_sets(const SetPointer& first, const SetPointer& second, double cutoff,
                         const Ending& ending, const Box& box, Precision precision) {
  if (cutoff > least_width(box) / 2 && std::isfinite(cutoff)) {
    throw ArgumentError("cutoff", fmt::format("{} is more than half the box's least width, {:.12g}, so a "
                                              "particle would meet two images of another",
                                              cutoff, least_width(box)));
  }
  check_range(cutoff, ending, precision);
  return {.target = "between " + quote(first->name) + " and " + quote(second->name),
          .first = first,
          .second = second,
          .cutoff = cutoff,
          .ending = ending};
}

Interaction on_set(const SetPointer& set) {
  return {.scope = Scope::field, .target = "on " + quote(set->name), .first = set, .second = set};
}

Interaction at_wall(const SetPointer& set, const Wall& wall, double cutoff, const Ending& ending,
                    const Box& box, Precision precision) {
  check_range(cutoff, ending, precision);
  const Surface surface = std::visit([](const auto& shape) { return surface_of(shape); }, wall);
  const Triple<double>& axis = surface.axis;
  const bool is_upright = std::holds_alternative<Sphere>(wall)  ? surface.point.z == 0
                          : std::holds_alternative<Plane>(wall) ? axis.z == 0
                                                                : axis.x == 0 && axis.y == 0;
  if (box.dimensions == 2 && !is_upright)
    throw ArgumentError("wall", "in two dimensions, it must meet the plane z = 0 at right angles");
  return {.scope = Scope::wall,
          .target = "between a wall and " + quote(set->name),
          .first = set,
          .second = set,
          .surface = surface,
          .cutoff = cutoff,
          .ending = ending};
}

Interaction on_groups(Bonded groups, const std::string& type, const System& system) {
  const auto of = [&](const auto& list, const std::string& key, Scope scope, std::size_t first_type) {
    const std::vector<std::string>& names = list.type_names;
    if (names.empty()) throw ArgumentError(key, "the system has no " + key);
    const std::size_t found = std::ranges::find(names, type) - names.begin();
    if (type != "all" && found == names.size())
      throw ArgumentError(key, fmt::format("there is no type {} of {}; the types are {}", quote(type), key,
                                           join_names(names)));
    std::vector<std::size_t> types(type == "all" ? names.size() : 1);
    std::iota(types.begin(), types.end(), first_type + (type == "all" ? 0 : found));
    return Interaction{
        .scope = scope, .target = fmt::format("on the {} {}", key, quote(type)), .group_types = types};
  };
  if (groups == Bonded::bonds) return of(system.bonds, "bonds", Scope::bond, 0);
  if (groups == Bonded::angles) return of(system.angles, "angles", Scope::angle, 0);
  if (groups == Bonded::dihedrals) return of(system.dihedrals, "dihedrals", Scope::dihedral, 0);
  return of(system.impropers, "impropers", Scope::dihedral, system.dihedrals.type_names.size());
}

forcelink_kind formula_kind(Scope scope) {
  if (scope == Scope::bond) return FORCELINK_KIND_BOND;
  if (scope == Scope::angle) return FORCELINK_KIND_ANGLE;
  return scope == Scope::dihedral ? FORCELINK_KIND_DIHEDRAL : FORCELINK_KIND_PAIR;
}

void complete(Interaction& interaction, const Model& model, Sets& sets) {
  check_kind(*interaction.force, interaction.scope);
  interaction.parts = parts_of(interaction, *model.system, sets);
  const Clock& clock = model.clock;
  interaction = interaction.prepared(model.precision, clock.dt, clock.step);
  // What a force refuses of a ramp, it is likely to refuse at an end, or at once for not being a whole
  // number.
  std::set<std::uint64_t> trials;
  for (const Ramp& ramp : interaction.ramps())
    trials.insert({ramp.first_step, ramp.first_step + 1, ramp.last_step});
  for (const std::uint64_t step : trials)
    static_cast<void>(interaction.prepared(model.precision, clock.dt, step));
  if ((interaction.force->needs() & need_charge) != 0)
    check_charges(*model.system, interaction.scope, model.precision);
}

std::vector<std::string> remarks_on(const Interaction& interaction, const Model& model) {
  const Force& force = *interaction.force;
  std::vector<std::string> remarks;
  if (!force.info().has_energy) remarks.emplace_back("gives only a force, and adds nothing to the energy");
  if (force.uses_float() && model.precision == Precision::full)
    remarks.emplace_back(
        "is written with float and stays in single precision; forcelink::real would follow the run's");
  if ((force.needs() & need_charge) != 0 &&
      std::ranges::all_of(model.system->charges, [](double q) { return q == 0; }))
    remarks.emplace_back("reads charges, and all of them are 0");
  if (force.formula() != nullptr && !force.formula()->is_symmetric() && interaction.scope != Scope::wall)
    remarks.emplace_back("may change when qi and qj are swapped, and would then not conserve momentum");
  for (std::string& remark : remarks) remark.insert(0, force.title() + " ");
  return remarks;
}

}  // namespace forcelink
