#include "plan/classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/attributes.hpp"

namespace forcelink {
namespace {

/// Lists are made for the largest size of each class, so they reach too far by at most this ratio, down to a
/// thirty-fifth of the largest size.
constexpr double size_ratio = 1.25;
constexpr std::size_t size_grades = 16;

std::vector<const ParticleSet*> named_sets(const Model& model) {
  std::vector<const ParticleSet*> sets;
  std::set<const ParticleSet*> seen = {nullptr};
  const auto add = [&](const SetPointer& set) {
    if (seen.insert(set.get()).second) sets.push_back(set.get());
  };
  for (const Interaction& interaction : model.interactions) {
    add(interaction.first);
    add(interaction.second);
    for (const Interaction::Part& part : interaction.parts) {
      add(part.first_type);
      add(part.second_type);
    }
  }
  std::ranges::for_each(model.frozen, add);
  std::ranges::for_each(model.unthermostatted, add);
  for (const auto& entry : model.driving.movements) add(entry.set);
  for (const auto& entry : model.driving.reflecting_walls) add(entry.wall.first);
  for (const auto& entry : model.driving.thermostats) add(entry.set);
  return sets;
}

std::set<std::string> scales_of_cutoffs(const Model& model) {
  std::set<std::string> names;
  for (const Interaction& interaction : model.interactions) {
    if (interaction.scope == Scope::pair && !interaction.parts.empty())
      names.insert(interaction.parts[0].cutoff.attribute);
  }
  return names;
}

bool changes(const Model& model, const std::string& attribute) {
  return std::ranges::any_of(model.interactions, [&](const Interaction& interaction) {
    return std::ranges::count(interaction.force->info().outputs, attribute) > 0;
  });
}

/// Splits each class by grade_of(particle), which is below `grades`. Returns for each new class its
/// grade plus `grades` times the class that it came from.
std::vector<std::size_t> split(Classes& classes, const Slicing& share, std::size_t grades,
                               const auto& grade_of) {
  std::vector<std::uint32_t> first_ordinals(grades * classes.count, UINT32_MAX);
  for (std::uint32_t i = 0; i < classes.particle_count; ++i) {
    std::uint32_t& part = (*classes.shared_array)[i];
    part = static_cast<std::uint32_t>(grades * part + grade_of(i));
    first_ordinals[part] = std::min(first_ordinals[part], share.first_ordinal() + i);
  }
  first_ordinals = share.min(first_ordinals);

  std::vector<std::size_t> parts;
  for (std::size_t part = 0; part < first_ordinals.size(); ++part) {
    if (first_ordinals[part] != UINT32_MAX) parts.push_back(part);
  }
  std::ranges::sort(parts, {}, [&](std::size_t part) { return first_ordinals[part]; });
  std::vector<std::uint32_t> class_of(first_ordinals.size());
  for (std::uint32_t k = 0; k < parts.size(); ++k) class_of[parts[k]] = k;
  for (std::uint32_t& part : *classes.shared_array) part = class_of[part];
  classes.count = parts.size();
  return parts;
}

/// One call of split(), by a set's two grades or else by an attribute.
struct ClassSplit {
  const ParticleSet* set;
  std::size_t grades;
  std::vector<std::size_t> origins;
};

/// Follows each class back through the splits, whose grades tell which sets it is in.
void note_sets(Classes& classes, const std::vector<ClassSplit>& splits) {
  std::vector<std::size_t> ancestors(classes.count);
  std::iota(ancestors.begin(), ancestors.end(), 0);
  for (auto step = splits.rbegin(); step != splits.rend(); ++step) {
    std::vector<bool> is_member(classes.count);
    std::vector<std::size_t> members;
    for (std::size_t c = 0; c < classes.count; ++c) {
      const std::size_t origin = step->origins[ancestors[c]];
      ancestors[c] = origin / step->grades;
      is_member[c] = origin % step->grades == 1;
      if (is_member[c]) members.push_back(c);
    }
    if (step->set == nullptr) continue;
    classes.in_set[step->set] = std::move(is_member);
    classes.of_set[step->set] = std::move(members);
  }
}

}  // namespace

std::set<std::string> deciding_attributes(const Model& model) {
  std::set<std::string> names;
  for (const Interaction& interaction : model.interactions) {
    if (interaction.scope != Scope::pair) continue;
    for (const Interaction::Part& part : interaction.parts)
      names.insert(part.potential->zero_without.begin(), part.potential->zero_without.end());
  }
  std::erase_if(names, [&](const std::string& name) {
    const auto is_name = [&](const char* other) { return name == other; };
    const bool turns =
        std::ranges::any_of(spin_names, is_name) || std::ranges::any_of(orientation_names, is_name);
    return name != "charge" && (!model.system->attributes.contains(name) || turns || changes(model, name));
  });
  for (const char* const name : move_mask_names) {
    if (model.system->attributes.contains(name)) names.insert(name);
  }
  return names;
}

Classes classify(const Model& model) {
  const std::size_t count = model.system->ids.size();
  Classes classes{std::make_shared<std::vector<std::uint32_t>>(count), count};
  std::vector<ClassSplit> splits;
  for (const ParticleSet* set : named_sets(model)) {
    const auto is_member = [&](std::size_t i) { return set->members[i] ? 1 : 0; };
    splits.push_back({set, 2, split(classes, model.share, 2, is_member)});
    if (classes.count > max_classes)
      throw InputError(fmt::format(
          "the sets in use tell more than {} kinds of particle apart, which is the limit", max_classes));
  }
  for (const std::string& name : scales_of_cutoffs(model)) {
    const std::vector<double> sizes = values_of(*model.system, name);
    if (sizes.empty() || changes(model, name)) continue;
    const double largest = model.share.max(std::ranges::max(sizes));
    const std::size_t grades = std::min(size_grades, max_classes / classes.count);
    const auto grade_of = [&](std::size_t i) {
      const double grade = sizes[i] > 0 ? std::log(largest / sizes[i]) / std::log(size_ratio) : INFINITY;
      return static_cast<std::size_t>(std::min(grade, static_cast<double>(grades - 1)));
    };
    classes.are_graded_by_size = true;
    splits.push_back({nullptr, grades, split(classes, model.share, grades, grade_of)});
  }
  std::map<std::string, std::vector<double>> deciding;
  for (const std::string& name : deciding_attributes(model)) {
    const std::vector<double>& values = deciding[name] = values_of(*model.system, name);
    if (2 * classes.count > max_classes && std::ranges::count(move_mask_names, name) > 0)
      throw InputError(
          fmt::format("with {}, the sets in use pass the limit of {} kinds of particle", name, max_classes));
    if (2 * classes.count > max_classes) continue;
    splits.push_back(
        {nullptr, 2, split(classes, model.share, 2, [&](std::size_t i) { return values[i] == 0 ? 0 : 1; })});
  }
  for (const auto& [name, values] : deciding) {
    std::vector<double> largest(classes.count);
    for (std::size_t i = 0; i < values.size(); ++i)
      largest[classes.of_particle()[i]] = std::max(largest[classes.of_particle()[i]], std::abs(values[i]));
    for (const double size : model.share.max(largest)) classes.lacks[name].push_back(size == 0);
  }
  note_sets(classes, splits);
  classes.sizes.resize(classes.count);
  for (const std::uint32_t of_class : classes.of_particle()) ++classes.sizes[of_class];
  classes.sizes = model.share.sum(classes.sizes);
  return classes;
}

std::optional<Classes> classify_added(const Classes& earlier, const Model& model) {
  if (earlier.are_graded_by_size || !earlier.lacks.empty()) return {};
  Classes classes = earlier;
  classes.particle_count = model.system->ids.size();
  classes.shared_array->resize(earlier.particle_count);
  for (std::size_t i = earlier.particle_count; i < classes.particle_count; ++i) {
    std::uint32_t found = 0;
    const auto differs = [&](const auto& entry) { return entry.second[found] != entry.first->members[i]; };
    while (found < classes.count && std::ranges::any_of(classes.in_set, differs)) ++found;
    if (found == classes.count) return {};
    classes.shared_array->push_back(found);
    ++classes.sizes[found];
  }
  return classes;
}

}  // namespace forcelink
