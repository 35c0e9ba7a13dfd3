#include "plan/cluster_table.hpp"

#include <map>

#include <fmt/format.h>

#include "text/names.hpp"

namespace forcelink {
namespace {

/// A GPU gives a warp to a cluster that has more members.
constexpr std::uint32_t largest_small_cluster = 12;

struct Isosceles {
  std::array<std::uint32_t, 3> members;
  TriangleShape shape;
};

std::optional<Isosceles> as_isosceles(const Clusters& all, const Cluster& cluster) {
  const std::span<const std::uint32_t> members = all.members(cluster);
  if (cluster.members != 3 || cluster.pairs != 3 ||
      std::ranges::any_of(members, [&](std::uint32_t i) { return all.is_frozen(i); }))
    return {};
  std::array<double, 3> opposite{};
  for (const HeldPair& pair : all.pairs_of(cluster)) opposite.at(3 - pair.first - pair.second) = pair.length;
  for (std::size_t apex = 0; apex < 3; ++apex) {
    const std::size_t left = (apex + 1) % 3, right = (apex + 2) % 3;
    const double mass = all.masses[members[left]], half_base = opposite.at(apex) / 2;
    if (opposite.at(left) != opposite.at(right) || mass != all.masses[members[right]]) continue;
    const double height = std::sqrt(opposite.at(left) * opposite.at(left) - half_base * half_base);
    const double to_apex = height * 2 * mass / (2 * mass + all.masses[members[apex]]);
    return Isosceles{{members[apex], members[left], members[right]}, {to_apex, height - to_apex, half_base}};
  }
  return {};
}

}  // namespace

ClusterTable::ClusterTable(const Clusters& all)
    : freedoms_held(all.freedoms_held),
      freedoms_lost(all.freedoms_lost),
      second_moment(all.second_moment),
      has_frozen_body(all.has_frozen_body) {
  std::map<std::array<double, 3>, std::uint32_t> shapes;
  for (const Cluster& cluster : all.each) {
    const std::span<const std::uint32_t> members = all.members(cluster);
    if (cluster.pairs == 0 && all.is_frozen(members[0])) continue;
    if (const std::optional<Isosceles> triangle = as_isosceles(all, cluster)) {
      const TriangleShape& shape = triangle->shape;
      const auto [entry, is_new] =
          shapes.emplace(std::array{shape.to_apex, shape.to_base, shape.half_base}, shapes.size());
      if (is_new) triangle_shapes.push_back(shape);
      triangles.push_back({triangle->members, entry->second});
      continue;
    }
    clusters.push_back({std::uint32_t(ordinals.size()), cluster.members, std::uint32_t(pairs.size()),
                        cluster.pairs, cluster.hub, cluster.slack});
    ordinals.insert(ordinals.end(), members.begin(), members.end());
    std::ranges::copy(all.pairs_of(cluster), std::back_inserter(pairs));
  }
  const auto large = std::ranges::stable_partition(
      clusters, [](const Cluster& cluster) { return cluster.members <= largest_small_cluster; });
  small_count = std::uint32_t(clusters.size() - large.size());
  is_member.resize(clusters.empty() ? 0 : all.ids.size());
  for (const std::uint32_t ordinal : ordinals) is_member[ordinal] = 1;
}

bool ClusterTable::lacks_members(const std::uint32_t* indices, std::uint32_t owned) const {
  return std::ranges::any_of(clusters, [&](const Cluster& cluster) {
    const auto [least, most] =
        std::ranges::minmax(std::span(ordinals).subspan(cluster.first_member, cluster.members), {},
                            [&](std::uint32_t i) { return indices[i]; });
    return indices[least] < owned && indices[most] == absent;
  });
}

std::string ClusterTable::failure_at(std::uint32_t ordinal, const std::vector<std::int64_t>& ids) const {
  std::span<const std::uint32_t> members;
  bool is_body = false;
  for (const Triangle& triangle : triangles) {
    if (triangle.members[0] == ordinal) members = triangle.members;
  }
  for (const Cluster& cluster : clusters) {
    if (ordinals[cluster.first_member] != ordinal) continue;
    members = std::span(ordinals).subspan(cluster.first_member, cluster.members);
    is_body = cluster.pairs == 0;
  }
  std::vector<std::string> names;
  for (const std::uint32_t i : members) names.push_back(std::to_string(ids[i]));
  return fmt::format(
      fmt::runtime(
          is_body
              ? "the rigid body of particles {} turns too far in one step, or spans half the box. Is dt too "
                "large, or do particles overlap?"
              : "the constraints on particles {} cannot be met. Is dt too large, or do particles overlap? "
                "Distances cannot hold a molecule flat or straight: make such a one rigid"),
      join_names(names));
}

}  // namespace forcelink
