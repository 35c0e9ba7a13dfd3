#pragma once

#include <algorithm>

#include "cuda/device_linker.hpp"
#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// The linked kernels of one simulation on the current device, with that device's dispatch table. The table's
/// pointers are good for these kernels alone, so they never leave this class.
template <class Real> class ForceKernels {
 public:
  ForceKernels(const KernelSource& source, int architecture, const Stream& stream)
      : module_(link_kernels(source, architecture)),
        step_(module_.kernel(step_kernel)),
        measure_(module_.kernel(measure_kernel)),
        tables_(source.tables.size()),
        stream_(stream) {
    for (std::size_t slot = 0; slot < source.terms.size(); ++slot) {
      const Term& term = *source.terms[slot];
      arguments_.dispatch[slot] = module_.read_pointer(term.code->device_pointer);
      arguments_.longest_cutoff_squared[slot] = std::ranges::max(term.cutoffs_squared<Real>());
    }
    stream.upload(tables_, source.tables.data());
    arguments_.tables = reinterpret_cast<const unsigned char*>(tables_.data());
    std::ranges::copy(source.argument_laws, reinterpret_cast<std::byte*>(arguments_.laws));
  }

  void queue_step(const PassArguments<Real>& pass) { launch(step_, pass); }
  void queue_measurement(const PassArguments<Real>& pass) { launch(measure_, pass); }

 private:
  void launch(cudaKernel_t kernel, const PassArguments<Real>& pass) {
    static_cast<PassArguments<Real>&>(arguments_) = pass;
    void* parameters[] = {&arguments_};
    check(cudaLaunchKernel(kernel, {block_count(pass.particle_count)}, {block_size}, parameters, 0, stream_),
          "cudaLaunchKernel");
  }

  Module module_;
  cudaKernel_t step_, measure_;
  DeviceArray<std::byte> tables_;
  cudaStream_t stream_;
  Arguments<Real> arguments_{};
};

}  // namespace forcelink::cuda
