#include "model/new_interaction.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/mixing.hpp"
#include "system/arguments.hpp"
#include "system/box.hpp"
#include "system/reduction.hpp"
#include "text/force_inputs.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

void check_range(double cutoff, const Ending& ending, Precision precision) {
  check_positive("cutoff", cutoff);
  // A pair can be far closer than the cutoff, and its distance is squared.
  if (!fits(cutoff * cutoff, precision) || !fits(1e-6 * cutoff * cutoff, precision))
    throw ArgumentError("cutoff", fmt::format("{} {}", cutoff, beyond_precision));
  if (const auto* switching = std::get_if<Switch>(&ending);
      switching != nullptr && !(switching->start >= 0 && switching->start < cutoff))
    throw ArgumentError("switch", fmt::format("it must start between 0 and the cutoff, {}, not at {}", cutoff,
                                              switching->start));
}

/// For a tail or a long-range sum.
void check_beyond_cutoff(const Interaction& interaction, const Box& box) {
  const char* const key = interaction.has_tail() ? "tail" : "long_range";
  const auto require = [&](bool condition, const std::string& otherwise) {
    if (!condition) throw ArgumentError(key, otherwise);
  };
  const Force& force = *interaction.force;
  require(interaction.scope == Scope::pair && !interaction.one_way, R"(it needs "between")");
  for (const Interaction::Part& part : interaction.parts)
    require(reach_of(part.cutoff) == Reach::fixed, "it needs a cutoff that is a distance");
  const int periodic = periodic_axes(box.periodic, box.dimensions);
  if (interaction.has_tail()) {
    require(force.is_plain() && force.needs() == 0, force.title() + " depends on more than the distance");
    return require(periodic == box.dimensions, "it needs a box that is periodic along every axis");
  }
  const double accuracy = std::get<LongRange>(interaction.ending).accuracy;
  if (!(accuracy >= 1e-10 && accuracy <= 1e-2))
    throw ArgumentError("long_range.accuracy", fmt::format("{} is not between 1e-10 and 0.01", accuracy));
  require(interaction.first == interaction.second, R"(it needs the same set twice in "between")");
  require(periodic >= 2, "it needs a box that is periodic along two axes at least");
  require(!force.is_many_body() && force.routine(FORCELINK_STAGE_FORCE).value().outputs.empty() &&
              (force.needs() & ~Needs{need_charge}) == 0,
          force.title() + " depends on more than the distance and the particles' attributes");
  for (const Interaction::Part& part : interaction.parts) {
    require(part.potential->long_range.has_value(),
            force.title() + " has no weight(), short_range() and spectrum()");
    require(part.cutoff == interaction.parts[0].cutoff, "it needs one cutoff for all pairs");
  }
}

/// A neighbourhood has one potential, and each of its members has the centre in its own.
void check_neighborhood(const Interaction& interaction) {
  const std::string force = interaction.force->title() + " is an energy of many particles, so ";
  if (interaction.one_way) throw ArgumentError("from", force + R"(it needs "between")");
  if (interaction.parts.size() > 1)
    throw ArgumentError("params", force + "neither they nor its cutoff can go by pairs of types");
  if (!interaction.parts.empty() && reach_of(interaction.parts[0].cutoff) != Reach::fixed)
    throw ArgumentError("cutoff", force + "it needs one that is a distance");
}

