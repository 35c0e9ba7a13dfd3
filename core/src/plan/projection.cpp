#include "plan/projection.hpp"

#include <fmt/format.h>

#include "physics/rigid_body.hpp"
#include "physics/shake.hpp"
#include "plan/clusters.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr double closeness = 1e-13;

class Projector {
 public:
  explicit Projector(const Model& model)
      : positions(model.share.joined(model.system->positions)),
        velocities(model.share.joined(model.system->velocities)),
        images(model.share.joined(model.system->images)),
        all_(model),
        box_(model.system->box) {
    for (const std::uint32_t body : all_.straightened) take_shape(all_.each[body]);
    for (const Cluster& cluster : all_.each) {
      members_.clear();
      for (const std::uint32_t i : all_.members(cluster)) {
        const bool moves = !all_.is_frozen(i);
        members_.push_back({.velocity = moves ? as_triple(velocities[i]) : Triple<double>{},
                            .mass = all_.masses[i],
                            .inverse_mass = moves ? 1 / all_.masses[i] : 0,
                            .index = i});
      }
      cluster.pairs == 0 ? hold_body(cluster) : hold_network(cluster);
      for (const ClusterMember& member : members_) {
        if (member.inverse_mass > 0) velocities[member.index] = as_vector(member.velocity);
      }
    }
  }

  std::vector<Vector> positions, velocities;
  std::vector<Image> images;
  double largest_strain = 0;

 private:
  MemberList<OneThread> list() { return {members_.data(), std::uint32_t(members_.size())}; }

  /// Moves a body's members to their offsets, which are near.
  void take_shape(const Cluster& body) {
    const std::span<const std::uint32_t> members = all_.members(body);
    const Triple<double> center = as_triple(positions[members[0]]) - all_.offsets[body.first_member];
    for (std::size_t k = 0; k < members.size(); ++k) {
      Vector& position = positions[members[k]];
      const Triple<double> move = center + all_.offsets[body.first_member + k] - as_triple(position);
      position = as_vector(as_triple(position) + as_triple(nearest_image(box_, as_vector(move))));
      wrap(box_, position, images[members[k]]);
    }
  }

  /// It also mends the images, so that the unwrapped body is whole.
  void hold_body(const Cluster& cluster) {
    const std::uint32_t first = members_[0].index;
    if (all_.is_frozen(first)) return;
    for (std::size_t k = 0; k < members_.size(); ++k) {
      ClusterMember& member = members_[k];
      member.offset = all_.offsets[cluster.first_member + k];
      const Triple<double> wraps =
          inverse_edges(box_).times(member.offset - members_[0].offset - as_triple(positions[member.index]) +
                                    as_triple(positions[first]));
      for (int axis = 0; axis < box_.dimensions; ++axis) {
        if (box_.periodic[axis])
          images[member.index][axis] =
              images[first][axis] + std::int32_t(std::lround(as_vector(wraps)[axis]));
      }
    }
    MemberList<OneThread> members = list();
    RigidBody(members).hold_velocities();
  }

  void hold_network(const Cluster& cluster) {
    const std::span<const HeldPair> pairs = all_.pairs_of(cluster);
    work_.clear();
    for (const HeldPair& pair : pairs) {
      const Triple<double> apart = as_triple(positions[members_[pair.first].index]) -
                                   as_triple(positions[members_[pair.second].index]);
      work_.push_back({as_triple(nearest_image(box_, as_vector(apart)))});
      largest_strain = std::max(largest_strain, std::abs(norm(work_.back().separation) / pair.length - 1));
    }

    if (!hold_positions(pairs, cluster.slack)) fail();
    for (const ClusterMember& member : members_) {
      positions[member.index] = as_vector(as_triple(positions[member.index]) + member.move);
      wrap(box_, positions[member.index], images[member.index]);
    }
    MemberList<OneThread> members = list();
    if (cluster.members == 3 && cluster.pairs == 3 &&
        std::ranges::count(members_, 0, &ClusterMember::inverse_mass) == 0) {
      for (std::size_t k = 0; k < 3; ++k) {
        if (pairs[k].first == 0) members_[pairs[k].second].offset = work_[k].separation * -1.0;
      }
      RigidBody(members).hold_velocities();  // which gives the same, and far sooner
    } else if (!Shake<OneThread>{members, pairs.data(), work_.data(), cluster.pairs, closeness}
                    .hold_velocities()) {
      fail();
    }
  }

  /// Unlike SHAKE it pushes along the pairs as they are now, so they may start far from their lengths.
  bool hold_positions(std::span<const HeldPair> pairs, double slack) {
    bool holds = false;
    for (int sweep = 0; sweep < 5 * Shake<OneThread>::most_sweeps && !holds; ++sweep) {
      holds = true;
      for (std::size_t k = 0; k < pairs.size(); ++k) {
        ClusterMember &a = members_[pairs[k].first], &b = members_[pairs[k].second];
        const Triple<double> apart = work_[k].separation + a.move - b.move;
        const double lack = pairs[k].length / norm(apart) - 1;
        if (!std::isfinite(lack)) return false;
        if (std::abs(lack) <= closeness + (sweep > 1000 ? slack / 2 : 0)) continue;
        holds = false;
        a.move += apart * (lack * a.inverse_mass / (a.inverse_mass + b.inverse_mass));
        b.move += apart * (-lack * b.inverse_mass / (a.inverse_mass + b.inverse_mass));
      }
    }
    for (std::size_t k = 0; k < pairs.size(); ++k)
      work_[k].separation += members_[pairs[k].first].move - members_[pairs[k].second].move;
    return holds;
  }

  [[noreturn]] void fail() const {
    std::vector<std::string> names;
    for (const ClusterMember& member : members_) names.push_back(std::to_string(all_.ids[member.index]));
    throw InputError(
        fmt::format("the constraints on particles {} cannot be met. Do they contradict each other, if only "
                    "in the sixth digit, or do two of the particles coincide?",
                    join_names(names)));
  }

  Clusters all_;
  const Box& box_;
  std::vector<ClusterMember> members_;
  std::vector<PairWork> work_;
};

}  // namespace

Projection projected(const Model& model) {
  const Projector whole(model);
  System slice = *model.system;
  const auto take = [&](const auto& from, auto& to) {
    std::copy_n(from.begin() + model.share.first_ordinal(), to.size(), to.begin());
  };
  take(whole.positions, slice.positions), take(whole.velocities, slice.velocities),
      take(whole.images, slice.images);
  return {std::move(slice), whole.largest_strain};
}

}  // namespace forcelink
