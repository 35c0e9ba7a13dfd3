#include "model/classes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "model/attributes.hpp"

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

/// Splits each class by grade_of(particle), which is below `grades`.
void split(std::vector<std::uint32_t>& classes, std::vector<std::size_t>& examples, std::size_t grades,
           const auto& grade_of) {
  std::vector<std::int32_t> parts(grades * examples.size(), -1);
  examples.clear();
  for (std::size_t i = 0; i < classes.size(); ++i) {
    std::int32_t& part = parts[grades * classes[i] + grade_of(i)];
    if (part < 0) {
      part = static_cast<std::int32_t>(examples.size());
      examples.push_back(i);
    }
    classes[i] = part;
  }
}

}  // namespace

std::vector<std::size_t> classify(const Model& model, std::vector<std::uint32_t>& classes) {
  std::vector<std::size_t> examples = {0};
  for (const ParticleSet* set : named_sets(model)) {
    split(classes, examples, 2, [&](std::size_t i) { return set->members[i] ? 1 : 0; });
    if (examples.size() > max_classes)
      throw InputError(fmt::format(
          "the sets in use tell more than {} kinds of particle apart, which is the limit", max_classes));
  }
  for (const std::string& name : scales_of_cutoffs(model)) {
    const std::vector<double> sizes = values_of(*model.system, name);
    if (sizes.empty() || changes(model, name)) continue;
    const double largest = std::ranges::max(sizes);
    const std::size_t grades = std::min(size_grades, max_classes / examples.size());
    split(classes, examples, grades, [&](std::size_t i) {
      const double grade = sizes[i] > 0 ? std::log(largest / sizes[i]) / std::log(size_ratio) : INFINITY;
      return static_cast<std::size_t>(std::min(grade, static_cast<double>(grades - 1)));
    });
  }
  return examples;
}

}  // namespace forcelink
