#pragma once

#include <array>
#include <cstdint>

#include "cuda/bin_starts.hpp"
#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"
#include "cuda/tiles.hpp"
#include "plan/force_plan.hpp"
#include "plan/geometry.hpp"

namespace forcelink::cuda {

/// Every neighbour and every group of every particle, on the current device. Only set_geometry() waits for
/// the GPU, unless an array has to grow.
class NeighborList {
 public:
  NeighborList(const Gpu& gpu, const Stream& stream) : gpu_(gpu), stream_(stream) {}

  /// A sort must follow. `particle_count` is that of all ranks.
  void set_geometry(std::shared_ptr<const Geometry> geometry, std::shared_ptr<const GroupTable> groups,
                    std::size_t particle_count, std::uint32_t search_shares, Shape passes,
                    const std::optional<Tiling>& tiling);

  /// Copies `from` into `to` in order of bin and then of id, and puts the groups in that order. With no grid,
  /// all are in one bin. It clears `control`.
  template <class Real>
  void sort(const Particles<Real>& from, const Particles<Real>& to, const Census& census,
            bool references_kept, Control* control);

  // With ghosts, once that has run: where it put each particle, and whether one of this rank's own is
  // bonded to a particle that is not here.
  [[nodiscard]] const std::uint32_t* places() const { return bins_.data(); }
  [[nodiscard]] bool lacks_partners() const { return *lacks_partners_ != 0; }

  /// Lists the neighbours of the reference positions, and notes what they need in `control`, where that must
  /// start at 0. If they do not fit, it halts all steps: call follow() and then this again.
  void build(const ReferencePosition* references, Control* control);

  /// Takes note of what the lists have needed, by a Control that has come back from the GPU.
  void follow(const Control& control);

  /// Halts the steps after this one if a pair is missing from the lists in its `next` frame.
  template <class Real>
  void search_around_strays(const Frame<Real>& next, const ReferencePosition* references, Control* control,
                            std::uint32_t place_in_queue) const;

  /// Where each ordinal is, if there are groups.
  [[nodiscard]] const DeviceArray<std::uint32_t>& indices() const { return indices_; }
  [[nodiscard]] std::uint32_t* strays() const { return strays_.data(); }
  /// For a pass over this many particles.
  [[nodiscard]] Launch launch(std::uint32_t count) const;

  [[nodiscard]] ListView view() const;

 private:
  struct Groups {
    DeviceArray<std::uint32_t> starts, words;  ///< the GroupList
    DeviceArray<GroupSpan> spans;
    DeviceArray<std::uint32_t> placed_words;
  };

  void fit(std::size_t count);

  const Gpu& gpu_;
  const Stream& stream_;
  std::shared_ptr<const Geometry> geometry_;
  std::shared_ptr<const GroupTable> table_;
  Census census_{};
  std::uint32_t search_shares_ = 1;
  Shape passes_;
  DeviceArray<float> grid_table_;
  Grids grids_{};
  DeviceArray<std::uint32_t> bin_starts_, bin_sizes_, indices_, bins_, binned_ordinals_, quad_counts_,
      strays_;
  DeviceArray<RowSpan> rows_;
  std::optional<Tiles> tiles_;
  std::uint64_t rows_wanted_ = 0;
  DeviceArray<bool> borders_;
  Pinned<std::uint32_t> lacks_partners_ = allocate_pinned<std::uint32_t>();
  BinStarts scan_{gpu_, stream_};
  DeviceArray<NeighborQuad> pool_;
  std::array<Groups, group_kinds> groups_;
};

}  // namespace forcelink::cuda
