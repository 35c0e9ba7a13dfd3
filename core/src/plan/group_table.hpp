// Bonded groups and exclusions, as lists for each particle.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/model.hpp"
#include "physics/internal_coordinates.hpp"

namespace forcelink {

inline constexpr std::size_t max_exclusions_of_a_particle = 4096;

/// For each particle of all slices, by ordinal, the links that GroupWord describes. They name other particles
/// by ordinal.
struct GroupList {
  std::uint32_t width = 0;  ///< words in a link. An exclusion is one, with no tag.
  /// In links; one more than there are particles, or none if nothing reads the table.
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> words;

  [[nodiscard]] bool empty() const { return words.empty(); }

  [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t ordinal) const {
    return {words.data() + std::size_t{starts[ordinal]} * width,
            std::size_t{starts[ordinal + 1] - starts[ordinal]} * width};
  }

  /// Calls visit(ordinal) for each that a particle's links name.
  void for_each_partner(std::uint32_t ordinal, const auto& visit) const {
    if (empty()) return;
    const std::span<const std::uint32_t> own = of(ordinal);
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (width == 1 || (k + 1) % width != 0) visit(own[k]);
    }
  }
};

/// How many types of group a bonded scope has. A link's cell is its group's type.
std::size_t group_type_count(const System& system, Scope scope);

/// Leaves out the groups of the types that are not `used`.
GroupList link_groups(const Model& model, Scope scope, const std::vector<bool>& used);

/// Throws an InputError if they pass a limit.
GroupList link_exclusions(const Model& model);

}  // namespace forcelink
