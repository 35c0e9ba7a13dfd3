#include "cuda/launch_batch.hpp"

#include <atomic>

namespace forcelink::cuda {
namespace {

constexpr int fewest_holding_threads = 3;
constexpr std::size_t shortest_chain = 3, longest_chain = 64;

std::atomic<int> holding_threads = 0;
thread_local LaunchBatch* open_batch = nullptr;

/// By default a thread spins while it waits for the device, which keeps those that have kernels to launch
/// from the cores. A program's own choice stands.
void yield_while_waiting() {
  unsigned flags = 0;
  check(cudaGetDeviceFlags(&flags), "cudaGetDeviceFlags");
  flags &= ~unsigned{cudaDeviceMapHost};  // which may be read, but not set
  if ((flags & cudaDeviceScheduleMask) == cudaDeviceScheduleAuto)
    check(cudaSetDeviceFlags(flags | cudaDeviceScheduleYield), "cudaSetDeviceFlags");
}

}  // namespace

void LaunchBatch::hold_during(const std::function<void()>& work) {
  ++holding_threads;
  LaunchBatch* const outer = std::exchange(open_batch, this);
  std::exception_ptr failure;
  for (const std::function<void()>& part : {work, std::function<void()>(release)}) {
    try {
      part();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  }
  open_batch = outer;
  --holding_threads;
  if (failure) std::rethrow_exception(failure);
}

bool LaunchBatch::hold(const Stream& stream, const void* kernel, Launch size, KernelArguments arguments) {
  LaunchBatch* const batch = open_batch;
  if (batch == nullptr || &batch->stream_ != &stream || holding_threads < fewest_holding_threads)
    return false;
  if (!std::exchange(batch->has_held_, true)) yield_while_waiting();
  if (batch->held_.size() == longest_chain) release();
  batch->held_.push_back({kernel, size, batch->argument_starts_.size()});
  for (const std::span<const std::byte> bytes : arguments) {
    batch->argument_starts_.push_back(batch->argument_bytes_.size());
    batch->argument_bytes_.insert(batch->argument_bytes_.end(), bytes.begin(), bytes.end());
  }
  return true;
}

void LaunchBatch::release() {
  LaunchBatch* const batch = open_batch;
  if (batch == nullptr || batch->held_.empty()) return;
  std::vector<std::byte> bytes = std::exchange(batch->argument_bytes_, {});
  batch->argument_bytes_.reserve(bytes.size());
  std::vector<void*> addresses;
  for (const std::size_t start : std::exchange(batch->argument_starts_, {}))
    addresses.push_back(&bytes[start]);
  std::vector<cudaKernelNodeParams> kernels;
  for (const auto& [kernel, size, first] : std::exchange(batch->held_, {}))
    kernels.push_back({const_cast<void*>(kernel),
                       {size.blocks},
                       {size.threads},
                       size.shared_bytes,
                       addresses.data() + first,
                       nullptr});
  batch->launch(kernels);
}

LaunchBatch::Chain LaunchBatch::chain_of(std::span<const cudaKernelNodeParams> kernels) {
  Chain chain;
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "cudaGraphCreate");
  chain.graph.reset(graph);
  for (const cudaKernelNodeParams& kernel : kernels) {
    cudaGraphNode_t node = nullptr;
    const bool is_first = chain.nodes.empty();
    check(cudaGraphAddKernelNode(&node, graph, is_first ? nullptr : &chain.nodes.back(), is_first ? 0 : 1,
                                 &kernel),
          "cudaGraphAddKernelNode");
    chain.nodes.push_back(node);
  }
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph, 0), "cudaGraphInstantiate");
  chain.ready.reset(ready);
  return chain;
}

void LaunchBatch::launch(std::span<const cudaKernelNodeParams> kernels) {
  if (kernels.size() < shortest_chain) {
    for (const cudaKernelNodeParams& one : kernels)
      check(cudaLaunchKernel(one.func, one.gridDim, one.blockDim, one.kernelParams, one.sharedMemBytes,
                             stream_),
            "cudaLaunchKernel");
    return;
  }
  Chain& chain = chains_[{kernels.size(), kernels[0].func}];
  if (chain.ready) {
    for (std::size_t k = 0; k < kernels.size(); ++k)
      check(cudaGraphExecKernelNodeSetParams(chain.ready.get(), chain.nodes[k], &kernels[k]),
            "cudaGraphExecKernelNodeSetParams");
  } else {
    chain = chain_of(kernels);
  }
  check(cudaGraphLaunch(chain.ready.get(), stream_), "cudaGraphLaunch");
}

}  // namespace forcelink::cuda
