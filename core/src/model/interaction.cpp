#include "model/interaction.hpp"

#include <cmath>

#include "model/type_matrix.hpp"
#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

double mixed(const PerType& parameter, const Interaction::Part& part, std::uint64_t step) {
  if (part.group_type) return parameter.values.at(part.group_type_name).at(step);
  const double a = parameter.values.at(part.first_type->name).at(step);
  const double b = parameter.values.at(part.second_type->name).at(step);
  if (a == b) return a;
  return parameter.mean == Mean::arithmetic ? (a + b) / 2 : std::sqrt(a) * std::sqrt(b);
}

/// A parameter's value for one part at one step.
Value plain_value(const Value& value, const Interaction::Part& part, std::uint64_t step) {
  if (const auto* ramp = std::get_if<Ramp>(&value.content)) return ramp->at(step);
  if (const auto* per_type = std::get_if<PerType>(&value.content)) return mixed(*per_type, part, step);
  if (const auto* matrix = std::get_if<PerPair>(&value.content))
    return entry_of(*matrix, part.first_type->name, part.second_type->name).at(step);
  return value;
}

/// An interaction's cutoff for one part, with no matrix.
Cutoff plain_cutoff(const Cutoff& cutoff, const Interaction::Part& part) {
  if (!cutoff.per_pair) return cutoff;
  return entry_of(*cutoff.per_pair, part.first_type->name, part.second_type->name).from;
}

std::vector<Ramp> changing_ramps(const Parameters& params) {
  std::vector<Ramp> found;
  for (const auto& [name, value] : params) {
    if (const auto* ramp = std::get_if<Ramp>(&value.content)) found.push_back(*ramp);
    if (const auto* per_type = std::get_if<PerType>(&value.content)) {
      for (const auto& [type, ramp] : per_type->values) found.push_back(ramp);
    }
    if (const auto* matrix = std::get_if<PerPair>(&value.content)) {
      for (const auto& [a, row] : matrix->by_name) {
        for (const auto& [b, ramp] : row) found.push_back(ramp);
      }
    }
  }
  std::erase_if(found, [](const Ramp& ramp) { return ramp.from == ramp.to; });
  return found;
}

/// A distance that is given bounds what the force declares.
Cutoff combined(const Cutoff& given, Cutoff declared, const Force& force) {
  const auto is_set = [](const Cutoff& cutoff) { return cutoff.distance || !cutoff.attribute.empty(); };
  if (!is_set(declared) && !is_set(given))
    throw ArgumentError("cutoff", force.title() + " has no cutoff of its own, so one is needed");
  if (!is_set(declared)) return given;
  if (!given.attribute.empty() ||
      (reach_of(given) == Reach::unlimited && reach_of(declared) != Reach::unlimited))
    throw ArgumentError(
        "cutoff", force.title() + " has a cutoff of its own, so this can only be a number that bounds it");
  if (given.distance)
    declared.distance = std::min(*given.distance, declared.distance.value_or(*given.distance));
  return declared;
}

}  // namespace

Reach reach_of(const Cutoff& cutoff) {
  if (!cutoff.attribute.empty()) return Reach::scaled;
  return cutoff.distance == std::numeric_limits<double>::infinity() ? Reach::unlimited : Reach::fixed;
}

double Interaction::longest_cutoff(const Part& part, const System& system, const Communicator& ranks) const {
  const auto& [bound, attribute, times, no_matrix] = part.cutoff;
  if (attribute.empty()) return bound.value_or(0);
  check_positive("cutoff", times);
  const std::vector<double> values = values_of(system, attribute);
  if (values.empty() && !bound)
    throw ArgumentError("cutoff", "it follows " + missing_attribute(system, attribute));
  double longest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!first->members[i] && !second->members[i]) continue;
    longest = std::max(longest, times * values[i]);
    if (values[i] < 0 || longest > bound.value_or(longest) * (1 + 1e-12))
      throw ArgumentError(
          "cutoff",
          fmt::format("particle {} has the {} {}, which gives a cutoff {}", system.ids[i], attribute,
                      values[i],
                      values[i] < 0 ? "below 0" : fmt::format("past the bound of {}", bound.value_or(0))));
  }
  return bound.value_or(ranks.max(longest));
}

bool Interaction::is_shifted() const {
  const auto* shift = std::get_if<Shift>(&ending);
  return shift != nullptr && *shift == Shift::yes;
}

std::shared_ptr<const Potential> Interaction::potential_at(const Part& part, Precision precision, double dt,
                                                           std::uint64_t step) const {
  Parameters plain;
  for (const auto& [name, value] : params) plain.emplace(name, plain_value(value, part, step));
  const Cutoff given = plain_cutoff(cutoff, part);
  return std::make_shared<Potential>(
      force->prepare(plain, {precision, reach_of(given) == Reach::fixed ? given.distance.value_or(0) : 0, dt,
                             units, types.get(), meets_type, dimensions, inputs.get()}));
}

Cutoff Interaction::cutoff_with(const Part& part, const Potential& potential) const {
  return combined(plain_cutoff(cutoff, part), potential.cutoff, *force);
}

Interaction Interaction::prepared(Precision precision, double dt, std::uint64_t step) const {
  Interaction result = *this;
  result.changing = changing_ramps(params);
  for (Part& part : result.parts) {
    try {
      part.potential = potential_at(part, precision, dt, step);
    } catch (const ArgumentError& error) {
      if (!part.group_type) throw;
      throw InputError(fmt::format("for the type {}: {}", quote(part.group_type_name), error.what()));
    }
    if (has_cutoff()) part.cutoff = cutoff_with(part, *part.potential);
  }
  return result;
}

Interaction Interaction::only(std::size_t part) const {
  Interaction result = *this;
  result.parts = {parts.at(part)};
  result.is_one_part = true;
  const Part& kept = parts[part];
  if (kept.group_type) result.target += ", of the type " + quote(kept.group_type_name);
  if (kept.group_type && !is_on_ends) result.group_types = {*kept.group_type};
  if (kept.first_type)
    result.target +=
        ", for the types " + quote(kept.first_type->name) + " and " + quote(kept.second_type->name);
  return result;
}

}  // namespace forcelink
