#pragma once

#include <cstdint>
#include <functional>

#include <forcelink/external_force.hpp>

#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// The Device of a ParticleStoreOn. Messages pass through the host, so MPI need not know of CUDA.
class Transfer {
 public:
  static constexpr bool is_gpu = true;

  Transfer(int device, const Stream& stream) : device_(device), stream_(stream) {}

  [[nodiscard]] DeviceScope enter() const { return DeviceScope(device_); }

  template <class Work> void for_each(std::uint32_t count, const Work& work) const;

  void copy(void* to, const void* from, std::size_t bytes) const {
    stream_.copy(to, from, bytes, cudaMemcpyDefault);
  }
  template <class T> void zero(const DeviceArray<T>& array) const { stream_.fill_bytes(array, 0); }
  template <class T> void upload(const DeviceArray<T>& to, const T* from) const { stream_.upload(to, from); }
  template <class T> void download(T* to, const DeviceArray<T>& from) const { stream_.download(to, from); }

  void carry(const std::uint32_t* out, std::size_t out_size, std::uint32_t* in, std::size_t in_size,
             const std::function<void(const void*, void*)>& exchange);

  void wait() const { stream_.wait(); }
  /// For all streams of the device.
  static void wait_for_caller() { wait_for_device(); }

  void describe(ExternalFrame& frame) const {
    frame.gpu = device_;
    frame.stream = static_cast<cudaStream_t>(stream_);
  }

  /// A function that copies to the host and waits, and may outlive this.
  [[nodiscard]] auto fetcher() const {
    return [device = device_](void* to, const void* from, std::size_t bytes) {
      const DeviceScope scope(device);
      check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "cudaMemcpy");
    };
  }

 private:
  int device_;
  const Stream& stream_;
  Pinned<std::uint32_t> staged_;
  std::size_t staged_size_ = 0;
};

}  // namespace forcelink::cuda
