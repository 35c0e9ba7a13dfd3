#include "config/driving_config.hpp"

#include <forcelink/files.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/force_config.hpp"
#include "config/interaction_config.hpp"
#include "config/json_values.hpp"
#include "config/observable_config.hpp"
#include "config/wall_config.hpp"
#include "physics/philox.hpp"
#include "start/molecules.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"
#include "system/masses.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

std::string read_subject(const JsonCursor& entry) { return entry.find("on") ? entry.at("on").name() : "all"; }

bool read_flag(const JsonCursor& entry, const char* key) {
  return entry.find(key) && entry.at(key).boolean();
}

/// Returns read(entry, counter) for each entry. The counter has the entry's name, or its number from 1.
auto read_counted(const JsonCursor& entries, const char* prefix, const auto& read) {
  std::size_t number = 0;
  return entries.map([&](const JsonCursor& entry) {
    const std::optional<JsonCursor> name = entry.find("name");
    ++number;
    const std::string counter = fmt::format("{}_{}", prefix, name ? name->name() : std::to_string(number));
    if (name && !is_identifier(counter)) name->fail_expected("a name of letters, digits and _");
    return read(entry, counter);
  });
}

Thermostat read_thermostat(const JsonCursor& entry, const std::string& counter) {
  entry.allow_keys(
      {"name", "kind", "temperature", "damping", "tau", "power", "on", "region", "axes", "profile"});
  using Kind = Thermostat::Kind;
  const auto kind = Kind(read_choice(entry.at("kind"), "thermostat", {"langevin", "rescale", "heat"}));
  if (kind != Kind::langevin) refuse_keys(entry, {"damping"}, R"(goes with "langevin")");
  if (kind != Kind::rescale) refuse_keys(entry, {"tau"}, R"(goes with "rescale")");
  if (kind != Kind::heat) refuse_keys(entry, {"power"}, R"(goes with "heat")");
  Thermostat thermostat{.counter = counter, .kind = kind, .set = read_subject(entry)};
  if (kind == Kind::heat) {
    refuse_keys(entry, {"temperature"}, R"(does not go with "heat")");
    thermostat.power = entry.at("power").number();
  } else {
    thermostat.temperature = read_ramp(entry.at("temperature"));
    thermostat.time = entry.at(kind == Kind::langevin ? "damping" : "tau").number();
  }
  if (const auto region = entry.find("region")) thermostat.region = read_region(*region);
  if (const auto axes = entry.find("axes")) {
    const std::string names = axes->string();
    if (names.find_first_not_of("xyz") != std::string::npos)
      axes->fail_expected(R"(some of x, y and z, such as "yz")");
    for (std::size_t k = 0; k < 3; ++k) thermostat.axes.at(k) = names.find("xyz"[k]) != std::string::npos;
  }
  if (const auto profile = entry.find("profile")) {
    profile->expect_size(3);
    const auto bins = [&](std::size_t k) {
      return std::uint32_t(profile->at(k).whole_number(1, Thermostat::max_bins));
    };
    thermostat.profile = {bins(0), bins(1), bins(2)};
  }
  return thermostat;
}

SourceConfig read_particle_source(const JsonCursor& entry, const std::string& counter,
                                  const std::filesystem::path& folder) {
  entry.allow_keys({"name", "region", "rate", "every", "count", "type", "file", "frame", "atom_style",
                    "ignore", "attributes", "velocity", "temperature", "min_distance", "when_full"});
  SourceConfig result{
      entry.place(),
      {.counter = counter, .region = read_region(entry.at("region")), .rate = entry.at("rate").number()},
      read_molecule_kind(entry, folder)};
  ParticleSource& source = result.source;
  if (const auto every = entry.find("every")) source.every = every->whole_number(1);
  if (const auto count = entry.find("count")) source.count = count->whole_number();
  if (const auto distance = entry.find("min_distance")) source.min_distance = read_positive(*distance);
  if (const auto choice = entry.find("when_full"))
    source.skips_if_full = read_choice(*choice, "choice", {"stop", "skip"}) == 1;
  if (const auto attributes = entry.find("attributes")) result.attributes = read_attributes(*attributes);
  if (const auto velocity = entry.find("velocity")) result.velocity = read_vector(*velocity);
  if (const auto temperature = entry.find("temperature")) result.temperature = read_positive(*temperature);
  return result;
}

