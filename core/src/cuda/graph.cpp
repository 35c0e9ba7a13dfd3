#include "cuda/graph.hpp"

namespace forcelink::cuda {

Graph::Graph(const Stream& stream, const std::function<void()>& queue) {
  std::unique_ptr<CUgraph_st, Release<cudaGraphDestroy>> recorded;
  const auto end = [&] {
    cudaGraph_t graph = nullptr;
    const cudaError_t result = cudaStreamEndCapture(stream, &graph);
    recorded.reset(graph);
    return result;
  };
  const std::scoped_lock lock(capture_mutex);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
  try {
    queue();
  } catch (...) {
    end();
    throw;
  }
  check(end(), "cudaStreamEndCapture");
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, recorded.get(), 0), "cudaGraphInstantiate");
  graph_.reset(ready);
}

}  // namespace forcelink::cuda
