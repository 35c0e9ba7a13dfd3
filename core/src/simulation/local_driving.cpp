// The members of LocalSimulation for what drives a run, and for the events and sources that act during it.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/slices.hpp"
#include "model/walls.hpp"
#include "parallel/wire.hpp"
#include "simulation/local_simulation.hpp"
#include "start/distributions.hpp"
#include "start/insertion.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// The key of one step's random numbers.
std::uint64_t key_at_step(const Model& model, Purpose purpose, std::size_t index) {
  const std::uint64_t step = model.clock.step;
  const RandomBits bits = philox(stream_key(model.noise_seed(), purpose, std::uint32_t(index)),
                                 {std::uint32_t(step), std::uint32_t(step >> 32), 0, 0});
  return std::uint64_t{bits.a} << 32 | bits.b;
}

/// Whether a new particle of this type would join a set.
bool would_join(const ParticleSet& set, const std::string& type) {
  const auto* const types = set.selection ? std::get_if<OfTypes>(&*set.selection) : nullptr;
  return !set.selection || (types != nullptr && std::ranges::count(types->names, type) > 0);
}

/// Each with the set that it acts on.
std::vector<std::pair<SetPointer, PlacedWall>> placed_walls(const Model& model, const Box& box,
                                                            double range) {
  std::vector<std::pair<SetPointer, PlacedWall>> walls;
  const auto add = [&](const Interaction& wall) {
    if (wall.scope == Scope::wall)
      walls.emplace_back(wall.first, PlacedWall(wall, box, model.clock.now(), range));
  };
  std::ranges::for_each(model.interactions, add);
  std::ranges::for_each(model.driving.reflecting_walls, add, &CheckedDriving::Reflecting::wall);
  return walls;
}

IsClearOfWalls walls_in_the_way(const Model& model, const Box& box, double range) {
  return [walls = placed_walls(model, box, range)](const Vector& position, const std::string& type,
                                                   double radius) {
    return std::ranges::none_of(walls, [&](const auto& wall) {
      return would_join(*wall.first, type) && wall.second.gap(position) < radius;
    });
  };
}

/// Half the separation of the two that particle i becomes, in a direction that leaves neither behind a wall.
Triple<double> room_to_divide(const System& system, std::size_t i, double distance,
                              const std::vector<std::pair<std::vector<bool>, PlacedWall>>& walls_by_members,
                              Draws& draws) {
  for (int tries = 0; tries < 100'000; ++tries) {
    const auto [w, x, y, z] = draw_orientation(draws, system.box.dimensions);
    const Triple<double> half = rotated(w, {x, y, z}, {distance / 2, 0, 0});
    const auto blocks = [&](const auto& entry) {
      const auto& [members, wall] = entry;
      return members[i] &&
             (wall.blocks(system.positions[i], half) || wall.blocks(system.positions[i], half * -1.0));
    };
    if (std::ranges::none_of(walls_by_members, blocks)) return half;
  }
  throw InputError(
      fmt::format(R"(particle {} has no room to divide before a wall; lower the "distance")", system.ids[i]));
}

std::vector<double>& array_called(const std::string& name, System& system) {
  return name == "mass" ? system.masses : name == "charge" ? system.charges : system.attributes.at(name);
}

}  // namespace

void LocalSimulation::declare_types(const Driving& driving) {
  if (driving.sources.empty() && driving.events.empty()) return;
  const System names = on_first_rank([&] { return types_brought_by(driving); });
  edit([&](Edit& edit) { edit.declare_types(names); });
}

void LocalSimulation::set_driving(const Driving& driving) {
  const auto check = [&] {
    CheckedDriving checked = checked_driving(
        driving, {start(), box(),
                  [&](const std::string& name, const char* argument) { return find_set(name, argument); },
                  [&](Interaction test, const ForceChoice& choice, const Parameters& params) {
                    return with_force(std::move(test), choice, params);
                  }});
    try_sources(checked.sources);
    return checked;
  };
  if (!driving.sources.empty() || !driving.events.empty()) {  // so that a refusal leaves no new type behind
    const std::string names = on_first_rank([&] { return wire::encoded(types_brought_by(driving)); });
    Edit undone(model_, sets_, {box()});
    undone.declare_types(wire::decoded<System>(share().from_first(names)));
    check();
  }
  declare_types(driving);
  CheckedDriving checked = check();
  if (checked.is_empty() && model_.driving.is_empty()) return;
  drop_engine();
  model_.driving = std::move(checked);
  note_change(Change::interactions);
}

