#include "plan/excluded_pairs.hpp"

#include <map>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/cell_list.hpp"

namespace forcelink {
namespace {

/// The members of a body keep their distances, so only some of their pairs could ever act.
class BodyPairs {
 public:
  BodyPairs(const Model& model, const Clusters& held)
      : held_(held), place_of_(held.ids.size()), half_width_(least_width(model.system->box) / 2) {
    for (std::uint32_t place = 0; place < held.offsets.size(); ++place)
      place_of_[held.ordinals[place]] = place;
    std::vector<unsigned char> has_weight(model.system->ids.size());
    for (const Interaction& interaction : model.interactions) {
      if (interaction.scope != Scope::pair || interaction.parts.empty()) continue;
      for (const Interaction::Part& part : interaction.parts)
        reach_ = std::max(reach_, 1.001 * interaction.longest_cutoff(part, *model.system, model.share));
      if (!interaction.is_long_range()) continue;
      const std::vector<double> values =
          values_of(*model.system, interaction.parts[0].potential->long_range.value().attribute);
      for (std::size_t i = 0; i < has_weight.size(); ++i) {
        if (interaction.first->members[i] && (values.empty() || values[i] != 0)) has_weight[i] = 1;
      }
    }
    has_weight_ = model.share.joined(has_weight);
  }

  /// Calls visit(other, whether both are on a mesh).
  void for_each_partner(std::uint32_t ordinal, const auto& visit) {
    if (held_.body_of[ordinal] == absent) return;
    const Cluster& body = held_.each[held_.body_of[ordinal]];
    // A frozen body follows the box, and may be too large for its offsets to mean anything.
    const double reach = held_.is_frozen(ordinal) ? INFINITY : reach_;
    if (constexpr std::uint32_t large = 256;
        body.members > large && has_weight_[ordinal] == 0 && reach > 0 && std::isfinite(reach)) {
      return cells_of(body).for_each_near(as_vector(held_.offsets[place_of_[ordinal]]),
                                          [&](std::uint32_t other, double) {
                                            if (other != ordinal) visit(other, false);
                                          });
    }
    for (std::uint32_t place = body.first_member; place < body.first_member + body.members; ++place) {
      const std::uint32_t other = held_.ordinals[place];
      const Triple<double> apart = held_.offsets[place] - held_.offsets[place_of_[ordinal]];
      const bool is_on_mesh = has_weight_[ordinal] != 0 && has_weight_[other] != 0;
      if (is_on_mesh && norm(apart) > half_width_ && !held_.is_frozen(ordinal))
        throw InputError(
            fmt::format("particles {} and {} of one rigid body are more than half the box apart, so a "
                        "long-range force cannot leave their pair out",
                        held_.ids[ordinal], held_.ids[other]));
      if (is_on_mesh && !held_.is_frozen(ordinal)) longest_on_mesh = std::max(longest_on_mesh, norm(apart));
      if (other != ordinal && (is_on_mesh || dot(apart, apart) < reach * reach)) visit(other, is_on_mesh);
    }
  }

  double longest_on_mesh = 0;

 private:
  const CellList& cells_of(const Cluster& body) {
    const Box open{.edges = {{{reach_, 0, 0}, {0, reach_, 0}, {0, 0, reach_}}},
                   .periodic = {false, false, false}};
    const auto [entry, is_new] = cells_.try_emplace(&body, open, reach_, body.members);
    for (std::uint32_t place = body.first_member; is_new && place < body.first_member + body.members; ++place)
      entry->second.add(as_vector(held_.offsets[place]), held_.ordinals[place]);
    return entry->second;
  }

  const Clusters& held_;
  std::map<const Cluster*, CellList> cells_;
  std::vector<std::uint32_t> place_of_;
  double half_width_;
  std::vector<unsigned char> has_weight_;
  double reach_ = 0;
};

}  // namespace

ExclusionRules::ExclusionRules(const Model& model) {
  for (const Interaction& interaction : model.interactions) {
    if (interaction.scope != Scope::pair || interaction.parts.empty()) continue;
    const std::array<double, pair_levels> weights = weights_by_level(interaction, model);
    for (std::size_t level = 0; level < pair_levels; ++level) {
      const bool exists = level == same_body ? !model.rigid.empty() : !model.system->bonds.members.empty();
      is_excluded.at(level) |= exists && weights.at(level) != 1;
      is_felt.at(level) |= weights.at(level) != 0 || interaction.is_long_range();
    }
  }
}

double list_excluded_pairs(const Model& model, const ExclusionRules& rules, const GroupList& bonds,
                           const Clusters* held, GroupList& excluded, GroupList& weighted) {
  if (std::ranges::count(rules.is_excluded, true) == 0) return 0;
  std::optional<BodyPairs> bodies;
  if (rules.is_excluded[same_body]) bodies.emplace(model, *held);
  excluded = {traits_of(GroupKind::excluded_pair), {0}};
  weighted = {traits_of(GroupKind::weighted_pair), {0}};
  const auto add = [&](std::uint32_t other, std::uint32_t level, bool is_felt) {
    excluded.words.push_back(other);
    if (is_felt) weighted.words.insert(weighted.words.end(), {other, GroupWord::of(level, 0)});
  };

  // A breadth-first search from each particle meets every other first by the shortest path.
  std::vector<std::uint32_t> last_met_from(model.particle_count(), absent);
  std::vector<std::uint32_t> met;
  for (std::uint32_t ordinal = 0; ordinal < model.particle_count(); ++ordinal) {
    const std::uint32_t body = bodies ? held->body_of[ordinal] : absent;
    met = {ordinal};
    last_met_from[ordinal] = ordinal;
    for (std::uint32_t level = 0, next = 0; level < rules.depth(); ++level) {
      for (const std::size_t end = met.size(); next < end; ++next) {
        bonds.for_each_partner(met[next], [&](std::uint32_t other) {
          if (std::exchange(last_met_from[other], ordinal) == ordinal) return;
          met.push_back(other);
          if (rules.is_excluded.at(level) && (body == absent || held->body_of[other] != body))
            add(other, level, rules.is_felt.at(level));
        });
      }
    }
    if (bodies)
      bodies->for_each_partner(
          ordinal, [&](std::uint32_t other, bool is_on_mesh) { add(other, same_body, is_on_mesh); });

    const std::uint32_t i = ordinal - model.share.first_ordinal();
    const auto name = [&] {
      return i < model.system->ids.size() ? fmt::format("particle {}", model.system->ids[i]) : "a particle";
    };
    if (met.size() - 1 > max_exclusions_of_a_particle)
      throw InputError(fmt::format("{} is within {} bonds of {} others; with exclusions the limit is {}",
                                   name(), rules.depth(), met.size() - 1, max_exclusions_of_a_particle));
    if (const std::size_t count = excluded.words.size() - excluded.starts.back();
        count > max_exclusions_of_a_particle)
      throw InputError(fmt::format("{} could meet {} other members of its rigid body, and the limit is {}",
                                   name(), count, max_exclusions_of_a_particle));
    if (excluded.words.size() > UINT32_MAX)
      throw InputError("there are too many exclusions: the limit is 2^32 members in all");
    excluded.starts.push_back(static_cast<std::uint32_t>(excluded.words.size()));
    weighted.starts.push_back(static_cast<std::uint32_t>(weighted.words.size() / 2));
  }
  return bodies ? bodies->longest_on_mesh : 0;
}

}  // namespace forcelink
