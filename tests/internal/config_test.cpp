// The config's "system" key, and the JSON Schema against the parser.
#include <algorithm>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "config/config.hpp"
#include "support/files.hpp"

namespace forcelink {
namespace {

using Json = nlohmann::json;
using Words = std::set<std::string>;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

const std::filesystem::path docs = FORCELINK_EXAMPLES "/../../docs";

/// Between them, these use every key of the schema. They need only parse.
std::vector<Json> samples() {
  const Json whole = Json::parse(R"({
    "$schema": "config.schema.json", "version": 1, "units": "lj", "plugins": ["p"], "seed": 1, "skin": 0.3,
    "system": {"file": "a.data"}, "exclude": ["1-2"], "integrator": {"kind": "nve", "dt": 1, "frozen": ["a"]},
    "constraints": [{"bonds": 1, "length": 1}, {"angles": "all", "angle": 2}], "rigid": ["a"],
    "sets": {"a": {"types": ["A", 2]}, "b": {"ids": [1]}, "c": {"region": {"min": [0, null, 0], "max": null}}},
    "interactions": [
      {"name": "n", "force": "f", "model": 0, "between": ["a", 1], "cutoff": 2, "shift": true,
       "params": {"a": 1, "b": {"from": 0, "to": 1, "steps": 5}, "c": true, "d": "text", "e": [1]}},
      {"force": "f", "between": [1, 1], "long_range": {"accuracy": 1e-4}, "bonded_weights": [0, 0, 1]},
      {"force": "f", "between": [1, 1], "tail": true},
      {"source_text": "text", "between": [1, 1]},
      {"source": "s.cu", "constants": {"N": 1}, "between": [1, 1], "cutoff": 2, "switch": 1,
       "per_type": {"A": {"sigma": {"from": 1, "to": 2}}}, "mix": "geometric"},
      {"force": "f", "between": [1, 1], "cutoff": 2, "per_type": {"A": {"a": 1}}, "mix": {"a": "arithmetic"}},
      {"force": "f", "on": 1, "from": 2}, {"force": "f", "between": [1, 1], "cutoff": "none"},
      {"force": "f", "between": [1, 1], "cutoff": {"attribute": "diameter", "times": 2, "max": 3}},
      {"energy_formula": "r", "force_formula": "-1", "bonds": "all"},
      {"force": "f", "angles": 1}, {"force": "f", "dihedrals": 1}, {"force": "f", "impropers": 1},
      {"force": "f", "on": 1, "cutoff": 1, "wall": {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}},
      {"force": "f", "on": 1, "cutoff": 1, "wall": {"sphere": {"center": [0, 0, 0], "radius": 1, "side": "inside"}}},
      {"force": "f", "on": 1, "cutoff": 1,
       "wall": {"cylinder": {"point": [0, 0, 0], "axis": [0, 0, 1], "radius": 1, "side": "outside"}}}],
    "stages": [
      {"name": "s", "steps": 1, "thermalize": 1, "interactions": [{"force": "f", "on": 1}], "box": {"scale": 2}},
      {"steps": 1, "integrator": {"kind": "fire", "dt": 1, "force_tolerance": 1, "max_move": 1, "frozen": []}},
      {"steps": 1, "box": {"density": 1}, "integrator": {"kind": "langevin", "dt": 1, "damping": 1,
       "temperature": {"from": 1, "to": 2}, "rotational_damping": 1, "frozen": [], "unthermostatted": ["a"]}},
      {"steps": 1, "box": {"packing_fraction": 0.64}},
      {"steps": 1, "box": {"lengths": [1, 1, null]}, "integrator": {"kind": "brownian", "dt": 1, "damping": 1,
       "temperature": 1, "rotational_damping": 1, "frozen": [], "unthermostatted": []}},
      {"steps": 1, "integrator": {"kind": "nvt", "dt": 1, "temperature": 1, "tau": 1,
       "frozen": [], "unthermostatted": []}},
      {"steps": 1, "integrator": {"kind": "npt", "dt": 1, "temperature": 1, "tau": 1, "tau_p": 1,
       "pressure": {"xy": 1, "z": {"from": 1, "to": 2}}, "frozen": [], "unthermostatted": []}},
      {"steps": 1, "integrator": {"kind": "npt", "dt": 1, "temperature": 1, "tau": 1, "tau_p": 1,
       "pressure": {"from": 1, "to": 2}, "tilts": true}},
      {"steps": 1, "integrator": {"kind": "fire", "dt": 1, "force_tolerance": 1, "pressure": 0, "tilts": true}}],
    "output": {
      "log": {"file": "log.csv", "every": 1, "add": ["box"]}, "trajectory": {"file": "t.gsd", "every": 1},
      "checkpoint": {"file": "c.ckpt", "every": 1}, "final": {"file": "f.data"}, "report": {"file": "r.html"},
      "rdf": {"file": "rdf.csv", "every": 1, "range": 1, "bins": 9, "pairs": [["a", "b"]], "stage": "s"},
      "msd": {"file": "msd.csv", "every": 1, "sets": ["a"], "stage": "s"}}})");
  const Json systems = Json::parse(R"([
    {"file": "a.data", "frame": -1, "atom_style": "full", "velocity_unit": "A/fs", "ignore": ["coeffs"],
          "types": [{"name": 1, "mass": 1, "charge": 0}], "attributes": {
      "a": 1, "b": [1, 2, 3], "c": {"uniform": [0, 1]}, "d": {"normal": [0, 1], "min": 0, "max": 1},
      "e": {"lognormal": [1, 1], "min": 0, "max": 1}, "f": {"power_law": [1, 2], "exponent": -3},
      "g": {"per_type": {"A": 1}}, "mass": {"density": 1}, "orientation": "random"}},
    {"lattice": "hex", "cells": [2, 2], "density": 1, "box": [9, null], "jitter": 0.1,
     "attributes": {"orientation": {"per_type": {"A": [1, 0, 0, 0]}}}},
    {"lattice": "hex", "cells": [2, 2], "density": 1, "types": [{"name": "A", "fraction": 1, "mass": 1, "charge": 0}]},
    {"lattice": "hex", "cells": [1, 1], "constant": 1, "c_over_a": 2, "basis": [{"type": "A", "at": [0, 0]}]},
    {"random": 9, "density": 1, "min_distance": 0.5, "margin": 1, "types": []},
    {"molecules": [{"file": "a.data", "count": 2, "frame": 0, "atom_style": "atomic", "ignore": ["coeffs"]},
                   {"type": "B", "count": 2}], "density": 0.01, "min_distance": 1, "margin": 1, "types": []},
    {"molecules": [{"type": "B", "count": 2}], "lengths": [5, 5], "attributes": {}},
    {"random": 9, "lengths": [5, 5], "attributes": {}},
    {"chains": [{"count": 1, "blocks": [{"type": "A"}]}], "density": 1, "margin": 1, "types": [], "attributes": {}},
    {"chains": [{"count": 1, "blocks": [{"type": "A", "length": 4}], "bond_length": 1, "min_second_distance": 1,
                 "bonds": 1, "angles": 1, "dihedrals": 1}], "lengths": [5, 5]}])");
  std::vector<Json> result = {whole};
  for (Json system : systems) {
    system.update(Json::parse(
        R"({"dimensions": 2, "periodic": [true, false], "replicate": [1, 2], "temperature": 1})"));
    result.push_back({{"system", system}, {"steps", 1}});
  }
  result.push_back(Json::parse(testing::read_file(FORCELINK_FROZEN "/v2/configs/measured.json")));
  Json driven =
      Json::parse(R"({"system": {"file": "a.data"}, "steps": 1, "integrator": {"kind": "nve", "dt": 1},
    "shear_rate": 1,
    "movements": [{"on": "a", "velocity": [0, 0, 0], "rotation": {"rate": 1, "axis": [0, 0, 1], "center": [0, 0, 0]}},
                  {"on": "a", "displacement": ["t", 0, 0], "rotation": {"angle": "t"}}],
    "reflecting_walls": [{"on": "a", "no_slip": true, "wall": {"box": {"min": [0, 0, 0], "max": [1, 1, 1], "side": "inside"},
                          "velocity": [0, 0, 1], "rotation": {"rate": 1}}}],
    "interactions": [{"force": "f", "on": 1, "wall": {"cone": {"from": [0, 0, 0], "to": [0, 0, 1], "radii": [1, 2]},
                      "displacement": ["t", 0, 0]}},
                     {"force": "f", "on": 1, "wall": {"mesh": {"scale": 1, "offset": [0, 0, 0]}}}],
    "thermostats": [{"name": "n", "kind": "langevin", "temperature": 1, "damping": 1, "on": "a", "region": {"min": [0, 0, 0], "max": null}},
                    {"kind": "rescale", "temperature": 1, "tau": 1, "axes": "x", "profile": [1, 1, 1]},
                    {"kind": "heat", "power": 1}],
    "sources": [{"name": "n", "type": "A", "region": {}, "rate": 1, "every": 1, "count": 1, "attributes": {},
                 "velocity": [0, 0, 0], "temperature": 1, "min_distance": 1, "when_full": "skip"},
                {"file": "a.data", "frame": 0, "atom_style": "full", "ignore": ["coeffs"], "region": {}, "rate": 1}],
    "sinks": [{"name": "n", "on": "a", "region": {"min": [0, 0, 0]}, "every": 1}, {"when": "k", "params": {}}, {"rate": 1}],
    "events": [{"name": "n", "between": [1, 1], "cutoff": 1, "every": 1, "when": 1, "params": {}, "bond": 1, "angles": 1, "valence": 1},
               {"bonds": 1, "rate": 1, "break": true, "become": {"A": "B"}}, {"on": 1, "plugin": "p", "remove": true},
               {"on": 1, "source": "s.cu", "constants": {}, "divide": {"distance": 1, "scale": {}, "assign": {}}},
               {"on": 1, "source_text": "text", "remove": true}],
    "observables": {"f": {"wall_force": "x", "interaction": 0}, "g": {"wall_torque": "x", "interaction": 0}}})");
  driven["interactions"][1]["wall"]["mesh"]["file"] =
      FORCELINK_FROZEN "/v2/configs/blade.stl";  // which the parser reads
  result.push_back(driven);
  driven.erase("steps"), driven.erase("shear_rate");
  driven["shear_strain"] = "t";
  driven["stages"] =
      Json::parse(R"([{"steps": 1, "shear_strain": "t", "box": {"strain_rates": [1, null, null]}},
    {"steps": 1, "shear_rate": 1, "movements": [], "reflecting_walls": [], "thermostats": [], "sources": [], "sinks": [], "events": []}])");
  result.push_back(driven);
  Json held = Json::parse(testing::read_file(FORCELINK_FROZEN "/v2/configs/held.json"));
  for (const char* const list : {"constraints", "interactions"})
    held[list][0]["coeffs"] = FORCELINK_FROZEN "/v2/configs/bent.data";  // which the parser reads
  result.push_back(held);
  return result;
}

