#include "config/interaction_config.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "config/lammps_config.hpp"
#include "config/matrix_config.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Path = std::filesystem::path;
using Scope = decltype(InteractionConfig::scope);

/// In the order of Bonded.
constexpr std::array<std::string_view, 4> bonded_keys = {"bonds", "angles", "dihedrals", "impropers"};

void allow_entry_keys(const JsonCursor& entry) {
  entry.allow_keys({"name",      "force",        "model",     "energy_formula", "force_formula",
                    "source",    "source_text",  "constants", "between",        "on",
                    "from",      "wall",         "bonds",     "angles",         "dihedrals",
                    "impropers", "cutoff",       "shift",     "switch",         "params",
                    "per_type",  "mix",          "tail",      "long_range",     "bonded_weights",
                    "ends",      "lammps_style", "coeffs",    "dielectric"});
}

Scope read_scope(const JsonCursor& entry, const Path& folder) {
  const std::string key = entry.one_of_keys({"between", "on", "bonds", "angles", "dihedrals", "impropers"});
  const JsonCursor value = entry.at(key);
  if (key != "on") refuse_keys(entry, {"wall", "from"}, fmt::format(R"(goes with "on", not with "{}")", key));
  if (key != "angles" && key != "dihedrals")
    refuse_keys(entry, {"ends"}, fmt::format(R"(goes with "angles" or "dihedrals", not with "{}")", key));
  std::optional<BondedWeights> weights;
  if (const auto given = entry.find("bonded_weights")) weights = read_bonded_weights(*given);
  if (key == "between") {
    value.expect_size(2);
    return PairConfig{value.at(0).name(), value.at(1).name(), read_cutoff(entry),
                      read_ending(entry), /*one_way=*/false,  weights};
  }
  refuse_keys(entry, {"tail", "long_range"}, fmt::format(R"(goes with "between", not with "{}")", key));
  if (const auto from = entry.find("from")) {
    refuse_keys(entry, {"wall"}, R"(does not go with "from")");
    return PairConfig{value.name(),       from->name(),     read_cutoff(entry),
                      read_ending(entry), /*one_way=*/true, weights};
  }

  if (key == "on") refuse_keys(entry, {"per_type"}, R"(goes with "between" or bonded groups, not with "on")");
  refuse_keys(entry, {"mix", "bonded_weights"}, fmt::format(R"(goes with "between", not with "{}")", key));
  if (const auto wall = entry.find("wall"))
    return WallConfig{value.name(), read_wall(*wall, folder), read_cutoff(entry), read_ending(entry)};

  refuse_keys(entry, {"cutoff", "shift", "switch"}, R"(goes with "between" or "wall")");
  if (key == "on") return FieldConfig{value.name()};
  const std::optional<JsonCursor> ends = entry.find("ends");
  return BondedConfig{static_cast<Bonded>(std::ranges::find(bonded_keys, key) - bonded_keys.begin()),
                      value.name(), ends && ends->boolean()};
}

struct NameOfForce {
  std::string operator()(const std::string& name) const { return name; }
  std::string operator()(const Member& member) const { return member.family; }
  std::string operator()(const Formula& /*formula*/) const { return "formula"; }
  std::string operator()(const Function& /*function*/) const { return "function"; }
  std::string operator()(const Source& source) const {
    const std::string name = std::visit(*this, source.force);
    return name.empty() ? source.file.stem().string() : name;
  }
};

struct WordsForScope {
  std::string operator()(const PairConfig& pair) const {
    if (pair.one_way) return fmt::format("on {} from {}", quote(pair.set1), quote(pair.set2));
    return fmt::format("between {} and {}", quote(pair.set1), quote(pair.set2));
  }
  std::string operator()(const FieldConfig& field) const { return "on " + quote(field.set); }
  std::string operator()(const WallConfig& wall) const { return "between a wall and " + quote(wall.set); }
  std::string operator()(const BondedConfig& bonded) const {
    return fmt::format("on {}{} {}", bonded.is_on_ends ? "the ends of " : "",
                       bonded_keys.at(static_cast<std::size_t>(bonded.groups)), quote(bonded.type));
  }
};

}  // namespace

std::string read_interaction_name(const JsonCursor& entry) {
  const std::optional<JsonCursor> name = entry.find("name");
  if (!name) return {};
  if (name->string().empty()) name->fail_expected("a name");
  return name->string();
}

Cutoff read_cutoff(const JsonCursor& entry) {
  const std::optional<JsonCursor> cutoff = entry.find("cutoff");
  if (!cutoff) return {};
  if (cutoff->is_string()) {
    read_choice(*cutoff, "cutoff", {"none"});
    return Cutoff::none();
  }
  if (std::optional<PerPair> matrix = read_matrix(*cutoff)) return std::move(*matrix);
  if (!is_object(*cutoff)) return cutoff->number();
  cutoff->allow_keys({"attribute", "times", "max"});
  const JsonCursor attribute = cutoff->at("attribute");
  if (attribute.string().empty()) attribute.fail_expected("an attribute's name");
  Cutoff result(attribute.string(), 1);
  if (const auto times = cutoff->find("times")) result.times = read_positive(*times);
  if (const auto max = cutoff->find("max")) result.distance = read_positive(*max);
  return result;
}

