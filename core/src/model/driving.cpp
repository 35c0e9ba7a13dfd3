#include "model/driving.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "formula/formula.hpp"
#include "integrators/common.hpp"
#include "model/new_interaction.hpp"
#include "model/walls.hpp"
#include "system/arguments.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Returns check(entry, number) for each, and has errors name the entry.
template <class Entry>
auto checked_entries(const char* key, const std::vector<Entry>& entries, const auto& check) {
  if (entries.size() > Driving::max_entries)
    throw ArgumentError(
        key, fmt::format("{} are too many: the limit is {}", entries.size(), Driving::max_entries));
  std::vector<decltype(check(entries[0], 0))> results;
  for (std::uint32_t k = 0; k < entries.size(); ++k) {
    try {
      results.push_back(check(entries[k], k));
    } catch (const ArgumentError& error) {
      const std::string text = error.what();
      const std::size_t colon = text.find(": ");
      throw ArgumentError(fmt::format("{}[{}].{}", key, k, text.substr(0, colon)), text.substr(colon + 2));
    } catch (const InputError& error) {
      throw ArgumentError(fmt::format("{}[{}]", key, k), error.what());
    }
  }
  return results;
}

void check_corners(const std::array<Vector, 2>& region, int dimensions) {
  for (int k = 0; k < dimensions; ++k) {
    if (!(region[0].at(k) <= region[1].at(k)))
      throw ArgumentError("region", fmt::format(R"(its "min" is above its "max" along {})", "xyz"[k]));
  }
}

void check_thermostat(const Thermostat& thermostat, const Box& box) {
  check_temperature(thermostat.temperature);
  if (thermostat.kind != Thermostat::Kind::heat)
    check_positive(thermostat.kind == Thermostat::Kind::langevin ? "damping" : "tau", thermostat.time);
  if (!std::isfinite(thermostat.power)) throw ArgumentError("power", "it must be finite");
  if (thermostat.region) check_corners(*thermostat.region, box.dimensions);
  if (std::count(thermostat.axes.begin(), thermostat.axes.begin() + box.dimensions, true) == 0)
    throw ArgumentError("axes", "it has none of the box's");
  const auto [x, y, z] = thermostat.profile.value_or(std::array{1U, 1U, 1U});
  if (const double bins = double(x) * y * z; bins < 1 || bins > Thermostat::max_bins)
    throw ArgumentError("profile", fmt::format("it needs from 1 to {} bins in all", Thermostat::max_bins));
}

void check_source(const ParticleSource& source, const DrivingContext& context) {
  const Box& box = context.box;
  check_positive("rate", source.rate);
  if (source.every == 0) throw ArgumentError("every", "must be 1 or more");
  check_corners(source.region, box.dimensions);
  for (int k = 0; k < box.dimensions; ++k) {
    if (!std::isfinite(source.region[1].at(k) - source.region[0].at(k)))
      throw ArgumentError("region", fmt::format("it needs both its bounds along {}", "xyz"[k]));
  }
  if (source.min_distance != 0) check_positive("min_distance", source.min_distance);
  if (source.min_distance == 0 && !context.system.attributes.contains(diameter_name))
    throw ArgumentError("min_distance",
                        R"(the particles have no "diameter", so this must say what an overlap is)");
}

void require_type(const char* argument, const std::string& name, const System& system) {
  if (std::ranges::count(system.type_names, name) == 0)
    throw ArgumentError(argument, fmt::format("there is no type {}; the types are {}", quote(name),
                                              join_names(system.type_names)));
}

void check_outcome(const Event& event, const System& system) {
  if (!event.bond && !event.breaks && event.become.empty() && !event.divide && !event.removes)
    throw InputError(R"(nothing would happen: it needs "bond", "break", "become", "divide" or "remove")");
  if (event.bond && !event.between) throw ArgumentError("bond", R"(it needs "between")");
  if (event.breaks && event.bonds.empty()) throw ArgumentError("break", R"(it needs "bonds")");
  if (event.divide && event.on.empty()) throw ArgumentError("divide", R"(it needs "on")");
  if (event.removes && (event.bond || event.divide || !event.become.empty()))
    throw ArgumentError("remove", "nothing else can happen to a particle that goes");
  for (const auto& entry : event.become) require_type("become", entry.first, system);
  for (const auto& entry : event.bond ? event.bond->valence : decltype(NewBond::valence)()) {
    if (entry.first != "all") require_type("valence", entry.first, system);
  }
  if (!event.divide) return;
  check_positive("divide.distance", event.divide->distance);
  for (const auto* const changes : {&event.divide->scale, &event.divide->assign}) {
    for (const auto& [name, value] : *changes) {
      if (name != "mass" && name != "charge" && !system.attributes.contains(name))
        throw ArgumentError("divide", "it changes " + missing_attribute(system, name));
      if (!std::isfinite(value)) throw ArgumentError("divide", quote(name) + " is not finite");
    }
  }
}

