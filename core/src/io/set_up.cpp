#include "io/set_up.hpp"

#include <utility>

#include <forcelink/files.hpp>

#include "io/place.hpp"

namespace forcelink {
namespace {

System starting_system(const Config& config, const Place& place) {
  if (const auto* const lattice = std::get_if<Lattice>(&config.system)) {
    return place.blame([&] { return make_lattice(*lattice); });
  }
  return place.member("file").blame(
      [&] { return read_system(std::get<std::filesystem::path>(config.system)); });
}

}  // namespace

void add_to(Simulation& simulation, const InteractionConfig& interaction) {
  const auto& [force, params] = interaction.law;
  if (const auto* const pair = std::get_if<PairConfig>(&interaction.scope)) {
    simulation.add_interaction(pair->set1, pair->set2, force, pair->cutoff, params, pair->shift);
  } else {
    simulation.add_field(std::get<FieldConfig>(interaction.scope).set, force, params);
  }
}

Simulation set_up(const Config& config, Options options) {
  const Place top = config.top();
  Simulation simulation(starting_system(config, top.member("system")), std::move(options));

  for (std::size_t index = 0; index < config.plugins.size(); ++index) {
    top.member("plugins").element(index).blame([&] { simulation.load_plugins(config.plugins[index]); });
  }
  for (const SetConfig& set : config.sets) {
    top.member("sets").member(set.name).blame([&] { simulation.add_set(set.name, set.selection); });
  }
  simulation.set_seed(config.seed);
  if (config.skin) top.blame([&] { simulation.set_skin(*config.skin); });
  // Before the interactions, because a force may need the time step.
  if (config.integrator)
    top.member("integrator").blame([&] { simulation.set_integrator(*config.integrator); });
  for (std::size_t index = 0; index < config.interactions.size(); ++index) {
    top.member("interactions").element(index).blame([&] { add_to(simulation, config.interactions[index]); });
  }
  return simulation;
}

}  // namespace forcelink