LongRange read_long_range(const JsonCursor& long_range) {
  long_range.allow_keys({"accuracy"});
  const std::optional<JsonCursor> accuracy = long_range.find("accuracy");
  return accuracy ? LongRange{accuracy->number()} : LongRange{};
}

Ending read_ending(const JsonCursor& entry, bool with_long_range) {
  Ending ending = Shift::no;
  std::string chosen;
  const auto choose = [&](const char* key, const Ending& its) {
    if (!chosen.empty())
      entry.at(key).fail(fmt::format(R"(does not go with "{}": {})", chosen,
                                     std::holds_alternative<Switch>(its)
                                         ? "the switch takes the energy to 0 by itself"
                                         : "it carries the force on past the cutoff"));
    chosen = key;
    ending = its;
  };
  if (const auto shift = entry.find("shift"); shift && shift->boolean()) choose("shift", Shift::yes);
  if (const auto start = entry.find("switch")) choose("switch", Switch{start->number()});
  if (const auto tail = entry.find("tail"); tail && tail->boolean()) choose("tail", Tail{});
  if (const auto long_range = entry.find("long_range"); long_range && with_long_range)
    choose("long_range", read_long_range(*long_range));
  return ending;
}

BondedWeights read_bonded_weights(const JsonCursor& weights) { return read_vector(weights); }

std::string InteractionConfig::force_name() const {
  return label.empty() ? std::visit(NameOfForce{}, potential.force) : label;
}

std::string InteractionConfig::description() const {
  return quote(force_name()) + ' ' + std::visit(WordsForScope{}, scope);
}

void InteractionConfig::add_to(Simulation& simulation, const Span& stage) const {
  const Parameters params = scheduled(potential.params, stage);
  place.blame([&] {
    if (const auto* const pair = std::get_if<PairConfig>(&scope)) {
      const auto add = pair->one_way ? &Simulation::add_one_way : &Simulation::add_interaction;
      (simulation.*add)(pair->set1, pair->set2, potential.force, pair->cutoff, params, pair->ending);
      try {
        if (pair->bonded_weights)
          simulation.set_bonded_weights(simulation.interaction_count() - 1, *pair->bonded_weights);
      } catch (const InputError&) {
        simulation.remove_interaction(simulation.interaction_count() - 1);
        throw;
      }
    } else if (const auto* const bonded = std::get_if<BondedConfig>(&scope)) {
      const auto add = bonded->is_on_ends ? &Simulation::add_on_ends : &Simulation::add_bonded;
      (simulation.*add)(bonded->groups, bonded->type, potential.force, params);
    } else if (const auto* const wall = std::get_if<WallConfig>(&scope)) {
      simulation.add_wall(wall->set, wall->wall.shape, potential.force, wall->cutoff, params, wall->ending);
      try {
        simulation.set_wall_movement(simulation.interaction_count() - 1, wall->wall.movement);
      } catch (const InputError& error) {
        simulation.remove_interaction(simulation.interaction_count() - 1);
        throw ArgumentError("wall", error.what());
      }
    } else {
      simulation.add_field(std::get<FieldConfig>(scope).set, potential.force, params);
    }
  });
}

std::vector<InteractionConfig> read_interaction(const JsonCursor& entry, LammpsEntries& lammps) {
  allow_entry_keys(entry);
  if (entry.find("lammps_style")) return lammps.read_interactions(entry);
  refuse_keys(entry, {"coeffs", "dielectric"}, R"(goes with "lammps_style"; a force takes "params")");
  InteractionConfig interaction{
      entry.place(), read_interaction_name(entry), read_scope(entry, lammps.folder()), {}};
  interaction.potential =
      read_force(entry, lammps.folder(), std::holds_alternative<PairConfig>(interaction.scope));
  return {std::move(interaction)};
}

ForceConfig read_replacement(const JsonCursor& entry, const Path& folder) {
  allow_entry_keys(entry);
  refuse_keys(entry,
              {"name", "between", "on", "from", "wall", "bonds", "angles", "dihedrals", "impropers", "cutoff",
               "shift", "switch", "tail", "long_range", "bonded_weights", "ends"},
              "an interaction keeps this when its force is replaced; leave the key out");
  refuse_keys(entry, {"lammps_style", "coeffs", "dielectric"},
              "a LAMMPS style cannot replace a force; add it as a new interaction");
  return read_force(entry, folder, /*must_mix=*/false);
}

}  // namespace forcelink
