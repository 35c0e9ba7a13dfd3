#pragma once

#include <cstdint>
#include <functional>

#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// The Device of a Halo. It has a stream of its own, whose work goes ahead of the forces that are computed
/// meanwhile. Messages pass through the host, so MPI need not know of CUDA.
class Transfer {
 public:
  template <class Work> void for_each(std::uint32_t count, const Work& work) const;

  template <class T> void upload(const DeviceArray<T>& to, const T* from) const { stream_.upload(to, from); }
  template <class T> void download(T* to, const DeviceArray<T>& from) const { stream_.download(to, from); }

  void carry(const std::uint32_t* out, std::size_t out_size, std::uint32_t* in, std::size_t in_size,
             const std::function<void(const void*, void*)>& exchange);

  void wait() const { stream_.wait(); }

 private:
  Stream stream_{Stream::Priority::high};
  Pinned<std::uint32_t> staged_;
  std::size_t staged_size_ = 0;
};

}  // namespace forcelink::cuda