Interaction test_of(const Event& event, std::uint32_t number, const DrivingContext& context) {
  if (int{!event.on.empty()} + int{event.between.has_value()} + int{!event.bonds.empty()} != 1)
    throw InputError(R"(it needs one of "on", "between" and "bonds")");
  if (event.every == 0) throw ArgumentError("every", "must be 1 or more");
  Interaction test =
      event.between      ? between_sets(context.find_set((*event.between)[0], "between"),
                                        context.find_set((*event.between)[1], "between"), event.cutoff, Shift::no)
      : event.on.empty() ? on_groups(Bonded::bonds, event.bonds, context.system)
                         : on_set(context.find_set(event.on, "on"));
  test.event = {number, event.every, event.is_rate};
  ForceChoice choice = event.test;
  auto* const text = std::get_if<Formula>(&choice);
  if (text != nullptr && test.scope == Scope::field)
    text->force.insert(std::min(text->force.find(';'), text->force.size()), ", 0, 0");
  const char* const key = text == nullptr ? "plugin" : event.is_rate ? "rate" : "when";
  try {
    test = context.with_force(std::move(test), choice, event.params);
  } catch (const ArgumentError& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("force")) throw;
    throw ArgumentError(key, std::string(message.substr(message.find(": ") + 2)));
  }

  const Force& force = *test.force;
  if (force.is_many_body() || force.gives(FORCELINK_HISTORY) || force.gives(FORCELINK_TORQUE) ||
      force.gives(FORCELINK_FORCE) || force.info().has_energy)
    throw ArgumentError(key, force.title() + " is no event, which has a rate() and nothing else");
  if (force.formula() != nullptr && test.scope != Scope::field && !force.formula()->is_symmetric())
    throw ArgumentError(key, "a pair is tested once, so this must be the same with i and j exchanged");
  if (test.parts.size() != 1)
    throw ArgumentError("params", "those of an event cannot go by type; give each type an event");
  if (reach_of(test.parts[0].cutoff) == Reach::unlimited && test.scope == Scope::pair)
    throw ArgumentError("cutoff", "an event needs one");
  return test;
}

}  // namespace

CheckedDriving checked_driving(const Driving& given, const DrivingContext& context) {
  const Box& box = context.box;
  CheckedDriving result;
  if (flows(given.shear)) result.shear = std::make_shared<ShearFlow>(given.shear, box);
  result.movements =
      checked_entries("movements", given.movements, [&](const MovingSet& entry, std::uint32_t) {
        if (!moves(entry.movement)) throw InputError("it prescribes nothing");
        const auto motion = std::make_shared<RigidMotion>(entry.movement, std::nullopt, box.dimensions);
        if (!entry.movement.angle.empty()) motion->start_at(entry.start_time);
        return CheckedDriving::Moving{context.find_set(entry.set, "on"), motion};
      });
  result.reflecting_walls = checked_entries(
      "reflecting_walls", given.reflecting_walls, [&](const ReflectingWall& entry, std::uint32_t) {
        Interaction wall = at_wall(context.find_set(entry.set, "on"), entry.wall, {}, Shift::no, box);
        if (wall.surface.is_shell())
          throw ArgumentError("wall", "a cone or a mesh has no back, so it needs a force");
        wall.motion = motion_of(wall, entry.movement, box.dimensions);
        return CheckedDriving::Reflecting{std::move(wall), entry.no_slip};
      });
  result.thermostats =
      checked_entries("thermostats", given.thermostats, [&](const Thermostat& entry, std::uint32_t) {
        check_thermostat(entry, box);
        return CheckedDriving::Thermostatting{context.find_set(entry.set, "on"), entry};
      });
  result.sources = checked_entries("sources", given.sources, [&](const ParticleSource& entry, std::uint32_t) {
    check_source(entry, context);
    return entry;
  });
  result.events = checked_entries("events", given.events, [&](const Event& entry, std::uint32_t number) {
    check_outcome(entry, context.system);
    return CheckedDriving::Testing{test_of(entry, number, context), entry};
  });
  return result;
}

System types_brought_by(const Driving& driving) {
  System all;
  const auto add = [](std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const ParticleSource& source : driving.sources) {
    if (!source.make) throw ArgumentError("sources", "one has no function that makes its particles");
    const System one = source.make(0, 0);
    for (const std::string& name : one.type_names) add(all.type_names, name);
    for_each_kind_of_group([&](auto kind) {
      for (const std::string& name : (one.*kind).type_names) add((all.*kind).type_names, name);
    });
  }
  for (const Event& event : driving.events) {
    for (const auto& entry : event.become) add(all.type_names, entry.second);
    if (event.bond) add(all.bonds.type_names, event.bond->type);
    if (event.bond && !event.bond->angle_type.empty()) add(all.angles.type_names, event.bond->angle_type);
  }
  return all;
}

}  // namespace forcelink
