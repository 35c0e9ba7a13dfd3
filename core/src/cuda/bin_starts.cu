#include "cuda/bin_starts.hpp"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "cuda/kernels/overlap.cuh"

namespace forcelink::cuda {
namespace {

constexpr uint32_t scan_threads = 512, scan_batch = 4 * scan_threads;

/// There are at most `scan_threads` blocks, and each has `batches` of the bins. It posts its total beside the
/// number of this launch, and waits for those of the blocks before it.
__global__ void __launch_bounds__(scan_threads)
    find_bin_starts(const uint32_t* sizes, uint32_t* starts, uint32_t count, uint32_t batches,
                    uint32_t launch_number, volatile uint64_t* posted) {
  using Reduce = cub::BlockReduce<uint32_t, scan_threads>;
  using Scan = cub::BlockScan<uint32_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Reduce::TempStorage reduce_space;
  __shared__ typename Scan::TempStorage scan_space;
  wait_for_earlier_kernels();
  const uint64_t first = uint64_t{blockIdx.x} * batches * scan_batch + 4 * threadIdx.x;
  const auto size_of = [&](uint64_t bin) { return bin < count ? sizes[bin] : 0; };
  uint32_t total = 0;
  for (uint64_t k = 0; k < batches; ++k) {
    for (uint32_t n = 0; n < 4; ++n) total += size_of(first + k * scan_batch + n);
  }
  total = Reduce(reduce_space).Sum(total);
  if (threadIdx.x == 0) posted[blockIdx.x] = uint64_t{launch_number} << 32 | total;

  uint64_t earlier = 0;
  while (threadIdx.x < blockIdx.x && (earlier = posted[threadIdx.x]) >> 32 != launch_number) continue;
  uint32_t before = 0, unused = 0;
  Scan(scan_space).ExclusiveSum(uint32_t(earlier), unused, before);
  for (uint64_t bin = first; bin < first + uint64_t{batches} * scan_batch; bin += scan_batch) {
    uint32_t own[] = {size_of(bin), size_of(bin + 1), size_of(bin + 2), size_of(bin + 3)};
    __syncthreads();
    Scan(scan_space).ExclusiveSum(own, own, total);
    for (uint32_t n = 0; n < 4; ++n) {
      if (bin + n < count) starts[bin + n] = before + own[n];
    }
    before += total;
  }
}

}  // namespace

/// There are no more blocks than can run at once, since they wait for each other.
BinStarts::BinStarts(const Gpu& gpu, const Stream& stream)
    : stream_(stream), posted_totals_(std::min<std::size_t>(gpu.multiprocessors, scan_threads)) {
  stream.fill_bytes(posted_totals_, 0);
}

void BinStarts::find(const std::uint32_t* sizes, std::uint32_t* starts, std::size_t count) {
  const std::size_t batches = (count - 1) / (posted_totals_.size() * scan_batch) + 1;
  if (++launches_ == 0) {  // what an idle block posted long ago could match again
    stream_.fill_bytes(posted_totals_, 0);
    launches_ = 1;
  }
  stream_.launch(find_bin_starts, {unsigned((count - 1) / (batches * scan_batch) + 1), scan_threads}, sizes,
                 starts, std::uint32_t(count), std::uint32_t(batches), launches_, posted_totals_.data());
}

}  // namespace forcelink::cuda
