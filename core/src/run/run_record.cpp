#include "run/run_record.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/json_file.hpp"
#include "simulation/internals.hpp"
#include "text/packing.hpp"

namespace forcelink {
namespace {

using Json = nlohmann::json;

void list_fields(auto& record, auto& archive) {
  auto& box = record.stage.box;
  archive(record.stage.index, record.stage.step, record.converged, box.origin, box.edges);
}

/// Turns a config with no "stages" into the same with one.
void make_staged(Json& config) {
  if (config.contains("stages")) return;
  Json stage = Json::object();
  if (config.contains("steps")) stage["steps"] = config["steps"];
  config.erase("steps");
  config["stages"] = Json::array({stage});
}

/// What of a config has a say in the steps up to the end of `stage`.
Json course_of(Json course, std::size_t stage, bool length_matters) {
  for (const char* const key :
       {"$schema", "version", "plugins", "skin", "output", "quantities", "observables"})
    course.erase(key);
  // The checkpoint has the particles, and they are compared themselves.
  if (const auto system = course.find("system"); system != course.end() && system->is_object()) {
    for (const char* const key : {"types", "atom_style", "frame", "velocity_unit", "ignore"})
      system->erase(key);
  }
  if (course.value("units", Json()) == "lj") course.erase("units");
  if (course.value("exclude", Json()) == Json::array()) course.erase("exclude");
  Json* present = &course;
  if (course.contains("stages")) {
    auto& stages = course["stages"].get_ref<Json::array_t&>();
    stages.resize(stage + 1, Json::object());
    for (Json& entry : stages) entry.erase("name");
    present = &stages.back();
  }
  if (!length_matters) present->erase("steps");
  return course;
}

std::string abridged(const Json& value) {
  constexpr std::size_t longest = 60;
  const std::string text = value.is_null() ? "left out" : value.dump(-1, ' ', /*ensure_ascii=*/true);
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

/// Fails at the first difference.
void compare(const Json& then, const Json& now, const Place& place) {
  if (then == now) return;
  if (then.is_object() && now.is_object()) {
    for (const Json* const side : {&then, &now}) {
      for (const auto& member : side->items())
        compare(then.value(member.key(), Json()), now.value(member.key(), Json()),
                place.member(member.key()));
    }
  } else if (then.is_array() && now.is_array() && then.size() == now.size()) {
    for (std::size_t index = 0; index < now.size(); ++index)
      compare(then[index], now[index], place.element(index));
  } else {
    place.fail(fmt::format("was {}, and is now {}", abridged(then), abridged(now)));
  }
}

template <std::size_t size> bool same(const Groups<size>& a, const Groups<size>& b) {
  return a.members == b.members && a.types == b.types && a.type_names == b.type_names;
}

bool same_particles(const System& a, const System& b) {
  return a.ids == b.ids && a.types == b.types && a.type_names == b.type_names && a.masses == b.masses &&
         a.charges == b.charges && same(a.bonds, b.bonds) && same(a.angles, b.angles) &&
         same(a.dihedrals, b.dihedrals) && same(a.impropers, b.impropers) &&
         same(a.constraints, b.constraints);
}

}  // namespace

Sections save_run(const RunRecord& record, const Config& config) {
  Packer packer;
  list_fields(record, packer);
  packer(record.stage.solid_volume);
  Sections sections = {{"stage", std::move(packer.bytes)},
                       {"config", config.json},
                       {"stage_particles", pack(record.stage.particle_count)},
                       {"stage_time", pack(record.stage.time)}};
  if (!config.changes.empty()) sections["changes"] = config.changes;
  return sections;
}

RunRecord load_run(const Checkpoint& checkpoint, const Config& config, StagedSimulation& staged) {
  const Sections& sections = checkpoint.sections;
  if (!sections.contains("stage") || !sections.contains("config")) throw InputError("it names no config");
  RunRecord record{{.box = checkpoint.snapshot.system.box}};
  Unpacker unpack(sections.at("stage"));
  list_fields(record, unpack);
  unpack(record.stage.solid_volume);
  record.stage.particle_count = checkpoint.snapshot.system.ids.size();  // 0.1.0 had no edits
  if (sections.contains("stage_particles"))
    Unpacker{sections.at("stage_particles")}(record.stage.particle_count);

  if (sections.contains("stage_time")) Unpacker{sections.at("stage_time")}(record.stage.time);

  const std::string changes = sections.contains("changes") ? sections.at("changes") : "";
  if (changes != config.changes) {
    const auto listed = [](const std::string& calls) { return calls.empty() ? " none" : calls; };
    throw InputError(fmt::format("the settings that are not in the config were:{}\nand are now:{}",
                                 listed(changes), listed(config.changes)));
  }

  const std::size_t stage = record.stage.index;
  if (stage >= config.stages.size())
    throw InputError(
        fmt::format("it is in stage {}, and the config has {}", stage + 1, config.stages.size()));
  const bool length_matters = config.is_paced_by_length(config.stages[stage]);
  Json then = parse_json(sections.at("config"), "its config");
  if (!then.is_object() || !then.value("stages", Json::array()).is_array())
    throw InputError("it names no config");
  Json now = parse_json(config.json, config.name());
  if (then.contains("stages") || now.contains("stages")) {
    make_staged(then);
    make_staged(now);
  }
  // These may come and go, but what has been measured with one must go on meaning the same.
  for (const char* const key : {"quantities", "observables"}) {
    const Json earlier = then.value(key, Json::object()), present = now.value(key, Json::object());
    for (const auto& entry : earlier.items())
      compare(entry.value(), present.value(entry.key(), entry.value()),
              Place("the config has changed").member(key).member(entry.key()));
  }
  compare(course_of(std::move(then), stage, length_matters), course_of(std::move(now), stage, length_matters),
          Place("the config has changed"));
  if (shares_origin(staged.simulation(), checkpoint.snapshot))
    return record;  // whatever has been edited since
  const System system = staged.simulation().state();
  if (system.ids == checkpoint.snapshot.system.ids && system.masses != checkpoint.snapshot.system.masses) {
    const auto [was, is] = std::ranges::mismatch(checkpoint.snapshot.system.masses, system.masses);
    throw InputError(fmt::format(
        R"(particle {} had the mass {}, and now has {}; the system's "types" can give it the old one)",
        system.ids[is - system.masses.begin()], *was, *is));
  }
  if (!same_particles(checkpoint.snapshot.system, system))
    throw InputError("its particles or their bonds are not those of the config's system");
  return record;
}

}  // namespace forcelink
