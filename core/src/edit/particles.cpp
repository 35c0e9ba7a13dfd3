// The edits that change which particles there are.

#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "edit/edit.hpp"
#include "physics/region.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "system/checked_system.hpp"
#include "system/masses.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

/// Whether a force gives an attribute its value at each step, so that it needs none to start from.
bool is_computed(const std::string& name, const Model& model) {
  for (const Interaction& interaction : model.interactions) {
    for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
      const Routine routine = interaction.force->routine(stage).value_or(Routine());
      if (std::ranges::any_of(routine.outputs, [&](const Routine::Slot& slot) {
            return slot.role == FORCELINK_VALUE && slot.name == name;
          }))
        return true;
    }
  }
  return false;
}

/// Those of the latest particle of each type that `added` has.
MassesByType latest_masses(const System& system, const System& added) {
  MassesByType masses;
  for (const std::uint32_t type : std::set(added.types.begin(), added.types.end())) {
    const auto latest = std::find(system.types.rbegin(), system.types.rend(), type);
    if (latest != system.types.rend())
      masses[system.type_names[type]] = system.masses[system.types.rend() - latest - 1];
  }
  return masses;
}

void unwrap(System& system) {
  if (system.images.empty()) return;
  if (system.images.size() != system.positions.size())
    throw InputError(
        fmt::format("there are {} images for {} particles", system.images.size(), system.positions.size()));
  for (std::size_t i = 0; i < system.images.size(); ++i)
    system.positions[i] = system.box.unwrapped(system.positions[i], system.images[i]);
  system.images.clear();
}

template <class T>
std::vector<T> those_that_stay(const std::vector<T>& values, const std::vector<std::uint32_t>& new_ordinals) {
  std::vector<T> kept;
  kept.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (new_ordinals[i] != absent) kept.push_back(values[i]);
  }
  return kept;
}

template <std::size_t size>
Groups<size> groups_that_stay(const Groups<size>& groups, const std::vector<std::uint32_t>& new_ordinals) {
  Groups<size> kept{.type_names = groups.type_names};
  for (std::size_t k = 0; k < groups.members.size(); ++k) {
    std::array<std::uint32_t, size> members = groups.members[k];
    for (std::uint32_t& member : members) member = new_ordinals[member];
    if (std::ranges::count(members, absent) > 0) continue;
    kept.members.push_back(members);
    kept.types.push_back(groups.types[k]);
  }
  return kept;
}

/// A new molecule whose id is taken gets the next free one, or it would be welded to the body that has it.
void keep_molecules_apart(std::vector<std::int64_t>& added, const std::vector<std::int64_t>& present) {
  const std::set<std::int64_t> taken(present.begin(), present.end());
  std::int64_t last = std::max({std::int64_t{0}, *taken.rbegin(), std::ranges::max(added)});
  std::map<std::int64_t, std::int64_t> renamed;
  for (std::int64_t& molecule : added) {
    if (molecule == 0 || !taken.contains(molecule)) continue;
    if (!renamed.contains(molecule) && last == INT64_MAX)
      throw InputError("there is no molecule id left for a new body");
    if (!renamed.contains(molecule)) renamed[molecule] = ++last;
    molecule = renamed[molecule];
  }
}

}  // namespace

void Edit::append_attributes(const System& added) {
  for (const auto& [name, given] : added.attributes) {
    if (system_.attributes.contains(name) || is_computed(name, model_)) continue;
    std::vector<double> defaults = values_of(system_, name);
    if (defaults.empty())
      throw InputError(fmt::format(
          "the new particles have the attribute {}, and the simulation's do not: give it to those first",
          quote(name)));
    system_.attributes[name] = std::move(defaults);
    undo_.emplace_back([this, key = name] { system_.attributes.erase(key); });
  }
  for (auto& [name, values] : system_.attributes) {
    std::vector<double> more = values_of(added, name);
    if (more.empty() && !is_computed(name, model_))
      throw InputError(
          fmt::format("the new particles need the attribute {}, which the simulation's have", quote(name)));
    more.resize(added.ids.size());
    append(values, more);
  }
}

