#include "config/system_config.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <forcelink/files.hpp>
#include <forcelink/molecules.hpp>

#include "config/json_values.hpp"
#include "formats/file_format.hpp"
#include "formats/files.hpp"
#include "start/lattice.hpp"
#include "start/mixture.hpp"
#include "start/molecules.hpp"
#include "start/noise_stream.hpp"
#include "system/checked_system.hpp"
#include "system/masses.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Keys = std::vector<std::string>;

Keys keys_with(const std::string& source) {
  Keys keys = {source, "dimensions", "periodic", "replicate", "attributes", "temperature"};
  if (source == "file") keys.insert(keys.end(), {"frame", "atom_style", "velocity_unit", "ignore", "types"});
  if (source == "lattice")
    keys.insert(keys.end(), {"cells", "density", "constant", "c_over_a", "basis", "types", "box", "jitter"});
  if (source == "random" || source == "chains" || source == "molecules")
    keys.insert(keys.end(), {"density", "lengths", "margin", "types"});
  if (source == "random" || source == "molecules") keys.emplace_back("min_distance");
  return keys;
}

/// The key that says where the particles come from. Checks that the others go with it.
std::string read_source(const JsonCursor& system) {
  const Keys sources = {"file", "lattice", "random", "chains", "molecules"};
  Keys all;
  for (const std::string& source : sources) {
    for (const std::string& key : keys_with(source)) {
      if (std::ranges::count(all, key) == 0) all.push_back(key);
    }
  }
  if (std::ranges::none_of(sources, [&](const std::string& key) { return system.find(key).has_value(); }))
    system.allow_keys(all);  // reports a misspelt key first
  std::string source = system.one_of_keys(sources);
  const Keys allowed = keys_with(source);
  for (const std::string& key : all) {
    if (system.find(key) && std::ranges::count(allowed, key) == 0)
      system.at(key).fail(fmt::format("does not go with {}", quote(source)));
  }
  system.allow_keys(allowed);
  return source;
}

std::optional<double> find_number(const JsonCursor& object, const std::string& key) {
  const auto value = object.find(key);
  return value ? std::optional(value->number()) : std::nullopt;
}

/// `values` must have an element for each dimension. `third` stands for z in two.
template <class T>
std::array<T, 3> by_axis(const std::vector<T>& values, int dimensions, T third, const Place& place) {
  if (std::cmp_not_equal(values.size(), dimensions)) {
    place.fail(fmt::format("expected an array of {}, one for each dimension, found an array of {}",
                           dimensions, values.size()));
  }
  return {values[0], values[1], dimensions == 3 ? values[2] : third};
}

std::vector<std::uint64_t> read_counts(const JsonCursor& counts) {
  return counts.map([](const JsonCursor& count) { return count.whole_number(1); });
}

std::vector<ParticleType> read_types(const JsonCursor& system) {
  const auto types = system.find("types");
  if (!types) return {};
  return types->map([](const JsonCursor& entry) {
    entry.allow_keys({"name", "fraction", "mass", "charge"});
    ParticleType type{entry.at("name").name(), find_number(entry, "fraction"), find_number(entry, "mass")};
    type.charge = find_number(entry, "charge").value_or(type.charge);
    return type;
  });
}

std::array<bool, 3> periodic_axes(const SystemConfig& config, int dimensions) {
  if (!config.periodic) return {true, true, true};
  return by_axis(*config.periodic, dimensions, false, config.place.member("periodic"));
}

std::array<std::optional<double>, 3> read_larger_box(const JsonCursor& system, int dimensions) {
  const std::optional<JsonCursor> box = system.find("box");
  if (!box) return {};
  const auto read_length = [](const JsonCursor& length) {
    return length.is_null() ? std::nullopt : std::optional(length.number());
  };
  return by_axis<std::optional<double>>(box->map(read_length), dimensions, std::nullopt, box->place());
}

