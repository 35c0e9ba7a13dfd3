#pragma once

#include <functional>
#include <map>
#include <vector>

#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// Holds back the kernels of a stream, and hands them to the driver as one graph.
///
/// The driver launches a process's kernels one at a time, some 600,000 a second, so three small simulations
/// on threads of their own would use up all of that. They can write the nodes of their graphs side by side.
/// A lone simulation gains nothing by it, and its kernels are not held.
class LaunchBatch {
 public:
  explicit LaunchBatch(const Stream& stream) : stream_(stream) {}

  /// Holds kernels that `work` launches on this thread, until it ends or uses a stream in any other way. The
  /// stream's device must be current throughout.
  void hold_during(const std::function<void()>& work);
  /// Graphs must not outlive the modules of their kernels.
  void forget_graphs() { chains_.clear(); }

  /// Returns false if the caller must launch the kernel itself.
  static bool hold(const Stream& stream, const void* kernel, Launch size, KernelArguments arguments);
  /// Launches all that this thread holds.
  static void release();

 private:
  struct Held {
    const void* kernel;
    Launch size;
    std::size_t first_argument;
  };

  /// Kernel nodes in a row. The graph that it was made from owns the nodes' handles.
  struct Chain {
    std::unique_ptr<CUgraph_st, Release<cudaGraphDestroy>> graph;
    std::unique_ptr<CUgraphExec_st, Release<cudaGraphExecDestroy>> ready;
    std::vector<cudaGraphNode_t> nodes;
  };

  static Chain chain_of(std::span<const cudaKernelNodeParams> kernels);
  void launch(std::span<const cudaKernelNodeParams> kernels);

  const Stream& stream_;
  bool has_held_ = false;
  std::vector<Held> held_;
  std::vector<std::byte> argument_bytes_;
  std::vector<std::size_t> argument_starts_;
  /// By length and first kernel, so that most nodes keep their kernel.
  std::map<std::pair<std::size_t, const void*>, Chain> chains_;
};

}  // namespace forcelink::cuda
