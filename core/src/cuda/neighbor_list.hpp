#pragma once

#include <cstdint>

#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"
#include "model/geometry.hpp"

namespace forcelink::cuda {

/// Every neighbour of every particle, on the current device. Nothing here waits for the GPU.
class NeighborList {
 public:
  NeighborList(const Geometry& geometry, std::uint32_t particle_count, std::uint32_t class_count,
               const Stream& stream);

  /// Copies `from` into `to` in order of bin and then of id, and sets the anchors.
  template <class Real> void sort(const Particles<Real>& from, const Particles<Real>& to);

  /// Lists the neighbours of the anchors, and counts the rows in `control`, where that count must start at 0.
  /// If they do not fit, it halts all steps: call reserve() and then this again.
  void build(Control* control);

  void reserve(std::uint64_t rows);

  [[nodiscard]] ListView view() const {
    return {pool_.data(), first_rows_.data(), group_counts_.data(), anchors_.data()};
  }

 private:
  const Geometry& geometry_;
  std::uint32_t count_, class_count_;
  const Stream& stream_;
  DeviceArray<float> ranges_squared_;
  DeviceArray<std::uint32_t> bin_starts_, bins_, binned_ranks_, first_rows_, group_counts_;
  DeviceArray<Anchor> anchors_;
  DeviceArray<std::byte> scan_space_;
  DeviceArray<NeighborGroup> pool_;
};

}  // namespace forcelink::cuda