/// What the parser says against a config; empty if it takes it.
std::string complaint(const Json& config) {
  try {
    read_config(ConfigText{config.dump()}, Overrides{});
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

/// The words that the parser offers when it meets an unknown key or choice.
Words offered(const Json& config) {
  const std::string message = complaint(config), opening = "(valid here: ";
  Words words;
  if (const std::size_t start = message.find(opening); start != std::string::npos) {
    std::istringstream list(message.substr(start + opening.size()));
    for (std::string word; list >> word;) words.insert(word.substr(0, word.size() - 1));  // less "," or ")"
  }
  return words;
}

Words keys_of(const Json& object) {
  Words keys;
  for (const auto& member : object.items()) keys.insert(member.key());
  return keys;
}

/// Walks a sample and the schema side by side, and spoils the sample at each place to ask the parser.
class SchemaWalk {
 public:
  const Json schema = Json::parse(testing::read_file(docs / "config.schema.json"));

  void compare(const Json& sample) {
    ASSERT_EQ(complaint(sample), "");
    compare(sample, Json::json_pointer(), {&schema});
  }

  /// The keys and lists of choices in the schema that no sample has reached.
  [[nodiscard]] std::vector<std::string> unreached() const {
    Words places;
    const Json leaves = schema.flatten();
    for (const auto& leaf : leaves.items()) {
      for (Json::json_pointer at(leaf.key()); !at.empty(); at.pop_back()) {
        const bool is_key = !at.parent_pointer().empty() && at.parent_pointer().back() == "properties";
        if ((is_key || schema.at(at).contains("enum")) && !reached_.contains(&schema.at(at)))
          places.insert(at.to_string());
      }
    }
    return {places.begin(), places.end()};
  }

 private:
  using Rules = std::vector<const Json*>;

  static bool has_type(const Json& value, const Json& type) {
    if (type.is_array())
      return std::ranges::any_of(type, [&](const Json& one) { return has_type(value, one); });
    return type == "integer" ? value.is_number_integer() : type == value.type_name();
  }

  /// Adds `rule` and those that it leads to. Returns whether `value` has the shape that they ask for, which
  /// is enough to choose among alternatives.
  bool gather(const Json& rule, const Json& value, Rules& rules) const {
    rules.push_back(&rule);
    if (rule.contains("type") && !has_type(value, rule["type"])) return false;
    for (const Json& key : rule.value("required", Json::array())) {
      if (!value.contains(key.get<std::string>())) return false;
    }
    const Json::json_pointer kind("/properties/kind/const");
    if (rule.contains(kind) && rule[kind] != value.at("kind")) return false;
    if (rule.contains("$ref") &&
        !gather(schema.at(Json::json_pointer(rule["$ref"].get<std::string>().substr(1))), value, rules))
      return false;
    if (!rule.contains("anyOf")) return true;
    const std::size_t before = rules.size();
    for (const Json& alternative : rule["anyOf"]) {
      if (gather(alternative, value, rules)) return true;
      rules.resize(before);
    }
    return false;
  }

  void compare(const Json& sample, const Json::json_pointer& at, const Rules& given) {
    const Json& value = sample.at(at);
    Rules rules;
    EXPECT_FALSE(given.empty()) << "the schema says nothing of " << at.to_string();
    for (const Json* rule : given)
      EXPECT_TRUE(gather(*rule, value, rules)) << "the schema refuses " << at.to_string();
    reached_.insert(rules.begin(), rules.end());

    if (value.is_string()) compare_choices(sample, at, rules);
    if (value.is_object()) compare_keys(sample, at, rules);
    if (!value.is_structured()) return;
    for (const auto& member : value.items()) {
      Rules inner;
      for (const Json* rule : rules) {
        for (const auto& path : {Json::json_pointer("/properties") / member.key(),
                                 Json::json_pointer(value.is_array() ? "/items" : "/additionalProperties")}) {
          if (!rule->contains(path) || !rule->at(path).is_object()) continue;
          inner.push_back(&rule->at(path));
          break;
        }
      }
      compare(sample, at / member.key(), inner);
    }
  }

  static void compare_choices(Json spoilt, const Json::json_pointer& at, const Rules& rules) {
    // The config itself names the stages that there are to choose from.
    if (at.back() == "stage" || at.back() == "until" || at.to_string() == "/stages/0/name") return;
    Words choices;
    for (const Json* rule : rules) choices.merge(rule->value("enum", Words{}));
    spoilt[at] = "?";
    Words words = offered(spoilt);
    if (at.back() == "mix")
      words.insert({"arithmetic", "lorentz_berthelot"});  // one is for LAMMPS's styles alone
    EXPECT_EQ(words, choices) << at.to_string();
  }

  static void compare_keys(const Json& sample, const Json::json_pointer& at, const Rules& rules) {
    for (const Json* rule : rules) {
      if (rule->value("additionalProperties", Json()) == false) {
        Json spoilt = sample;
        spoilt[at / "?"] = 0;
        EXPECT_EQ(offered(spoilt), keys_of(rule->at("properties"))) << at.to_string();
      }
    }
    // "required" also chooses among alternatives, and another may serve if the rule has no keys of its own.
    for (const Json* rule : rules) {
      if (!rule->contains("properties")) continue;
      for (const std::string& key : rule->value("required", Words{})) {
        Json spoilt = sample;
        spoilt[at].erase(key);
        EXPECT_NE(complaint(spoilt), "") << "the parser does not need " << (at / key).to_string();
      }
    }
  }

  std::set<const Json*> reached_;
};

TEST(Schema, HasTheKeysAndTheChoicesThatTheParserTakes) {
  SchemaWalk walk;
  for (const Json& sample : samples()) walk.compare(sample);
  EXPECT_THAT(walk.unreached(), IsEmpty());

  const Json& integrator = walk.schema.at("$defs").at("integrator");
  EXPECT_EQ(integrator.at("anyOf").size(), integrator.at("properties").at("kind").at("enum").size());
}

class SystemKey : public ::testing::Test {
 protected:
  SystemKey() {
    // A bond across the z faces, in a box of side 10, and the same particles in a plane.
    const std::string header =
        "title\n\n2 atoms\n1 bonds\n1 atom types\n1 bond types\n0 10 xlo xhi\n0 10 ylo yhi\n"
        "0 10 zlo zhi\n\nMasses\n\n1 4\n\nAtoms # bond\n\n";
    const std::string bonds = "\nBonds\n\n1 1 1 2\n";
    folder.write("pair.data", header + "1 1 1 1 1 9.5 2 0 3\n2 1 1 1 1 0.5 2 0 4\n" + bonds);
    folder.write("flat.data", header + "1 1 1 1 1 0 0 0 1\n2 1 1 2 1 0 0 0 1\n" + bonds);
  }

  [[nodiscard]] System build(const std::string& system, Units units = Units::lj,
                             std::uint64_t seed = 1) const {
    return build_system(
        read_config(ConfigText{R"({"system": {)" + system + "}}", folder.path()}, Overrides{}).system, units,
        seed);
  }

  void expect_refused(const std::string& system, const std::string& message) const {
    EXPECT_THAT([&] { return build(system); },
                ThrowsMessage<InputError>(StartsWith("config: system" + message)));
  }

  testing::TemporaryFolder folder;
};

TEST_F(SystemKey, GivesWhatTheApiDoes) {
  const auto expect_same = [&](const std::string& keys, const System& expected) {
    const System system = build(keys, Units::lj, 7);
    EXPECT_EQ(system.positions, expected.positions) << keys;
    EXPECT_EQ(system.velocities, expected.velocities) << keys;
    EXPECT_EQ(system.masses, expected.masses) << keys;
    EXPECT_EQ(system.charges, expected.charges) << keys;
    EXPECT_EQ(system.bonds.type_names, expected.bonds.type_names) << keys;
    EXPECT_EQ(system.angles.type_names, expected.angles.type_names) << keys;
    EXPECT_EQ(system.dihedrals.type_names, expected.dihedrals.type_names) << keys;
  };
  expect_same(R"("lattice": "fcc", "cells": [2, 3, 4], "density": 0.8, "temperature": 1.4)",
              make_lattice({"fcc", {2, 3, 4}, 0.8, 1.4, 7}));
  expect_same(
      R"("random": 20, "lengths": [9, 8], "dimensions": 2, "periodic": [true, false], "margin": 0.2,
                 "min_distance": 1, "types": [{"name": 1, "fraction": 0.3, "mass": 2, "charge": -1}, {"name": 2}])",
      make_packing({20, {{}, Vector{9, 8}, {true, false}, 2, 0.2}, 1, {{"1", 0.3, 2, -1}, {"2"}}, 7}));
  expect_same(
      R"("chains": [{"count": 2, "blocks": [{"type": "A", "length": 4}, {"type": "B"}], "bond_length": 0.9,
                 "min_second_distance": 1.1, "bonds": "b", "angles": "a", "dihedrals": "d"}], "density": 0.5)",
      make_chains({{{2, {{"A", 4}, {"B"}}, 0.9, 1.1, "b", "a", "d"}}, {0.5}, {}, 7}));
}