template <class T>
std::map<std::string, T> read_members(const std::optional<JsonCursor>& object, const auto& read) {
  std::map<std::string, T> members;
  for (const std::string& key : object ? object->keys() : std::vector<std::string>())
    members[key] = T(read(object->at(key)));
  return members;
}

void read_outcome(const JsonCursor& entry, Event& event) {
  if (const auto type = entry.find("bond")) {
    NewBond& bond = event.bond.emplace(NewBond{type->name()});
    const auto read_limit = [](const JsonCursor& limit) {
      return std::uint32_t(limit.whole_number(0, UINT32_MAX));
    };
    if (const auto valence = entry.find("valence"))
      bond.valence = is_object(*valence) ? read_members<std::uint32_t>(valence, read_limit)
                                         : decltype(bond.valence){{"all", read_limit(*valence)}};
    if (const auto angles = entry.find("angles")) bond.angle_type = angles->name();
  } else {
    refuse_keys(entry, {"valence", "angles"}, R"(goes with "bond")");
  }
  event.breaks = read_flag(entry, "break");
  event.removes = read_flag(entry, "remove");
  event.become = read_members<std::string>(entry.find("become"), std::mem_fn(&JsonCursor::name));
  if (const auto divide = entry.find("divide")) {
    divide->allow_keys({"distance", "scale", "assign"});
    const auto number = std::mem_fn(&JsonCursor::number);
    event.divide = {divide->at("distance").number(), read_members<double>(divide->find("scale"), number),
                    read_members<double>(divide->find("assign"), number)};
  }
}

void read_test(const JsonCursor& entry, const std::string& key, const std::filesystem::path& folder,
               Event& event) {
  event.is_rate = key != "when";
  event.test =
      key == "rate" || key == "when" ? Formula{"", read_formula(entry.at(key))} : read_plugin(entry, folder);
  if (const auto params = entry.find("params")) event.params = read_params(*params, folder);
}

std::uint32_t read_period(const JsonCursor& entry) {
  return entry.find("every") ? std::uint32_t(entry.at("every").whole_number(1, UINT32_MAX)) : 1;
}

Event read_event(const JsonCursor& entry, const std::string& counter, const std::filesystem::path& folder) {
  entry.allow_keys({"name",    "on",     "between",     "bonds",     "cutoff", "rate",  "when",
                    "plugin",  "source", "source_text", "constants", "params", "every", "bond",
                    "valence", "angles", "break",       "become",    "divide", "remove"});
  Event event{.counter = counter, .cutoff = read_cutoff(entry), .every = read_period(entry)};
  const std::string key = entry.one_of_keys({"on", "between", "bonds"});
  const JsonCursor subject = entry.at(key);
  if (key == "between") {
    subject.expect_size(2);
    event.between = {subject.at(0).name(), subject.at(1).name()};
  } else {
    refuse_keys(entry, {"cutoff"}, R"(goes with "between")");
    (key == "on" ? event.on : event.bonds) = subject.name();
  }
  const bool has_source = entry.find("source") || entry.find("source_text");
  if (has_source) refuse_keys(entry, {"rate", "when"}, "does not go with a plugin's source");
  read_test(entry, has_source ? "plugin" : entry.one_of_keys({"rate", "when", "plugin"}), folder, event);
  read_outcome(entry, event);
  return event;
}

Event read_sink(const JsonCursor& entry, const std::string& counter, const std::filesystem::path& folder) {
  entry.allow_keys({"name", "on", "region", "when", "rate", "params", "every"});
  Event event{.counter = counter,
              .on = read_subject(entry),
              .is_rate = false,
              .every = read_period(entry),
              .removes = true};
  if (const std::string key = entry.one_of_keys({"region", "when", "rate"}); key != "region") {
    read_test(entry, key, folder, event);
    return event;
  }
  refuse_keys(entry, {"params"}, "goes with a formula");
  const auto [low, high] = read_region(entry.at("region"));
  std::vector<std::string> bounds;
  for (std::size_t k = 0; k < 3; ++k) {
    if (!(low[k] < high[k]))
      entry.at("region").fail(fmt::format(R"(its "min" is not below its "max" along {})", "xyz"[k]));
    if (std::isfinite(low[k])) bounds.push_back(fmt::format("({} >= {})", "xyz"[k], low[k]));
    if (std::isfinite(high[k])) bounds.push_back(fmt::format("({} < {})", "xyz"[k], high[k]));
  }
  if (bounds.empty()) entry.at("region").fail("it has no bound, so every particle would go");
  event.test = Formula{"", fmt::to_string(fmt::join(bounds, "*"))};
  return event;
}

