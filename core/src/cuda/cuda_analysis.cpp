#include "cuda/bin_starts.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/linked_terms.hpp"
#include "cuda/runtime_compiler.hpp"
#include "cuda/transfer.hpp"

namespace forcelink::cuda {
namespace {

class CudaAnalysis final : public AnalysisDevice {
 public:
  CudaAnalysis(const Gpu& gpu, Dispatch dispatch)
      : gpu_(gpu), dispatch_(dispatch), bin_starts_(gpu, stream_) {}

  /// CUDA does not promise to wait before it frees memory.
  ~CudaAnalysis() override { cudaStreamSynchronize(stream_); }

  void run(std::uint32_t count, const Work& any) override {
    const DeviceScope scope(gpu_.index);
    std::visit([&](const auto& work) { Transfer(gpu_.index, stream_).for_each(count, work); }, any);
  }

  void exclusive_sum(const std::uint32_t* sizes, std::uint32_t* starts, std::uint32_t count) override {
    const DeviceScope scope(gpu_.index);
    bin_starts_.find(sizes, starts, count);
  }

  void zero(void* memory, std::size_t bytes) override {
    const DeviceScope scope(gpu_.index);
    check(cudaMemsetAsync(memory, 0, bytes, stream_), "cudaMemsetAsync");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const DeviceScope scope(gpu_.index);
    stream_.copy(to, from, bytes, cudaMemcpyDefault);
    stream_.wait();
  }

  void wait() override { stream_.wait(); }

  Plugin load(std::shared_ptr<const ForcePlan> plan) override {
    const DeviceScope scope(gpu_.index);
    const TermTables tables(*plan, Precision::full, dispatch_);
    const auto terms = std::make_shared<LinkedTerms<double>>(gpu_, stream_);
    terms->assign(tables, observable_source(tables));
    return [this, plan, terms](std::uint32_t count, const observing::PluginWork& work) {
      const std::shared_ptr<const observing::PluginWork> on_device = upload(std::vector{work});
      const DeviceScope in_use(gpu_.index);
      terms->launch(terms->kernel(work.is_sum ? observed_sum_kernel : observed_update_kernel),
                    {Shape().blocks(count), block_size}, {.particle_count = count}, on_device.get());
    };
  }

 private:
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const DeviceScope scope(gpu_.index);
    return {allocate_on_device(bytes), Release<cudaFree>()};
  }

  Gpu gpu_;
  Dispatch dispatch_;
  Stream stream_;
  BinStarts bin_starts_;
};

}  // namespace

std::unique_ptr<AnalysisDevice> make_analysis_device(const Gpu& gpu, Dispatch dispatch) {
  target_for(gpu.architecture);
  const DeviceScope scope(gpu.index);
  return std::make_unique<CudaAnalysis>(gpu, dispatch);
}

}  // namespace forcelink::cuda
