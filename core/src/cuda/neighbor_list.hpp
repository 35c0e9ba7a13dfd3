#pragma once

#include <array>
#include <cstdint>

#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"
#include "plan/force_plan.hpp"
#include "plan/geometry.hpp"

namespace forcelink::cuda {

/// Every neighbour and every link of every particle, on the current device. Once it is made, nothing here
/// waits for the GPU.
class NeighborList {
 public:
  NeighborList(const ForcePlan& plan, const Geometry& geometry, bool shares_search, Shape passes,
               const Stream& stream);

  /// Makes room for this many particles, with any ghosts.
  void fit(std::size_t count);

  /// Copies `from` into `to` in order of bin and then of id, and puts the links in that order. With no grid
  /// the order stays as it is. It clears `control`.
  template <class Real>
  void sort(const Particles<Real>& from, const Particles<Real>& to, const Census& census,
            bool references_kept, Control* control);

  // With ghosts, once that has run: where it put each particle, and whether one of this rank's own is
  // bonded to a particle that is not here.
  [[nodiscard]] const std::uint32_t* places() const { return bins_.data(); }
  [[nodiscard]] bool lacks_partners() const { return *lacks_partners_ != 0; }

  /// Lists the neighbours of the reference positions, and counts the rows in `control`, where that count must
  /// start at 0. If they do not fit, it halts all steps: call reserve() and then this again.
  void build(const ReferencePosition* references, Control* control);

  void reserve(std::uint64_t rows);

  [[nodiscard]] ListView view() const;

 private:
  struct Links {
    DeviceArray<std::uint32_t> starts, words;  ///< the GroupList
    DeviceArray<GroupSpan> spans;
    DeviceArray<std::uint32_t> placed_words;
  };

  const Geometry& geometry_;
  Census census_{};
  bool shares_search_;
  Shape passes_;
  const Stream& stream_;
  DeviceArray<float> grid_table_;
  Grids grids_;
  DeviceArray<std::uint32_t> bin_starts_, bin_sizes_, indices_, bins_, binned_ordinals_, first_rows_,
      group_counts_;
  DeviceArray<bool> borders_;
  Pinned<std::uint32_t> lacks_partners_ = allocate_pinned<std::uint32_t>();
  DeviceArray<std::byte> scan_space_;
  DeviceArray<NeighborGroup> pool_;
  std::array<Links, link_widths> links_;
};

}  // namespace forcelink::cuda
