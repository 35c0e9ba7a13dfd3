#include "run/memory_estimate.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <forcelink/plugins.hpp>
#include <forcelink/ranks.hpp>

#include "engine/device.hpp"
#include "start/lattice.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// The density is 0 unless the particles fill a periodic box.
struct Fluid {
  double count = 0, density = 0;
  int dimensions = 3;
};

Fluid filling(const Space& space, double count) {
  const int dimensions = space.dimensions == 2 ? 2 : 3;
  return {count, periodic_axes(space.periodic, dimensions) == dimensions ? space.density.value_or(0) : 0,
          dimensions};
}

Fluid fluid_of(const Lattice& lattice) {
  auto count = static_cast<double>(lattice_sites(lattice));
  for (const std::uint64_t cells : lattice.cells) count *= std::max(1.0, static_cast<double>(cells));
  const int dimensions = lattice_dimensions(lattice.kind);
  const bool fills =
      periodic_axes(lattice.periodic, dimensions) == dimensions && lattice.box == Lattice().box;
  return {count, fills ? lattice_density(lattice) : 0, dimensions};
}

Fluid fluid_of(const Packing& packing) { return filling(packing.space, static_cast<double>(packing.count)); }

Fluid fluid_of(const Chains& chains) {
  double count = 0;
  for (const ChainKind& kind : chains.kinds) {
    for (const ChainBlock& block : kind.blocks)
      count += static_cast<double>(kind.count) * static_cast<double>(block.length);
  }
  return filling(chains.space, count);
}

/// The least that there can be, since the files have not been read.
Fluid fluid_of(const std::vector<MoleculeConfig>& molecules) {
  Fluid fluid;
  for (const MoleculeConfig& kind : molecules) fluid.count += static_cast<double>(kind.count);
  return fluid;
}

Fluid fluid_of(const SystemConfig& system) {
  const auto of_recipe = [](const auto& recipe) { return fluid_of(recipe); };
  Fluid fluid = system.file ? Fluid{1}
                : !system.molecules.empty()
                    ? fluid_of(system.molecules)
                    : system.place.blame([&] { return std::visit(of_recipe, system.recipe); });
  for (const std::uint64_t copies : system.copies.value_or(std::vector<std::uint64_t>()))
    fluid.count *= static_cast<double>(copies);
  return fluid;
}

/// For a force that reads more than the distance, the config's cutoff is often only a bound on its own.
bool reads_only_the_distance(const ForceChoice& choice, const PluginListing& plugins) {
  if (std::holds_alternative<Formula>(choice)) return true;
  const auto* const name = std::get_if<std::string>(&choice);
  return name != nullptr && std::ranges::any_of(plugins.forces, [&](const ForceInfo& force) {
           return force.name == *name && force.inputs.empty();
         });
}

/// The longest that is sure to hold for every pair.
double common_cutoff(const Config& config, const Options& options) {
  std::vector<std::filesystem::path> folders = options.plugin_folders;
  folders.insert(folders.end(), config.plugins.begin(), config.plugins.end());
  std::erase_if(folders, [](const auto& folder) { return !std::filesystem::is_directory(folder); });
  const PluginListing plugins = list_plugins(folders);
  const bool has_one_set =
      config.sets.empty() && !std::holds_alternative<Chains>(config.system.recipe) &&
      std::visit([](const auto& recipe) { return recipe.types.size(); }, config.system.recipe) <= 1;
  double cutoff = 0;
  for (const InteractionConfig* entry : config.all_interactions()) {
    const auto* const pair = std::get_if<PairConfig>(&entry->scope);
    if (pair != nullptr && pair->cutoff.attribute.empty() &&
        reads_only_the_distance(entry->potential.force, plugins) &&
        (has_one_set || (pair->set1 == "all" && pair->set2 == "all")))
      cutoff = std::max(cutoff, pair->cutoff.distance.value_or(0));
  }
  return cutoff;
}

}  // namespace

double generated_count(const SystemConfig& system) { return fluid_of(system).count; }

void refuse_if_too_large(const Config& config, const Options& options) {
  const SystemConfig& system = config.system;
  if (system.file) return;
  const Fluid fluid = fluid_of(system);
  if (system.copies && fluid.count > static_cast<double>(max_particles)) {  // before the first copy is made
    system.place.member("replicate")
        .fail(fmt::format("the copies have too many particles: the limit is {}", max_particles));
  }
  // A small one is soon made, and then judged with more knowledge. One past the limit has its own message.
  if (fluid.count < 1e7 || fluid.count > static_cast<double>(max_particles)) return;
  Footprint footprint = Footprint::of_fluid(fluid.count, fluid.density, fluid.dimensions,
                                            common_cutoff(config, options), config.skin);
  if (footprint.neighbors > fluid.count / 2) footprint.neighbors = 0;  // so has a cutoff past half the box
  if (options.ranks != nullptr) footprint.particles /= options.ranks->count();
  const Device device(options);
  system.place.blame([&] { device.require_memory(footprint); });
}

}  // namespace forcelink