TEST_F(SystemKey, OpensAndCopiesAFileAndThenDrawsVelocitiesInItsUnits) {
  const System system = build(
      R"("file": "pair.data", "periodic": [true, true, false], "replicate": [2, 1, 1], "temperature": 300)",
      Units::metal);
  ASSERT_EQ(system.positions.size(), 4U);
  EXPECT_THAT(system.box.periodic, ElementsAre(true, true, false));
  EXPECT_EQ(system.positions[1][2] - system.positions[0][2], 1);
  EXPECT_EQ(system.box.unwrapped(system.positions[0], system.images[0])[0], 21);
  EXPECT_EQ(system.images[0][2], 0);
  EXPECT_NE(system.velocities[0], system.velocities[2]);
  double squares = 0;
  for (const auto& [x, y, z] : system.velocities) squares += x * x + y * y + z * z;
  EXPECT_NEAR(0.004 * squares * 1e4 / (9 * 8.314462618), 300, 1e-6);  // M v^2 / (9 R), in the SI
}

TEST_F(SystemKey, MakesAFileFlat) {
  const System system =
      build(R"("file": "flat.data", "dimensions": 2, "replicate": [1, 3], "temperature": 1)");
  EXPECT_EQ(system.box.volume(), 300);
  EXPECT_EQ(system.velocities[5][2], 0);
  EXPECT_EQ(system.images[5], Image{});
}