std::vector<BasisSite> read_basis(const JsonCursor& system, int dimensions) {
  const std::optional<JsonCursor> basis = system.find("basis");
  if (!basis) return {};
  std::vector<BasisSite> sites = basis->map([&](const JsonCursor& site) {
    site.allow_keys({"type", "at"});
    const JsonCursor at = site.at("at");
    return BasisSite{site.at("type").name(),
                     by_axis(at.map(std::mem_fn(&JsonCursor::number)), dimensions, 0.0, at.place())};
  });
  if (sites.empty()) basis->fail("it needs at least one site");
  return sites;
}

Lattice read_lattice(const JsonCursor& system, const SystemConfig& config) {
  const JsonCursor cells = system.at("cells");
  const std::string kind = system.at("lattice").string();
  const int dimensions = system.place().blame([&] { return lattice_dimensions(kind); });
  if (config.dimensions.value_or(dimensions) != dimensions)
    system.at("dimensions").fail(fmt::format("the lattice {} has {}", quote(kind), dimensions));
  return {.kind = kind,
          .cells = by_axis<std::uint64_t>(read_counts(cells), dimensions, 1, cells.place()),
          .density = system.find("constant") && !system.find("density") ? 0 : system.at("density").number(),
          .types = read_types(system),
          .periodic = periodic_axes(config, dimensions),
          .box = read_larger_box(system, dimensions),
          .jitter = find_number(system, "jitter").value_or(0),
          .constant = find_number(system, "constant"),
          .c_over_a = find_number(system, "c_over_a"),
          .basis = read_basis(system, dimensions)};
}

Space read_space(const JsonCursor& system, const SystemConfig& config) {
  Space space{.dimensions = config.dimensions.value_or(3), .margin = find_number(system, "margin")};
  space.periodic = periodic_axes(config, space.dimensions);
  const std::string key = system.one_of_keys({"density", "lengths"});
  const JsonCursor size = system.at(key);
  if (key == "density") {
    space.density = size.number();
  } else {
    space.lengths = by_axis(size.map(std::mem_fn(&JsonCursor::number)), space.dimensions, 0.0, size.place());
  }
  return space;
}

ChainBlock read_block(const JsonCursor& entry) {
  entry.allow_keys({"type", "length"});
  ChainBlock block{entry.at("type").name()};
  if (const auto length = entry.find("length")) block.length = length->whole_number();
  return block;
}

ChainKind read_chain_kind(const JsonCursor& entry) {
  entry.allow_keys({"count", "blocks", "bond_length", "min_second_distance", "bonds", "angles", "dihedrals"});
  ChainKind kind{entry.at("count").whole_number(), entry.at("blocks").map(read_block)};
  kind.bond_length = find_number(entry, "bond_length").value_or(kind.bond_length);
  kind.min_second_distance = find_number(entry, "min_second_distance").value_or(kind.min_second_distance);
  if (const auto type = entry.find("bonds")) kind.bonds = type->name();
  if (const auto type = entry.find("angles")) kind.angles = type->name();
  if (const auto type = entry.find("dihedrals")) kind.dihedrals = type->name();
  return kind;
}

void flatten(System& system) {
  const auto has_z = [](const Vector& v) { return v[2] != 0; };
  if (std::ranges::any_of(system.positions, has_z))
    throw ArgumentError("dimensions", "cannot be 2, as the file has positions whose z is not 0");
  if (std::ranges::any_of(system.velocities, has_z))
    throw ArgumentError("dimensions", "cannot be 2, as the file has velocities whose z is not 0");
  system.box.dimensions = 2;
  for (Image& image : system.images) image[2] = 0;
}

ReadOptions read_file_options(const JsonCursor& system) {
  ReadOptions options;
  if (const auto frame = system.find("frame")) options.frame = frame->integer();
  if (const auto style = system.find("atom_style")) options.atom_style = style->string();
  if (const auto unit = system.find("velocity_unit")) options.velocity_unit = unit->string();
  if (const auto parts = system.find("ignore")) options.ignore = parts->map(std::mem_fn(&JsonCursor::string));
  return options;
}