using ValuesByType = std::map<std::string, double>;

/// The masses or the charges that a system's config gives whole types.
ValuesByType given_by_type(const SystemConfig& system, const std::string& name) {
  ValuesByType given;
  for (const ParticleType& type :
       std::visit([](const auto& recipe) { return recipe.types; }, system.recipe)) {
    if (name == "mass" ? type.mass.has_value() : type.charge != 0)
      given[type.name] = name == "mass" ? type.mass.value_or(0) : type.charge;
  }
  for (const AttributeConfig& attribute : system.attributes) {
    for (const AttributeConfig::Rule& rule :
         attribute.name == name ? attribute.rules : decltype(attribute.rules)()) {
      const auto* const numbers = std::get_if<std::vector<double>>(&rule.value);
      if (!rule.type) given.clear();
      if (rule.type) given.erase(*rule.type);
      if (rule.type && numbers != nullptr) given[*rule.type] = numbers->at(0);
    }
  }
  return given;
}

/// NaN for a type whose particles differ.
ValuesByType found_by_type(const System& start, const std::vector<double>& values) {
  ValuesByType found;
  for (std::size_t i = 0; i < values.size(); ++i) {
    double& value = found.try_emplace(start.type_names[start.types[i]], values[i]).first->second;
    if (value != values[i]) value = NAN;
  }
  return found;
}

/// One particle, or a molecule about its mean position.
System pattern_of(const SourceConfig& config, const System& start, const SystemConfig& system) {
  const auto sets = [&](const char* name) {
    return std::ranges::count(config.attributes, name, &AttributeConfig::name) > 0;
  };
  const ValuesByType given_masses = given_by_type(system, "mass"),
                     given_charges = given_by_type(system, "charge");
  ValuesByType masses = given_masses, charges = given_charges;
  masses.merge(found_by_type(start, start.masses));
  charges.merge(found_by_type(start, start.charges));
  const auto require_one = [&](const ValuesByType& values, const std::string& type, const char* name) {
    if (!sets(name) && values.contains(type) && std::isnan(values.at(type)))
      throw ArgumentError("attributes",
                          fmt::format(R"(the particles of the type {} differ in {}, so it needs a "{}")",
                                      quote(type), name, name));
  };
  if (!config.what.file) require_one(masses, config.what.type, "mass");
  std::erase_if(masses, [](const auto& entry) { return std::isnan(entry.second); });
  if (sets("mass")) masses["all"] = 1;

  System pattern{.box = start.box,
                 .positions = {{}},
                 .charges = {0},
                 .types = {0},
                 .type_names = {config.what.type},
                 .units = start.units};
  if (config.what.file) {
    ReadOptions options = config.what.file_options;
    options.masses = masses;
    pattern = read_system(*config.what.file, start.units, options);
    join_molecules(pattern);
    Triple<double> sum{};
    for (std::size_t i = 0; i < pattern.ids.size(); ++i)
      sum += as_triple(pattern.positions[i] = pattern.box.unwrapped(pattern.positions[i], pattern.images[i]));
    for (Vector& position : pattern.positions)
      position = as_vector(as_triple(position) - sum * (1 / double(pattern.ids.size())));
    pattern.box = start.box;
    pattern.images.clear(), pattern.velocities.clear();
  }
  fill_masses(pattern, masses);
  const bool has_own_charges =
      std::ranges::any_of(pattern.charges, [](double charge) { return charge != 0; });
  const ValuesByType& new_charges = has_own_charges ? given_charges : charges;
  for (std::size_t i = 0; i < pattern.types.size(); ++i) {
    const std::string& type = pattern.type_names[pattern.types[i]];
    require_one(new_charges, type, "charge");
    if (given_masses.contains(type)) pattern.masses[i] = given_masses.at(type);
    if (!sets("charge") && new_charges.contains(type)) pattern.charges[i] = new_charges.at(type);
  }
  pattern.box.periodic = {false, false, false};
  return checked_system(std::move(pattern), Precision::full);
}

}  // namespace

ParticleSource SourceConfig::made_for(const System& start, const SystemConfig& system) const {
  ParticleSource made = source;
  made.make = [config = *this, pattern = place.blame([&] { return pattern_of(*this, start, system); })](
                  std::uint64_t /*number*/, std::uint64_t seed) {
    System one = pattern;
    apply_attributes(config.attributes, one, seed);
    const UnitFactors units = factors_of(one.units);
    for (std::uint32_t i = 0; i < one.ids.size(); ++i) {
      const double spread =
          one.masses[i] > 1e-90
              ? std::sqrt(units.boltzmann * config.temperature / (units.inertia * one.masses[i]))
              : 0;
      Triple<double> thermal =
          normal_noise<double>(stream_key(seed, Purpose::initial_velocities), 0, i) * spread;
      if (one.box.dimensions == 2) thermal.z = 0;
      one.velocities[i] = as_vector(as_triple(config.velocity) + thermal);
    }
    return one;
  };
  return made;
}

