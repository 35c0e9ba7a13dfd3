#include "cuda/neighbor_list.hpp"

#include <cub/device/device_scan.cuh>

#include "cuda/kernels/search.cuh"
#include "cuda/kernels/sort.cuh"
#include "model/box.hpp"

namespace forcelink::cuda {
namespace {

/// With null space, only finds how much it needs.
std::size_t sum_up(const DeviceArray<std::uint32_t>& values, const DeviceArray<std::byte>& space,
                   cudaStream_t stream) {
  std::size_t size = space.size();
  check(cub::DeviceScan::InclusiveSum(space.data(), size, values.data(), static_cast<int>(values.size()),
                                      stream),
        "cub::DeviceScan");
  return size;
}

}  // namespace

NeighborList::NeighborList(const Geometry& geometry, std::uint32_t particle_count, std::uint32_t class_count,
                           const Stream& stream)
    : geometry_(geometry),
      count_(geometry.has_pairs ? particle_count : 0),
      class_count_(class_count),
      stream_(stream),
      ranges_squared_(geometry.ranges_squared.size()),
      bin_starts_(geometry.grid.bin_count() + 1),
      bins_(count_),
      binned_ranks_(count_),
      first_rows_(count_ / warp_size + 1),
      group_counts_(count_),
      anchors_(count_ + tests_at_once),
      scan_space_(sum_up(bin_starts_, DeviceArray<std::byte>(), stream)) {
  stream.upload(ranges_squared_, geometry.ranges_squared.data());
  stream.fill_bytes(anchors_, 0);
}

template <class Real> void NeighborList::sort(const Particles<Real>& from, const Particles<Real>& to) {
  const std::uint32_t blocks = block_count(count_);
  stream_.fill_bytes(bin_starts_, 0);
  count_bins<<<blocks, block_size, 0, stream_>>>(from.frame, count_, geometry_.grid, bins_.data(),
                                                 bin_starts_.data());
  check(cudaGetLastError(), "launching count_bins");
  sum_up(bin_starts_, scan_space_, stream_);
  fill_bins<<<blocks, block_size, 0, stream_>>>(from.labels.ranks, count_, bins_.data(), bin_starts_.data(),
                                                binned_ranks_.data());
  check(cudaGetLastError(), "launching fill_bins");
  move_particles<<<blocks, block_size, 0, stream_>>>(from, to, count_, bins_.data(), bin_starts_.data(),
                                                     binned_ranks_.data(), anchors_.data());
  check(cudaGetLastError(), "launching move_particles");
}

template void NeighborList::sort(const Particles<float>&, const Particles<float>&);
template void NeighborList::sort(const Particles<double>&, const Particles<double>&);

void NeighborList::build(Control* control) {
  const bool one_range = geometry_.ranges_squared.empty();
  const auto kernel = is_tilted(geometry_.box)
                          ? (one_range ? list_neighbors<true, true> : list_neighbors<true, false>)
                          : (one_range ? list_neighbors<false, true> : list_neighbors<false, false>);
  kernel<<<block_count(count_), block_size, 0, stream_>>>({view(), pool_.size() / warp_size, control, count_,
                                                           class_count_, geometry_.grid, bin_starts_.data(),
                                                           ranges_squared_.data()});
  check(cudaGetLastError(), "launching list_neighbors");
}

void NeighborList::reserve(std::uint64_t rows) {
  pool_ = DeviceArray<NeighborGroup>();  // first, so that the old and the new need not both fit
  pool_ = DeviceArray<NeighborGroup>((rows + rows / 8 + 64) * warp_size);
}

}  // namespace forcelink::cuda