MoleculeConfig read_molecule(const JsonCursor& entry, const std::filesystem::path& folder) {
  entry.allow_keys({"file", "type", "count", "frame", "atom_style", "ignore"});
  const std::uint64_t count = entry.at("count").whole_number();
  MoleculeConfig kind = read_molecule_kind(entry, folder);
  kind.count = count;
  return kind;
}

/// A placeholder for each type whose masses the config's attributes are going to set.
MassesByType masses_set_later(const SystemConfig& config) {
  MassesByType placeholders;
  for (const AttributeConfig& attribute : config.attributes) {
    if (attribute.name != "mass") continue;
    for (const AttributeConfig::Rule& rule : attribute.rules) placeholders[rule.type.value_or("all")] = 1;
  }
  return placeholders;
}

ParticleFile read_file_of(const Place& place, const ReadRequest& request) {
  try {
    return read_particle_file(request);
  } catch (const ArgumentError&) {
    return place.blame([]() -> ParticleFile { throw; });
  } catch (const InputError& error) {
    place.member("file").fail(error.what());
  }
}

/// The length of an edge that the file does not give is made up, so nothing may repeat along it.
void refuse_invented_periods(const SystemConfig& config, const ReadRequest& request,
                             const ParticleFile& read) {
  const Box& box = read.system.box;
  for (std::size_t k = 0; std::cmp_less(k, box.dimensions); ++k) {
    const bool is_copied = config.copies && k < config.copies->size() && (*config.copies)[k] > 1;
    if (read.has_edge[k] || !(box.periodic[k] || is_copied)) continue;
    const bool is_xyz = format_of(request.file) == FileFormat::xyz;
    config.place.member(!box.periodic[k]  ? "replicate"
                        : config.periodic ? "periodic"
                                          : "file")
        .fail(
            fmt::format("{} gives no length for edge {} of the box, so the system cannot be {} along it; {}",
                        request.file.string(), k + 1, box.periodic[k] ? "periodic" : "replicated",
                        is_xyz ? R"(add the cell to line 2 of the file, as Lattice="10 0 0 0 10 0 0 0 10")"
                               : R"(give "dimensions": 2, or add a "zlo zhi" line to the file)"));
  }
}

StartingState from_file(const SystemConfig& config, const std::filesystem::path& file, Units units,
                        const std::function<void(const std::string&)>& tell) {
  const Place& place = config.place;
  ReadOptions options = config.file_options;
  options.masses = masses_set_later(config);
  options.on_message = tell;
  if (config.temperature) options.ignore.emplace_back("velocities");
  const ReadRequest request{file, units, options};
  ParticleFile read = read_file_of(place, request);
  System& system = read.system;
  if (config.dimensions == 3 && system.box.dimensions == 2) place.member("dimensions").fail("the file has 2");
  if (config.dimensions == 2) place.blame([&] { flatten(system); });
  if (config.periodic) {
    const std::array<bool, 3> periodic = periodic_axes(config, system.box.dimensions);
    place.blame([&] { set_periodic(system, periodic); });
  }
  refuse_invented_periods(config, request, read);
  return {std::move(system), std::move(read.bodies)};
}

/// Appends the bodies of `count` copies, which follow the `first` particles.
void append_bodies(Bodies& all, std::size_t first, const Bodies& each, std::uint64_t count) {
  if (each.empty()) return;
  all.resize(first, -1);
  for (std::uint64_t copy = 0; copy < count; ++copy) {
    const auto offset = static_cast<std::int32_t>(all.size());
    for (const std::int32_t body : each) all.push_back(body < 0 ? -1 : offset + body);
  }
}

ParticleFile molecule_of(const MoleculeConfig& kind, const MassesByType& set_later, Units units,
                         const std::function<void(const std::string&)>& tell) {
  if (!kind.file) {
    System particle{.box = Box::rectangular({1, 1, 1}),
                    .positions = {Vector{}},
                    .type_names = {kind.type},
                    .units = units};
    kind.place.blame([&] { fill_masses(particle, set_later); });
    return {std::move(particle)};
  }
  ReadOptions options = kind.file_options;
  options.masses = set_later;
  options.on_message = tell;
  options.ignore.emplace_back("velocities");
  return read_file_of(kind.place, {*kind.file, units, options});
}

