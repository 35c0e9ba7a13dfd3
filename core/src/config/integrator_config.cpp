#include "config/integrator_config.hpp"

#include "config/json_values.hpp"

namespace forcelink {
namespace {

using Keys = std::vector<std::string>;

Pressure read_pressure(const JsonCursor& pressure) {
  if (!is_object(pressure) || pressure.find("from") || pressure.find("to")) return read_ramp(pressure);
  PressureByAxes by_axes;
  for (const std::string& axes : pressure.keys()) by_axes[axes] = read_ramp(pressure.at(axes));
  return by_axes;
}

Integrator read_method(const JsonCursor& integrator, const std::string& kind) {
  const auto allow = [&](Keys keys) {
    keys.insert(keys.begin(), {"kind", "dt", "frozen"});
    integrator.allow_keys(keys);
  };
  const auto number = [&](const char* key) { return integrator.at(key).number(); };
  const auto temperature = [&] { return read_ramp(integrator.at("temperature")); };
  const auto tilts = [&] { return integrator.find("tilts") && integrator.at("tilts").boolean(); };
  if (kind == "nve") {
    allow({});
    return Nve{number("dt")};
  }
  if (kind == "fire") {
    allow({"force_tolerance", "max_move", "pressure", "tilts"});
    Fire fire{number("dt"), number("force_tolerance")};
    if (integrator.find("max_move")) fire.max_move = number("max_move");
    if (const auto pressure = integrator.find("pressure")) fire.pressure = read_pressure(*pressure);
    fire.tilts = tilts();
    return fire;
  }
  if (kind == "nvt") {
    allow({"unthermostatted", "temperature", "tau"});
    return Nvt{number("dt"), temperature(), number("tau")};
  }
  if (kind == "npt") {
    allow({"unthermostatted", "temperature", "tau", "pressure", "tau_p", "tilts"});
    return Npt{number("dt"),    temperature(), number("tau"), read_pressure(integrator.at("pressure")),
               number("tau_p"), tilts()};
  }
  allow({"unthermostatted", "temperature", "damping", "rotational_damping"});
  std::optional<double> rotational;
  if (integrator.find("rotational_damping")) rotational = number("rotational_damping");
  if (kind == "langevin") return Langevin{number("dt"), temperature(), number("damping"), rotational};
  return Brownian{number("dt"), temperature(), number("damping"), rotational};
}

Keys read_sets(const std::optional<JsonCursor>& sets) {
  return sets ? sets->map([](const JsonCursor& set) { return set.name(); }) : Keys{};
}

}  // namespace

void IntegratorConfig::apply_to(Simulation& simulation, const Span& stage) const {
  place.blame([&] {
    simulation.set_integrator(scheduled(method, stage));
    simulation.set_frozen(frozen);
    simulation.set_unthermostatted(unthermostatted);
  });
}

IntegratorConfig read_integrator(const JsonCursor& integrator) {
  if (!integrator.find("kind")) {  // "kind" may only be misspelt
    integrator.allow_keys({"kind", "dt", "frozen", "unthermostatted", "temperature", "damping",
                           "rotational_damping", "tau", "pressure", "tau_p", "tilts", "force_tolerance",
                           "max_move"});
  }
  const Keys kinds = {"nve", "langevin", "brownian", "nvt", "npt", "fire"};
  const std::string& kind = kinds[read_choice(integrator.at("kind"), "integrator", kinds)];
  return {integrator.place(), kind, read_method(integrator, kind), read_sets(integrator.find("frozen")),
          read_sets(integrator.find("unthermostatted"))};
}

}  // namespace forcelink
