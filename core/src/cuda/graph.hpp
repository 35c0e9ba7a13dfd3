#pragma once

#include <functional>

#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// Kernels with fixed arguments, which one call launches again.
class Graph {
 public:
  /// Records what `queue` puts in the stream, and runs none of it. That must not wait or allocate.
  Graph(const Stream& stream, const std::function<void()>& queue);

  void launch(const Stream& stream) const { check(cudaGraphLaunch(graph_.get(), stream), "cudaGraphLaunch"); }

 private:
  std::unique_ptr<CUgraphExec_st, Release<cudaGraphExecDestroy>> graph_;
};

}  // namespace forcelink::cuda