const std::vector<std::string> DrivingConfig::keys = {
    "shear_rate",  "shear_strain", "movements", "reflecting_walls",
    "thermostats", "sources",      "sinks",     "events"};

void DrivingConfig::read(const JsonCursor& owner, const std::filesystem::path& folder) {
  for (const std::string& key : keys) {
    if (owner.find(key)) places.insert_or_assign(key, owner.place());
  }
  const auto in_folder = [&](const auto& read_entry) {
    return [&](const JsonCursor& entry, const std::string& counter) {
      return read_entry(entry, counter, folder);
    };
  };
  if (owner.find("shear_rate") || owner.find("shear_strain"))
    driving.shear = owner.one_of_keys({"shear_rate", "shear_strain"}) == "shear_rate"
                        ? Shear{read_ramp(owner.at("shear_rate"))}
                        : Shear{0, read_formula(owner.at("shear_strain"))};
  if (const auto entries = owner.find("movements")) {
    driving.movements = entries->map([](const JsonCursor& entry) {
      entry.allow_keys({"on", "velocity", "displacement", "rotation"});
      return MovingSet{entry.at("on").name(), read_movement(entry)};
    });
  }
  if (const auto entries = owner.find("reflecting_walls")) {
    driving.reflecting_walls = entries->map([&](const JsonCursor& entry) {
      entry.allow_keys({"on", "wall", "no_slip"});
      MovingWall wall = read_wall(entry.at("wall"), folder);
      return ReflectingWall{read_subject(entry), std::move(wall.shape), wall.movement,
                            read_flag(entry, "no_slip")};
    });
  }
  if (const auto entries = owner.find("thermostats"))
    driving.thermostats = read_counted(*entries, "heat", read_thermostat);
  if (const auto entries = owner.find("sources"))
    sources = read_counted(*entries, "inserted", in_folder(read_particle_source));

  std::vector<Event>& events = driving.events;
  std::vector<Event> sinks(events.end() - std::ptrdiff_t(sink_count), events.end());
  events.resize(events.size() - sink_count);
  if (const auto entries = owner.find("events"))
    events = read_counted(*entries, "events", in_folder(read_event));
  if (const auto entries = owner.find("sinks"))
    sinks = read_counted(*entries, "removed", in_folder(read_sink));
  events.insert(events.end(), sinks.begin(), sinks.end());
  sink_count = sinks.size();
}

void DrivingConfig::make_sources(Simulation& simulation, const SystemConfig& system) {
  driving.sources.clear();
  const System start = sources.empty() ? System() : simulation.state();
  for (const SourceConfig& source : sources) driving.sources.push_back(source.made_for(start, system));
}

void DrivingConfig::apply_to(Simulation& simulation, const Span& stage, double time) const {
  Driving now = scheduled(driving, stage);
  for (ParticleSource& source : now.sources) source.first_step = stage.first_step;
  for (MovingSet& moving : now.movements) moving.start_time = time;
  try {
    simulation.set_driving(now);
  } catch (const ArgumentError& error) {
    std::string text = error.what();
    std::string key = text.substr(0, text.find_first_of("[.:"));
    for (std::size_t k = 0; k < sink_count; ++k) {
      if (const std::string entry = fmt::format("events[{}]", now.events.size() - sink_count + k);
          text.starts_with(entry)) {
        text.replace(0, entry.size(), fmt::format("sinks[{}]", k));
        key = "sinks";
      }
    }
    if (!places.contains(key)) throw;
    const std::size_t colon = text.find(": ");
    places.at(key).blame([&] { throw ArgumentError(text.substr(0, colon), text.substr(colon + 2)); });
  }
}

std::vector<std::string> DrivingConfig::counters() const {
  std::vector<std::string> names;
  for (const Thermostat& entry : driving.thermostats) names.push_back(entry.counter);
  for (const SourceConfig& entry : sources) names.push_back(entry.source.counter);
  for (const Event& entry : driving.events) names.push_back(entry.counter);
  return names;
}

}  // namespace forcelink