TEST_F(SystemKey, ErrorsHaveTheirPlace) {
  expect_refused(R"("latice": "sc")", R"(: unknown key "latice"; the nearest is "lattice")");
  expect_refused(R"("file": "pair.data", "random": 5)", ": expected exactly one of");
  expect_refused(R"("file": "pair.data", "density": 1)", R"(.density: does not go with "file")");
  expect_refused(R"("file": "gone.data")", ".file: ");
  expect_refused(R"("file": "pair.data", "dimensions": 2)", ".dimensions: cannot be 2");
  expect_refused(R"("file": "pair.data", "periodic": [true, false])", ".periodic: expected an array of 3");
  expect_refused(R"("file": "pair.data", "replicate": [1e4, 1e4, 1e4])",
                 ".replicate: the copies have too many");
  expect_refused(R"("file": "pair.data", "temperature": -1)", ".temperature: ");
  expect_refused(R"("lattice": "hex", "cells": [2, 2, 2], "density": 1)", ".cells: expected an array of 2");
  expect_refused(R"("lattice": "sc", "cells": [2, 2], "density": 1, "dimensions": 2)", ".dimensions: ");
  expect_refused(R"("lattice": "sc", "cells": [1e5, 1e4, 1e4], "density": 1)", ".cells: ");
  expect_refused(R"("random": 1e10, "density": 1)", ".random: 10000000000 particles are too many");
  expect_refused(R"("random": 5, "density": 1, "types": [{"name": "A", "mass": -1}])", ".types[0].mass: ");
  expect_refused(R"("chains": [{"count": 1, "blocks": []}], "density": 1)", ".chains[0].blocks: ");
}

TEST_F(SystemKey, TheManualsExamplesWork) {
  for (const char* name : {"melt.data", "water.data"})
    std::filesystem::copy(folder.path() / "pair.data", folder.path() / name);
  const std::string manual = testing::read_file(docs / "starting.md"), opening = "```json\n";
  int examples = 0;
  for (std::size_t at = manual.find(opening); at != std::string::npos;
       at = manual.find(opening, at), ++examples) {
    at += opening.size();
    const ConfigText text{manual.substr(at, manual.find("```", at) - at), folder.path()};
    EXPECT_GT(build_system(read_config(text, Overrides{}).system, Units::lj, 1).positions.size(), 10U)
        << text.json;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace forcelink
