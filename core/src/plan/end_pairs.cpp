#include "plan/end_pairs.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "model/group_ends.hpp"
#include "physics/region.hpp"
#include "plan/clusters.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

struct EndEntry {
  std::uint32_t ordinal, other, word;
};

/// Appends two entries for each pair of ends of one interaction, unless both ends are in one body.
void list_ends(const Model& model, std::size_t index, const std::optional<Clusters>& held,
               std::vector<EndEntry>& entries) {
  const Interaction& interaction = model.interactions[index];
  const std::vector<std::string>& names = model.system->type_names;
  using Key = std::tuple<std::optional<std::size_t>, std::string_view, std::string_view>;
  std::map<Key, std::uint32_t> cell_of;
  auto cell = static_cast<std::uint32_t>(first_end_cell(model, index));
  for (const Interaction::Part& part : interaction.parts)
    cell_of[part.first_type ? Key{part.group_type, part.first_type->name, part.second_type->name}
                            : Key{part.group_type, {}, {}}] = cell++;

  const Interaction::Part& some = interaction.parts[0];
  for (const GroupEnds& ends : ends_of(interaction, model)) {
    const auto [i, j] = ends.ordinals;
    if (held && held->body_of[i] != absent && held->body_of[i] == held->body_of[j]) continue;
    const std::string& first = names[ends.particle_types[0]];
    const std::string& second = names[ends.particle_types[1]];
    const auto group_type = some.group_type ? std::optional<std::size_t>(ends.group_type) : std::nullopt;
    const auto found =
        cell_of.find(some.first_type ? Key{group_type, first, second} : Key{group_type, {}, {}});
    if (found != cell_of.end()) {
      entries.push_back({i, j, GroupWord::of(found->second, 0)});
      entries.push_back({j, i, GroupWord::of(found->second, 1)});
    } else if (!interaction.is_one_part) {
      throw InputError(
          fmt::format("interactions[{}] ({}): an edit has put the types {} and {} at the ends of a type of "
                      "group that had "
                      "no such ends. Add the interaction after the edit",
                      index, interaction.description(), quote(first), quote(second)));
    }
  }
}

}  // namespace

std::size_t first_end_cell(const Model& model, std::size_t index) {
  std::size_t cell = group_type_count(*model.system, Scope::bond);
  for (const Interaction& earlier : std::span(model.interactions).first(index))
    cell += earlier.is_on_ends ? earlier.parts.size() : 0;
  return cell;
}

bool ends_go_by_particle_type(const Model& model) {
  return std::ranges::any_of(model.interactions, [](const Interaction& interaction) {
    return interaction.is_on_ends && !interaction.parts.empty() && interaction.parts[0].first_type;
  });
}

GroupTable with_end_pairs(GroupTable table, const Model& model) {
  std::vector<EndEntry> entries;
  std::optional<Clusters> held;
  for (std::size_t index = 0; index < model.interactions.size(); ++index) {
    if (!model.interactions[index].is_on_ends || model.interactions[index].parts.empty()) continue;
    if (!held && !model.rigid.empty()) held.emplace(model);
    list_ends(model, index, held, entries);
  }
  if (entries.empty()) return table;
  std::ranges::stable_sort(entries, {}, &EndEntry::ordinal);

  GroupList& bonds = table.lists.at(std::size_t(GroupKind::bond));
  GroupList joined{traits_of(GroupKind::bond), {0}};
  if (bonds.words.size() / joined.traits.width() + entries.size() > UINT32_MAX)
    throw InputError("there are too many bonded groups: the limit is 2^32 members in all");
  auto next = entries.begin();
  for (std::uint32_t ordinal = 0; ordinal < model.particle_count(); ++ordinal) {
    const std::span<const std::uint32_t> own = bonds.of(ordinal);
    joined.words.insert(joined.words.end(), own.begin(), own.end());
    for (; next != entries.end() && next->ordinal == ordinal; ++next)
      joined.words.insert(joined.words.end(), {next->other, next->word});
    joined.starts.push_back(static_cast<std::uint32_t>(joined.words.size() / joined.traits.width()));
  }
  bonds = std::move(joined);
  return table;
}

}  // namespace forcelink