void check_cutoff(const Interaction& interaction, const Interaction::Part& part, const Model& model,
                  const Box& box) {
  const Force& force = *interaction.force;
  const Reach reach = reach_of(part.cutoff);
  const bool has_switch = std::holds_alternative<Switch>(interaction.ending);
  if (has_switch && reach != Reach::fixed) throw ArgumentError("switch", "it needs one cutoff for all pairs");
  if ((has_switch || interaction.is_shifted()) &&
      (reach == Reach::unlimited || (force.needs() & need_separation) != 0 || force.gives(FORCELINK_TORQUE) ||
       force.is_many_body()))
    throw ArgumentError(
        has_switch ? "switch" : "shift",
        "it needs a cutoff, and a force of the distance that gives no torque and has no sum or update");
  if (reach == Reach::unlimited) {
    if (interaction.scope == Scope::wall) throw ArgumentError("cutoff", "a wall needs one");
    if (box.periodic != std::array{false, false, false})
      throw ArgumentError("cutoff",
                          force.title() + " has none here, so the box must be open along every axis");
    if (force.gives(FORCELINK_HISTORY))
      throw ArgumentError("cutoff", force.title() + " keeps a history for each pair, so it needs one");
    for (const Vector& position : model.system->positions) {
      const double distance = norm(as_triple(position) - as_triple(model.system->positions[0]));
      if (distance > 1 && !fits(100 * distance * distance, model.precision))  // with room to spread
        throw ArgumentError("cutoff", fmt::format("there is none, and the square of the distance {:.3g} {}",
                                                  distance, beyond_precision));
    }
    return;
  }
  const double cutoff = interaction.longest_cutoff(part, *model.system, model.share);
  if (interaction.scope == Scope::pair) {
    if (const auto fault = fault_of_images(box, cutoff, double(model.particle_count())))
      throw ArgumentError("cutoff", *fault);
  }
  check_range(cutoff, interaction.ending, model.precision);
}

void check_kind(const Force& force, Scope scope) {
  const forcelink_kind kind = force.kind();
  if (force.has_neighborhood() && scope != Scope::pair)
    throw ArgumentError("force", force.title() + R"( is an energy of many particles, so it needs "between")");
  if (force.has_early_pass() && force.is_pair() && scope != Scope::pair)
    throw ArgumentError("force", force.title() + R"( has a sum or an update, so it needs "between")");
  if (kind == formula_kind(scope) || (scope == Scope::bond && force.is_pair())) return;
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
void check_charges_fit(const System& system, Scope scope, Precision precision) {
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const double q = system.charges[i];
    if (!fits(scope == Scope::field ? q : q * q, precision))
      throw ArgumentError("force",
                          fmt::format("the charge {} of particle {} {}", q, system.ids[i], beyond_precision));
  }
}

/// With no set, all that there are.
std::set<std::uint32_t> types_in(const SetPointer& set, const Model& model, Sets& sets) {
  const std::vector<std::uint8_t>& has_type =
      (set ? set : sets.find("all", *model.system, model.share, "set"))->has_type;
  std::set<std::uint32_t> types;
  for (std::uint32_t type = 0; type < has_type.size(); ++type) {
    if (has_type[type] != 0) types.insert(type);
  }
  return types;
}

void note_types(Interaction& interaction, const Model& model, Sets& sets) {
  const auto types =
      std::make_shared<const TypeNames>(TypeNames{model.system->type_names, model.system->elements});
  // One copy serves all interactions, of which there may be one for each pair of types.
  const auto earlier = model.interactions.empty() ? nullptr : model.interactions.back().types;
  interaction.types = earlier && *earlier == *types ? earlier : types;
  interaction.meets_type = {0};
  for (const SetPointer& set : {interaction.first, interaction.second}) {
    for (const std::uint32_t type : types_in(set, model, sets)) {
      if (type >= interaction.meets_type.size()) interaction.meets_type.resize(type + 1);
      interaction.meets_type[type] = 1;
    }
  }
}

/// Takes the inputs of the config that the force came from. Otherwise its files are read now, and kept.
void keep_inputs(Interaction& interaction) {
  const auto* const source = std::get_if<Source>(&interaction.choice);
  interaction.inputs = source != nullptr ? source->inputs : nullptr;
  for (const auto& [name, value] : interaction.params) {
    if (value.inputs) interaction.inputs = value.inputs;
  }
  if (!interaction.inputs) interaction.inputs = std::make_shared<ForceInputs>();
  for (auto& [name, value] : interaction.params) value.inputs = interaction.inputs;
}

}  // namespace

Interaction between_sets(const SetPointer& first, const SetPointer& second, const Cutoff& cutoff,
                         const Ending& ending) {
  return {.target = "between " + quote(first->name) + " and " + quote(second->name),
          .first = first,
          .second = second,
          .cutoff = cutoff,
          .ending = ending};
}

Interaction one_way(const SetPointer& on, const SetPointer& from, const Cutoff& cutoff,
                    const Ending& ending) {
  Interaction interaction = between_sets(on, from, cutoff, ending);
  interaction.target = "on " + quote(on->name) + " from " + quote(from->name);
  interaction.one_way = true;
  return interaction;
}