StartingState from_molecules(const SystemConfig& config, Units units, std::uint64_t seed,
                             const std::function<void(const std::string&)>& tell) {
  const MassesByType set_later = masses_set_later(config);
  Molecules molecules{.space = config.space, .min_distance = config.min_distance, .seed = seed};
  std::vector<Bodies> bodies;
  for (const MoleculeConfig& kind : config.molecules) {
    ParticleFile read = molecule_of(kind, set_later, units, tell);
    molecules.kinds.push_back({std::move(read.system), kind.count});
    bodies.push_back(std::move(read.bodies));
  }
  // Molecules need not agree on a mass that the config replaces.
  for (const auto& [name, placeholder] : set_later) {
    std::optional<double> first_mass;
    for (MoleculeKind& kind : molecules.kinds) {
      System& molecule = kind.molecule;
      for (std::size_t i = 0; i < molecule.types.size(); ++i) {
        if (name != "all" && name != molecule.type_names[molecule.types[i]]) continue;
        molecule.masses[i] = first_mass.value_or(molecule.masses[i]);
        first_mass = molecule.masses[i];
      }
    }
  }

  StartingState start{config.place.blame([&] { return make_molecules(molecules, units); })};
  std::size_t first = 0;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    const MoleculeKind& kind = molecules.kinds[k];
    append_bodies(start.bodies, first, bodies[k], kind.count);
    first += kind.count * kind.molecule.positions.size();
  }
  if (!start.bodies.empty()) start.bodies.resize(first, -1);
  return start;
}

/// A density that was meant to count molecules, or mass, shows in this.
std::string describe_density(const System& system) {
  const double volume = system.box.volume();
  std::string text = fmt::format("the box has {:.4g} molecules per volume",
                                 static_cast<double>(std::ranges::max(system.molecules)) / volume);
  if (system.box.dimensions == 3 && (system.units == Units::real || system.units == Units::metal)) {
    constexpr double grams_per_cubic_cm = 1.66053907;  // of 1 g/mol in a cubic angstrom
    text +=
        fmt::format(", or {:.4g} g/cm^3",
                    grams_per_cubic_cm * std::reduce(system.masses.begin(), system.masses.end()) / volume);
  }
  return text;
}

System make_in_reduced_units(std::variant<Lattice, Packing, Chains> recipe, std::uint64_t seed) {
  std::visit([seed](auto& any) { any.seed = seed; }, recipe);
  if (const auto* const lattice = std::get_if<Lattice>(&recipe)) return make_lattice(*lattice);
  if (const auto* const packing = std::get_if<Packing>(&recipe)) return make_packing(*packing);
  return make_chains(std::get<Chains>(recipe));
}

/// The units only decide the default masses, which the config's attributes may make needless.
System from_recipe(const SystemConfig& config, Units units, std::uint64_t seed) {
  System system = make_in_reduced_units(config.recipe, seed);
  system.units = units;
  if (units == Units::lj) return system;
  MassesByType masses = std::visit([](const auto& recipe) { return masses_of(recipe.types); }, config.recipe);
  masses.merge(masses_set_later(config));
  system.masses.clear();
  fill_masses(system, masses);
  return system;
}

}  // namespace

MoleculeConfig read_molecule_kind(const JsonCursor& entry, const std::filesystem::path& folder) {
  MoleculeConfig kind{entry.place()};
  if (entry.one_of_keys({"file", "type"}) == "type") {
    refuse_keys(entry, {"frame", "atom_style", "ignore"}, R"(goes only with "file")");
    kind.type = entry.at("type").name();
  } else {
    kind.file = entry.at("file").path(folder);
    kind.file_options = read_file_options(entry);
  }
  return kind;
}

