#pragma once

#include <algorithm>
#include <cstring>

#include "cuda/device_linker.hpp"
#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// A plan's terms on the current device: their module, its dispatch table, their data and their objects. All
/// of those are good for this module's kernels alone, so they never leave this class.
template <class Real> class LinkedTerms {
 public:
  LinkedTerms(const TermTables& tables, const KernelSource& source, Gpu& gpu, const Stream& stream)
      : module_(machine_code(source, gpu)), data_(tables.bytes.size()), stream_(stream), device_(gpu.index) {
    upload(tables);
    for (std::uint32_t slot = 0; slot < tables.terms.size(); ++slot) {
      const TermLayout& layout = tables.terms[slot];
      const Term& term = *layout.term;
      arguments_.terms[slot] = {
          .function = term.code() != nullptr ? module_.read_pointer(term.code()->device_pointer) : nullptr,
          .longest_cutoff_squared = std::ranges::max(term.cutoffs_squared<Real>()),

          .laws = layout.laws,
          .law_size = static_cast<std::uint32_t>(term.law_size()),
          .programs = {layout.programs[0], layout.programs[1]}};
      for (const std::uint32_t offset : layout.objects) objects_.push_back({slot, data_.data() + offset});
    }
    if (!objects_.empty()) lifetime_ = module_.kernel(lifetime_kernel);
    check(set_lifetimes(1), "constructing the objects of forces");
  }

  LinkedTerms(const LinkedTerms&) = delete;
  LinkedTerms& operator=(const LinkedTerms&) = delete;

  ~LinkedTerms() {
    int previous = 0;
    if (objects_.empty() || cudaGetDevice(&previous) != cudaSuccess) return;
    cudaSetDevice(device_);
    set_lifetimes(0);
    cudaSetDevice(previous);
  }

  [[nodiscard]] cudaKernel_t kernel(const char* name) const { return module_.kernel(name); }

  /// Queues one of this module's kernels, with a thread for each particle. `more` follow the Arguments.
  void launch(cudaKernel_t kernel, const PassArguments<Real>& pass, auto... more) {
    static_cast<PassArguments<Real>&>(arguments_) = pass;
    void* parameters[] = {&arguments_, &more...};
    check(cudaLaunchKernel(kernel, {block_count(pass.particle_count)}, {block_size}, parameters, 0, stream_),
          "cudaLaunchKernel");
  }

 private:
  struct Object {
    std::uint32_t slot;
    const void* law;
  };

  void upload(const TermTables& tables) {
    std::vector<std::byte> bytes = tables.bytes;
    auto* argument_laws = reinterpret_cast<std::byte*>(arguments_.laws);
    std::ranges::copy(tables.argument_laws, argument_laws);
    for (const TermTables::Pointer& pointer : tables.pointers) {
      const void* address = data_.data() + pointer.target;
      std::memcpy((pointer.in_arguments ? argument_laws : bytes.data()) + pointer.place, &address,
                  sizeof address);
    }
    stream_.upload(data_, bytes.data());
    arguments_.tables = reinterpret_cast<const unsigned char*>(data_.data());
    if (!tables.programs.empty())
      module_.write(programs_variable, std::as_bytes(std::span(tables.programs)), stream_);
  }

  cudaError_t set_lifetimes(std::int32_t begin) noexcept {
    for (Object& object : objects_) {
      void* parameters[] = {&object.slot, &object.law, &begin};
      if (const cudaError_t result = cudaLaunchKernel(lifetime_, {1}, {1}, parameters, 0, stream_);
          result != cudaSuccess)
        return result;
    }
    return cudaStreamSynchronize(stream_);
  }

  Module module_;
  DeviceArray<std::byte> data_;
  const Stream& stream_;
  int device_;
  cudaKernel_t lifetime_ = nullptr;
  std::vector<Object> objects_;
  Arguments<Real> arguments_{};
};

}  // namespace forcelink::cuda