/// Adds what each makes to a copy of the model, so that what would be refused is refused now.
void LocalSimulation::try_sources(const std::vector<ParticleSource>& sources) {
  for (std::size_t k = 0; k < sources.size(); ++k) {
    try {
      on_first_rank([&] {
        System one = sources[k].make(0, 0);
        const auto is_joined = [&](const SetPointer& set) {
          return would_join(
              *set, one.type_names.empty() ? "A" : one.type_names.at(one.types.empty() ? 0 : one.types[0]));
        };
        if (one.positions.size() == 1 && std::ranges::any_of(model_.rigid, is_joined))
          throw InputError("its single particles would join a rigid set, which takes only molecules");
        Model tried = model_;
        tried.share = {};
        Sets sets = sets_;
        one.images.clear();
        return Edit(tried, sets, {box()}).add_particles(std::move(one));
      });
    } catch (const InputError& error) {
      throw ArgumentError(fmt::format("sources[{}]", k), error.what());
    }
  }
}

void LocalSimulation::set_wall_movement(std::size_t index, const Movement& movement) {
  const Interaction& wall = interaction(index);
  if (wall.scope != Scope::wall) throw ArgumentError("interaction", wall.description() + " has no wall");
  model_.interactions[index].motion = motion_of(wall, movement, start().box.dimensions);
  note_change();
}

WallLoad LocalSimulation::wall_load(std::size_t index) {
  if (const Interaction& wall = interaction(index); wall.scope != Scope::wall)
    throw ArgumentError("interaction", wall.description() + " has no wall");
  const Tally tally = engine().measure({.loaded_wall = std::int32_t(index)}).tally;
  return {{tally.parts[0], tally.parts[1], tally.parts[2]}, {tally.parts[3], tally.parts[4], tally.parts[5]}};
}

void LocalSimulation::advance(std::uint64_t steps, const StepDriver::IsDue& is_due,
                              const Engine::OnTotals& on_totals) {
  if (!model_.driving.changes_particles() || traits_of(model_.clock.method).is_minimizer) {
    engine().advance(steps, is_due, on_totals);
    return;
  }
  const auto cadence_of = [](const ParticleSource& source) {
    return Cadence{source.every, source.first_step};
  };
  const std::vector<ParticleSource>& sources = model_.driving.sources;
  while (steps > 0) {
    const std::uint64_t first = model_.clock.step;
    std::uint64_t most = steps;
    for (const ParticleSource& source : sources)
      most = std::min(most, cadence_of(source).steps_to_next(first));
    std::vector<Firing> firings = engine().advance(most, is_due, on_totals);
    steps -= model_.clock.step - first;
    const bool was_stirred = is_stirred_;
    try {
      if (!firings.empty()) react(std::move(firings));
      for (std::size_t k = 0; k < sources.size(); ++k) {
        if (cadence_of(sources[k]).is_due(model_.clock.step)) insert(k);
      }
    } catch (const InputError& error) {
      throw SimulationError(fmt::format("step {}: {}", model_.clock.step, error.what()));
    }
    is_stirred_ = was_stirred;
  }
}

void LocalSimulation::react(std::vector<Firing> firings) {
  const std::optional<System> gathered =
      share().are_several() ? std::optional(gather(start(), share())) : std::nullopt;
  const Reactions reactions = on_first_rank(
      [&] { return settle(std::move(firings), model_.driving.events, gathered ? *gathered : start()); });
  const bool rewires = !reactions.broken.empty() || !reactions.formed.empty();
  if (share().any(rewires || !reactions.new_types.empty())) {
    edit([&](Edit& edit) {
      if (rewires) edit.rewire(reactions);
      if (reactions.new_types.empty()) return;
      std::vector<std::uint32_t> types = edit.system().types;
      for (const auto& [ordinal, type] : reactions.new_types) types[ordinal] = type;
      edit.set_types(types, {});
    });
  }
  if (share().any(!reactions.divided.empty())) divide(reactions);
  if (share().any(!reactions.removed.empty())) remove_particles(&reactions.removed);
  for (const auto& [counter, count] : reactions.counts) model_.counters[counter] += count;
}

