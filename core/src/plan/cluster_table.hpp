#pragma once

#include <array>
#include <string>
#include <vector>

#include "plan/clusters.hpp"

namespace forcelink {

/// The Clusters that move, as a back end takes them.
struct ClusterTable {
  struct Triangle {
    std::array<std::uint32_t, 3> members;  ///< the apex first
    std::uint32_t shape;
  };

  ClusterTable() = default;
  explicit ClusterTable(const Clusters& all);

  /// Whether a rank has some members of a cluster for its own, and lacks others. `indices` go by ordinal.
  [[nodiscard]] bool lacks_members(const std::uint32_t* indices, std::uint32_t owned) const;
  /// Says what could not be held, from Control::unheld.
  [[nodiscard]] std::string failure_at(std::uint32_t ordinal, const std::vector<std::int64_t>& ids) const;

  // As in ClusterView:
  std::vector<Cluster> clusters;
  std::uint32_t small_count = 0;
  std::vector<std::uint32_t> ordinals;
  std::vector<HeldPair> pairs;
  std::vector<unsigned char> is_member;
  std::vector<TriangleShape> triangle_shapes;

  std::vector<Triangle> triangles;
  // As in Clusters:
  std::array<double, 3> freedoms_held{};
  std::vector<double> freedoms_lost;
  double second_moment = 0;
  bool has_frozen_body = false;
};

/// A ClusterTable in the memory of a device, with room for the work on it. `Array` and `Device` are as for a
/// ParticleStoreOn.
template <template <class> class Array> class ClusterArrays {
 public:
  void assign(const ClusterTable& table, const auto& device) {
    const auto upload = [&](auto& to, const auto& from) {
      to.resize(from.size());
      device.upload(to, from.data());
    };
    upload(clusters_, table.clusters), upload(ordinals_, table.ordinals), upload(pairs_, table.pairs);
    upload(is_member_, table.is_member), upload(triangle_shapes_, table.triangle_shapes);
    member_work_.resize(ordinals_.size());
    pair_work_.resize(pairs_.size());
    small_count_ = table.small_count;
  }

  [[nodiscard]] ClusterView view() {
    return {clusters_.data(),  small_count_,      std::uint32_t(clusters_.size()),
            ordinals_.data(),  pairs_.data(),     member_work_.data(),
            pair_work_.data(), is_member_.data(), triangle_shapes_.data()};
  }

 private:
  Array<Cluster> clusters_;
  std::uint32_t small_count_ = 0;
  Array<std::uint32_t> ordinals_;
  Array<HeldPair> pairs_;
  Array<ClusterMember> member_work_;
  Array<PairWork> pair_work_;
  Array<unsigned char> is_member_;
  Array<TriangleShape> triangle_shapes_;
};

}  // namespace forcelink