SystemConfig read_system_config(const JsonCursor& system, const std::filesystem::path& folder) {
  const std::string source = read_source(system);
  SystemConfig config{.place = system.place(), .temperature = find_number(system, "temperature")};
  if (const auto dimensions = system.find("dimensions"))
    config.dimensions = static_cast<int>(dimensions->whole_number(2, 3));
  if (const auto periodic = system.find("periodic"))
    config.periodic = periodic->map(std::mem_fn(&JsonCursor::boolean));
  if (const auto copies = system.find("replicate")) config.copies = read_counts(*copies);
  if (const auto types = system.find("types"); types && (source == "file" || source == "molecules"))
    config.attributes = read_types_as_attributes(*types);
  if (const auto attributes = system.find("attributes"))
    std::ranges::move(read_attributes(*attributes), std::back_inserter(config.attributes));

  if (source == "file") {
    config.file = system.at("file").path(folder);
    config.file_options = read_file_options(system);
  } else if (source == "molecules") {
    const JsonCursor kinds = system.at("molecules");
    config.molecules = kinds.map([&](const JsonCursor& entry) { return read_molecule(entry, folder); });
    if (config.molecules.empty()) kinds.fail("there must be at least 1");
    config.space = read_space(system, config);
    config.min_distance = find_number(system, "min_distance");
  } else if (source == "lattice") {
    config.recipe = read_lattice(system, config);
  } else if (source == "random") {
    config.recipe = Packing{system.at("random").whole_number(1), read_space(system, config),
                            find_number(system, "min_distance").value_or(0), read_types(system)};
  } else {
    config.recipe =
        Chains{system.at("chains").map(read_chain_kind), read_space(system, config), read_types(system)};
  }
  return config;
}

std::optional<Lattice> plain_lattice(const SystemConfig& config, std::uint64_t seed) {
  if (config.file || !config.molecules.empty() || config.copies || !config.attributes.empty() ||
      !std::holds_alternative<Lattice>(config.recipe))
    return {};
  Lattice lattice = std::get<Lattice>(config.recipe);
  lattice.temperature = config.temperature.value_or(0);
  lattice.seed = seed;
  config.place.blame([&] { return checked_site_count(lattice); });
  return lattice;
}

System build_system(const SystemConfig& config, Units units, std::uint64_t seed,
                    const std::function<void(const std::string&)>& tell) {
  return build_start(config, units, seed, /*has_rigid=*/false, tell).system;
}

StartingState build_start(const SystemConfig& config, Units units, std::uint64_t seed, bool has_rigid,
                          const std::function<void(const std::string&)>& tell) {
  const Place& place = config.place;
  StartingState start = config.file ? from_file(config, *config.file, units, tell)
                        : !config.molecules.empty()
                            ? from_molecules(config, units, seed, tell)
                            : StartingState{place.blame([&] { return from_recipe(config, units, seed); })};
  System& system = start.system;
  if (config.copies) {
    const auto copies =
        by_axis<std::uint64_t>(*config.copies, system.box.dimensions, 1, place.member("replicate"));
    const std::size_t each = system.positions.size();
    if (has_rigid && config.file) {
      system = place.blame([&] { return checked_system(std::move(system), Precision::full); });
      join_by_molecule_id(system);
    }
    system = place.blame([&] { return replicate(std::move(system), copies); });
    append_bodies(start.bodies, 0, Bodies(start.bodies), system.positions.size() / each);
  }
  if (!config.attributes.empty()) {
    const auto check = [&] { system = checked_system(std::move(system), Precision::full); };
    place.blame(check);
    apply_attributes(config.attributes, system, seed);
    place.member("attributes").blame(check);
  }
  if (!config.molecules.empty() && tell) tell(describe_density(system));
  if (config.temperature) {
    // A run that starts from an earlier run's state must not draw that run's velocities again.
    const std::uint64_t own_seed = config.file ? seed ^ state_digest(system) : seed;
    place.blame([&] { draw_velocities(system, *config.temperature, own_seed); });
  }
  if (!config.file) system = marked_as_generated(std::move(system));
  return start;
}

}  // namespace forcelink