std::vector<std::int64_t> Edit::add_particles(System added) {
  const std::size_t first = system_.ids.size();
  const std::size_t count = added.positions.size();
  Lineage& lineage = model_.lineage;
  if (count == 0) return {};
  if (first + count > max_particles)
    throw InputError(fmt::format("{} particles are too many: the limit is {}", first + count, max_particles));
  if (count >= absent - lineage.next_tag || lineage.last_id > INT64_MAX - std::int64_t(count))
    throw InputError("the simulation has run out of ids for new particles: start another from its state");
  if (added.units != Units::lj && added.units != system_.units)
    throw InputError(fmt::format("the new particles are in {} units, and the simulation is in {}",
                                 units_name(added.units), units_name(system_.units)));

  unwrap(added);
  added.box = system_.box;
  added.units = system_.units;
  added.ids.resize(count);
  std::iota(added.ids.begin(), added.ids.end(), lineage.last_id + 1);
  if (added.types.empty()) added.types.resize(count);
  adopt_particle_types(added);
  if (added.masses.empty()) fill_masses(added, latest_masses(system_, added));
  added = checked_system(std::move(added), model_.precision);
  if (!model_.rigid.empty()) keep_molecules_apart(added.molecules, system_.molecules);

  append_attributes(added);
  for_each_particle_array([&](auto array) { append(system_.*array, added.*array); });
  for_each_kind_of_group([&](auto kind) {
    auto& [members, types, type_names] = added.*kind;
    if (members.empty()) return;
    for (auto& group : members) {
      for (std::uint32_t& member : group) member += static_cast<std::uint32_t>(first);
    }
    adopt_names((system_.*kind).type_names, type_names, types);
    append((system_.*kind).members, members);
    append((system_.*kind).types, types);
    change_.flags |= Change::groups;
  });

  if (!lineage.tags.empty()) {
    std::vector<std::uint32_t> tags(count);
    std::iota(tags.begin(), tags.end(), lineage.next_tag);
    append(lineage.tags, tags);
  }
  replace(lineage.next_tag, lineage.next_tag + static_cast<std::uint32_t>(count));
  replace(lineage.last_id, added.ids.back());

  for (const auto& [name, set] : sets_.all()) {
    std::vector<bool> members(count);
    std::vector<std::uint8_t> has_type = set->has_type;
    has_type.resize(system_.type_names.size());
    for (std::size_t k = 0; k < count; ++k) {
      members[k] = set->takes(system_, first + k);
      if (members[k]) has_type[added.types[k]] = 1;
    }
    append(set->members, members);
    has_changed_types_ |= has_type != set->has_type;
    replace(set->has_type, std::move(has_type));
  }
  renew_interactions();
  if (has_scaled_cutoffs()) check_interactions();
  is_revision_ = true;
  change_.added = count;
  return added.ids;
}

void Edit::remove_particles(const std::vector<std::int64_t>& ids) {
  if (ids.empty()) return;
  std::vector<std::uint32_t> new_ordinals(system_.ids.size());
  for (const std::int64_t id : ids) new_ordinals[ordinal_of(id)] = absent;
  std::uint32_t count = 0;
  for (std::uint32_t& ordinal : new_ordinals) ordinal = ordinal == absent ? absent : count++;
  if (count == 0) throw InputError("that would remove every particle, and a simulation needs one at least");

  std::vector<std::uint32_t> tags(new_ordinals.size());
  for (std::uint32_t ordinal = 0; ordinal < tags.size(); ++ordinal)
    tags[ordinal] = model_.lineage.tag_of(ordinal);
  replace(model_.lineage.tags, those_that_stay(tags, new_ordinals));
  for_each_particle_array(
      [&](auto array) { replace(system_.*array, those_that_stay(system_.*array, new_ordinals)); });
  for (auto& [name, values] : system_.attributes) replace(values, those_that_stay(values, new_ordinals));
  for_each_kind_of_group(
      [&](auto kind) { replace(system_.*kind, groups_that_stay(system_.*kind, new_ordinals)); });
  replace(model_.contacts, model_.contacts);
  model_.contacts.renumber(new_ordinals);

  for (const auto& [name, set] : sets_.all()) set_members(*set, those_that_stay(set->members, new_ordinals));
  renew_interactions();
  change_.flags |= Change::sets | Change::groups;
  is_revision_ = true;
  change_.new_ordinals = std::move(new_ordinals);
}

void Edit::restore(System saved, Lineage lineage,
                   const std::map<std::string, std::vector<std::uint8_t>>& regions) {
  // Names are never taken back, since an interaction may use one that came after the snapshot.
  adopt_particle_types(saved);
  for_each_kind_of_group([&](auto kind) {
    adopt_names((system_.*kind).type_names, (saved.*kind).type_names, (saved.*kind).types);
    (saved.*kind).type_names = (system_.*kind).type_names;
  });
  if (saved.ids == system_.ids)
    saved.attributes.insert(system_.attributes.begin(), system_.attributes.end());  // those that it lacks

  std::map<std::string, std::vector<bool>> members;
  for (const auto& [name, set] : sets_.all()) {
    if (const auto region = regions.find(name); set->is_region() && region != regions.end()) {
      members[name].assign(region->second.begin(), region->second.end());
    } else if (set->is_region()) {
      WithIds present;
      for (std::size_t i = 0; i < set->members.size(); ++i) {
        if (set->members[i]) present.ids.push_back(system_.ids[i]);
      }
      members[name] = select(present, saved);
    } else {
      members[name] = select(set->selection, saved);
    }
  }

  is_revision_ = saved.ids != system_.ids || saved.types != system_.types || saved.masses != system_.masses;
  breaks_paths_ = true;
  replace(system_, std::move(saved));
  replace(model_.lineage, std::move(lineage));
  replace(model_.contacts, {});
  for (const auto& [name, set] : sets_.all()) set_members(*set, std::move(members[name]));
  renew_interactions();
}

}  // namespace forcelink