Interaction on_set(const SetPointer& set) {
  return {.scope = Scope::field, .target = "on " + quote(set->name), .first = set, .second = set};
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
    return Interaction{.scope = scope,
                       .target = fmt::format("on the {} {}", key, quote(type)),
                       .group_types = types,
                       .groups = groups,
                       .group_type_name = type};
  };
  if (groups == Bonded::bonds) return of(system.bonds, "bonds", Scope::bond, 0);
  if (groups == Bonded::angles) return of(system.angles, "angles", Scope::angle, 0);
  if (groups == Bonded::dihedrals) return of(system.dihedrals, "dihedrals", Scope::dihedral, 0);
  return of(system.impropers, "impropers", Scope::dihedral, system.dihedrals.type_names.size());
}

Interaction on_ends(Bonded groups, const std::string& type, const System& system) {
  if (groups != Bonded::angles && groups != Bonded::dihedrals)
    throw ArgumentError("ends", R"(it needs "angles" or "dihedrals")");
  Interaction interaction = on_groups(groups, type, system);
  interaction.scope = Scope::bond;
  interaction.target.replace(0, 2, "on the ends of");
  interaction.group_types.clear();
  interaction.is_on_ends = true;
  return interaction;
}

forcelink_kind formula_kind(Scope scope) {
  if (scope == Scope::field) return FORCELINK_KIND_FIELD;
  if (scope == Scope::bond) return FORCELINK_KIND_BOND;
  if (scope == Scope::angle) return FORCELINK_KIND_ANGLE;
  return scope == Scope::dihedral ? FORCELINK_KIND_DIHEDRAL : FORCELINK_KIND_PAIR;
}

void complete(Interaction& interaction, const Model& model, Sets& sets) {
  const System& system = *model.system;
  check_kind(*interaction.force, interaction.scope);
  if (reach_of(interaction.cutoff) != Reach::unlimited && interaction.cutoff.distance)
    check_positive("cutoff", *interaction.cutoff.distance);
  if (interaction.is_bonded() && !interaction.is_on_ends)
    interaction.group_types = on_groups(interaction.groups, interaction.group_type_name, system).group_types;
  interaction.units = system.units;
  interaction.dimensions = system.box.dimensions;
  note_types(interaction, model, sets);
  keep_inputs(interaction);
  interaction.parts = parts_of(interaction, types_in(interaction.first, model, sets),
                               types_in(interaction.second, model, sets), model, sets);
  const Clock& clock = model.clock;
  interaction = interaction.prepared(model.precision, clock.dt, clock.step);
  if (!interaction.ramps().empty() && (interaction.has_tail() || interaction.is_long_range()))
    throw ArgumentError("params", R"(they cannot follow a ramp under "tail" or "long_range")");

  // What a force refuses of a ramp, it is likely to refuse at an end, or at once for not being a whole
  // number.
  std::set<std::uint64_t> trials;
  for (const Ramp& ramp : interaction.ramps())
    trials.insert({ramp.first_step, ramp.first_step + 1, ramp.last_step});
  for (const std::uint64_t step : trials) {
    const auto cutoff_of = &Interaction::Part::cutoff;
    if (!std::ranges::equal(interaction.prepared(model.precision, clock.dt, step).parts, interaction.parts,
                            {}, cutoff_of, cutoff_of))
      throw ArgumentError("params", "a ramp cannot change a force's cutoff");
  }
}

void check_against_particles(const Interaction& interaction, const Model& model, const Box& box) {
  if (interaction.has_tail() || interaction.is_long_range()) check_beyond_cutoff(interaction, box);
  if (interaction.force->has_neighborhood()) check_neighborhood(interaction);
  const Cutoff* checked = nullptr;  // a check may visit every particle, and most parts have the same cutoff
  for (const Interaction::Part& part : interaction.parts) {
    if (!interaction.has_cutoff() || (checked != nullptr && *checked == part.cutoff)) continue;
    check_cutoff(interaction, part, model, box);
    checked = &part.cutoff;
  }
  if ((interaction.force->needs() & need_charge) != 0)
    check_charges_fit(*model.system, interaction.scope, model.precision);
}

}  // namespace forcelink
