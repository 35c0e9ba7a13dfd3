#include "model/group_ends.hpp"

#include <algorithm>

#include "model/new_interaction.hpp"

namespace forcelink {

std::vector<GroupEnds> ends_of(const Interaction& interaction, const Model& model) {
  const System& system = *model.system;
  const std::vector<std::uint32_t> types = model.share.joined(system.types);
  const std::vector<std::size_t> chosen =
      on_groups(interaction.groups, interaction.group_type_name, system).group_types;
  std::vector<GroupEnds> ends;
  const auto add = [&](const auto& groups) {
    for (std::size_t k = 0; k < groups.members.size(); ++k) {
      if (!std::ranges::binary_search(chosen, groups.types[k])) continue;
      const std::uint32_t i = groups.members[k].front();
      const std::uint32_t j = groups.members[k].back();
      ends.push_back({{i, j}, {std::min(types[i], types[j]), std::max(types[i], types[j])}, groups.types[k]});
    }
  };
  interaction.groups == Bonded::angles ? add(system.angles) : add(system.dihedrals);
  return ends;
}

}  // namespace forcelink
