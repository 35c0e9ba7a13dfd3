// Finds the rigid bodies of a model, and the networks that its constraints form. Every rank finds all of
// them.
#pragma once

#include <span>
#include <vector>

#include "model/model.hpp"
#include "physics/clusters.hpp"

namespace forcelink {

struct Clusters {
  /// Throws an InputError for what cannot be held. The model's system must have the present positions.
  explicit Clusters(const Model& model);

  [[nodiscard]] std::span<const std::uint32_t> members(const Cluster& cluster) const {
    return std::span(ordinals).subspan(cluster.first_member, cluster.members);
  }
  [[nodiscard]] std::span<const HeldPair> pairs_of(const Cluster& cluster) const {
    return std::span(pairs).subspan(cluster.first_pair, cluster.pairs);
  }
  [[nodiscard]] bool is_frozen(std::uint32_t ordinal) const { return roles[ordinal] == Role::frozen; }

  std::vector<Cluster> each;  ///< the bodies come first
  std::vector<std::uint32_t> ordinals;
  std::vector<HeldPair> pairs;
  std::vector<Triple<double>> offsets;  ///< for the `ordinals` of the bodies: from their centres of mass

  // By ordinal, of all slices:
  std::vector<std::int64_t> ids;
  std::vector<double> masses;
  std::vector<Role> roles;
  std::vector<std::uint32_t> body_of;  ///< `absent` for none

  std::vector<double> freedoms_lost;  ///< an equal part of those that its cluster has lost

  std::array<double, 3> freedoms_held{};  ///< by Role
  /// About the sum of m r^2 within the clusters, or more. A box that strains has to move that inertia too.
  double second_moment = 0;
  bool has_frozen_body = false;
  std::vector<std::uint32_t> straightened;  ///< the bodies whose offsets were put on a line
};

}  // namespace forcelink
