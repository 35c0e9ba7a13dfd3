#pragma once

#include <array>
#include <cstdint>

#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"
#include "model/force_plan.hpp"
#include "model/geometry.hpp"

namespace forcelink::cuda {

/// Every neighbour and every link of every particle, on the current device. Nothing here waits for the GPU.
class NeighborList {
 public:
  NeighborList(const ForcePlan& plan, const Geometry& geometry, bool shares_search, const Stream& stream);

  /// Copies `from` into `to` in order of bin and then of id, and puts the links in that order. With no pair
  /// forces the order stays as it is. It clears `control`.
  template <class Real>
  void sort(const Particles<Real>& from, const Particles<Real>& to, bool anchors_kept, Control* control);

  /// Lists the neighbours of the anchors, and counts the rows in `control`, where that count must start at 0.
  /// If they do not fit, it halts all steps: call reserve() and then this again.
  void build(const Anchor* anchors, Control* control);

  void reserve(std::uint64_t rows);

  [[nodiscard]] ListView view() const;

 private:
  struct Links {
    DeviceArray<std::uint32_t> starts, words;  ///< the LinkTable
    DeviceArray<LinkSpan> spans;
    DeviceArray<std::uint32_t> placed_words;
  };

  const Geometry& geometry_;
  std::uint32_t count_, listed_count_;
  bool shares_search_;
  const Stream& stream_;
  DeviceArray<float> grid_table_;
  Grids grids_;
  DeviceArray<std::uint32_t> bin_starts_, bin_sizes_, bins_, binned_ranks_, first_rows_, group_counts_,
      indices_;
  DeviceArray<std::byte> scan_space_;
  DeviceArray<NeighborGroup> pool_;
  std::array<Links, link_widths> links_;
};

}  // namespace forcelink::cuda