void LocalSimulation::divide(const Reactions& reactions) {
  System all = gather(current(), share());
  System daughters{.box = all.box};
  std::set<std::string> changed;
  const std::uint64_t key = key_at_step(model_, Purpose::division, 0);
  double reach = 0;
  for (const auto& [i, rule] : reactions.divided) reach = std::max(reach, rule->distance / 2);
  std::vector<std::pair<std::vector<bool>, PlacedWall>> walls;
  for (const auto& [set, wall] : placed_walls(model_, box(), reach))
    walls.emplace_back(gather(set->members, share()), wall);
  for (const auto& [i, rule] : reactions.divided) {
    for (const auto& [name, factor] : rule->scale)
      array_called(*changed.insert(name).first, all)[i] *= factor;
    for (const auto& [name, value] : rule->assign) array_called(*changed.insert(name).first, all)[i] = value;
    Draws draws(key, model_.lineage.tag_of(i));
    const Triple<double> half = room_to_divide(all, i, rule->distance, walls, draws);
    for_each_particle_array(
        [&, ordinal = i](auto array) { (daughters.*array).push_back((all.*array)[ordinal]); });
    for (const auto& [name, values] : all.attributes) daughters.attributes[name].push_back(values[i]);
    daughters.positions.back() = as_vector(as_triple(all.positions[i]) + half);
    all.positions[i] = as_vector(as_triple(all.positions[i]) - half);
  }
  edit([&](Edit& edit) {
    edit.set_positions(all.positions);
    if (changed.contains("mass")) edit.set_masses(all.masses);
    if (changed.contains("charge")) edit.set_charges(all.charges);
    Attributes attributes;
    for (const auto& [name, values] : all.attributes) {
      if (changed.contains(name)) attributes[name] = values;
    }
    if (!attributes.empty()) edit.set_attributes(attributes);
  });
  edit([&](Edit& edit) { edit.add_particles(daughters); });
}

void LocalSimulation::insert(std::size_t number) {
  const ParticleSource& source = model_.driving.sources[number];
  const Clock& clock = model_.clock;
  const std::uint64_t first = count_by(source, clock.step - std::min(clock.step, source.every), clock.dt);
  const std::uint64_t end = count_by(source, clock.step, clock.dt);
  if (first == end) return;

  // The diameters of a large system are not copied unless they must be.
  const bool are_at_hand = !share().are_several() && !engine().plan().columns.changes(diameter_name);
  const std::vector<double> fetched =
      are_at_hand ? std::vector<double>() : named_values(diameter_name).values;
  const auto own = start().attributes.find(diameter_name);
  const std::span<const double> diameters =
      are_at_hand && own != start().attributes.end() ? own->second : fetched;
  const auto insertion = on_first_rank([&] {
    return std::make_shared<Insertion>(source, first, end, key_at_step(model_, Purpose::insertion, number),
                                       box());
  });
  const double own_size = insertion ? std::max(source.min_distance, insertion->largest_diameter()) : 0;
  const double margin = share().max(std::max(own_size, diameters.empty() ? 0 : std::ranges::max(diameters)));
  Vector low{}, high{};
  for (int k = 0; k < start().box.dimensions; ++k)
    low[k] = source.region[0][k] - margin, high[k] = source.region[1][k] + margin;
  const std::vector<FoundParticle> nearby = engine().find_within(low, high);

  std::uint64_t placed = 0;
  const System placed_particles = on_first_rank([&] {
    std::vector<Obstacle> obstacles;
    for (const auto& [position, ordinal] : nearby)
      obstacles.push_back({as_vector(position), diameters.empty() ? 0 : diameters[ordinal]});
    System found = std::move(*insertion)
                       .place(std::move(obstacles), walls_in_the_way(model_, box(), own_size / 2), placed);
    if (placed < end - first && !source.skips_if_full)
      throw InputError(fmt::format(
          R"(the source {} has room for only {} of the {} that are due. Enlarge its region, lower its rate, or give it "when_full": "skip")",
          source.counter, placed, end - first));
    return found;
  });
  if (!share().any(placed > 0)) return;
  edit([&](Edit& edit) {
    System added = placed_particles;
    if (added.molecules[0] != 0) {
      const std::int64_t last = std::max(std::int64_t{0}, std::ranges::max(edit.system().molecules));
      for (std::int64_t& molecule : added.molecules) molecule += last;
    }
    edit.add_particles(std::move(added));
  });
  model_.counters[source.counter] += double(placed);
}

}  // namespace forcelink
