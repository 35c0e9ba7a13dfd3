#include "cuda/transfer.hpp"

#include "cuda/kernels/arguments.hpp"
#include "cuda/kernels/overlap.cuh"
#include "physics/cells.hpp"
#include "physics/edits.hpp"
#include "physics/pack_buffers.hpp"
#include "physics/pair_list.hpp"
#include "physics/thermostat.hpp"

namespace forcelink::cuda {
namespace {

template <class Work> __global__ void work_on_each(uint32_t count, const __grid_constant__ Work work) {
  wait_for_earlier_kernels();
  if (const uint32_t k = blockIdx.x * block_size + threadIdx.x; k < count) work(k);
}

}  // namespace

template <class Work> void Transfer::for_each(std::uint32_t count, const Work& work) const {
  stream_.launch(work_on_each<Work>, {Shape().blocks(count), block_size}, count, work);
}

template void Transfer::for_each(std::uint32_t, const Route<float>&) const;
template void Transfer::for_each(std::uint32_t, const Route<double>&) const;
template void Transfer::for_each(std::uint32_t, const Overwrite<float>&) const;
template void Transfer::for_each(std::uint32_t, const Overwrite<double>&) const;
template void Transfer::for_each(std::uint32_t, const OverwriteColumn<float>&) const;
template void Transfer::for_each(std::uint32_t, const OverwriteColumn<double>&) const;
template void Transfer::for_each(std::uint32_t, const Renumber<float>&) const;
template void Transfer::for_each(std::uint32_t, const Renumber<double>&) const;
template void Transfer::for_each(std::uint32_t, const Rezoom<float>&) const;
template void Transfer::for_each(std::uint32_t, const Rezoom<double>&) const;
template void Transfer::for_each(std::uint32_t, const Locate<float>&) const;
template void Transfer::for_each(std::uint32_t, const Locate<double>&) const;
template void Transfer::for_each(std::uint32_t, const LocateChosen<float>&) const;
template void Transfer::for_each(std::uint32_t, const LocateChosen<double>&) const;
template void Transfer::for_each(std::uint32_t, const PushChosen<float>&) const;
template void Transfer::for_each(std::uint32_t, const PushChosen<double>&) const;
template void Transfer::for_each(std::uint32_t, const AddForces<float>&) const;
template void Transfer::for_each(std::uint32_t, const AddForces<double>&) const;
template void Transfer::for_each(std::uint32_t, const ChangeEdges<float>&) const;
template void Transfer::for_each(std::uint32_t, const ChangeEdges<double>&) const;
template void Transfer::for_each(std::uint32_t, const FindWithin<float>&) const;
template void Transfer::for_each(std::uint32_t, const FindWithin<double>&) const;
template void Transfer::for_each(std::uint32_t, const AddUpThermostat<float>&) const;
template void Transfer::for_each(std::uint32_t, const AddUpThermostat<double>&) const;
template void Transfer::for_each(std::uint32_t, const ApplyThermostat<float>&) const;
template void Transfer::for_each(std::uint32_t, const ApplyThermostat<double>&) const;
template void Transfer::for_each(std::uint32_t, const AddUpPower<float>&) const;
template void Transfer::for_each(std::uint32_t, const AddUpPower<double>&) const;
template void Transfer::for_each(std::uint32_t, const FoldRows&) const;
template void Transfer::for_each(std::uint32_t, const FindSpan&) const;
template void Transfer::for_each(std::uint32_t, const Pack&) const;
template void Transfer::for_each(std::uint32_t, const Unpack&) const;
template void Transfer::for_each(std::uint32_t, const Follow&) const;
template void Transfer::for_each(std::uint32_t, const observing::Evaluate&) const;
template void Transfer::for_each(std::uint32_t, const observing::Unwrap&) const;
template void Transfer::for_each(std::uint32_t, const observing::SquaredDistance&) const;
template void Transfer::for_each(std::uint32_t, const observing::FindBin&) const;
template void Transfer::for_each(std::uint32_t, const observing::Spread&) const;
template void Transfer::for_each(std::uint32_t, const observing::FindLargest&) const;
template void Transfer::for_each(std::uint32_t, const observing::AddToBins&) const;
template void Transfer::for_each(std::uint32_t, const observing::SortIntoCells&) const;
template void Transfer::for_each(std::uint32_t, const observing::SumOverNeighbors&) const;
template void Transfer::for_each(std::uint32_t, const observing::CountPairs&) const;
template void Transfer::for_each(std::uint32_t, const observing::ListPairs&) const;
template void Transfer::for_each(std::uint32_t, const observing::GatherGradients&) const;
template void Transfer::for_each(std::uint32_t, const observing::AddVirials&) const;

void Transfer::carry(const std::uint32_t* out, std::size_t out_size, std::uint32_t* in, std::size_t in_size,
                     const std::function<void(const void*, void*)>& exchange) {
  if (const std::size_t size = out_size + in_size; size > staged_size_) {
    staged_ = allocate_pinned<std::uint32_t>(size + size / 8);
    staged_size_ = size + size / 8;
  }
  stream_.copy(staged_.get(), out, out_size * sizeof *out, cudaMemcpyDeviceToHost);
  stream_.wait();
  exchange(staged_.get(), staged_.get() + out_size);
  stream_.copy(in, staged_.get() + out_size, in_size * sizeof *in, cudaMemcpyHostToDevice);
}

}  // namespace forcelink::cuda
