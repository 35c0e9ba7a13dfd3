#pragma once

#include <cstdint>

#include "cuda/cuda_backend.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// An exclusive sum on the current device, in one launch where CUB's takes two, for which a small system
/// would wait.
class BinStarts {
 public:
  BinStarts(const Gpu& gpu, const Stream& stream);

  void find(const std::uint32_t* sizes, std::uint32_t* starts, std::size_t count);

 private:
  const Stream& stream_;
  DeviceArray<std::uint64_t> posted_totals_;  ///< by block
  std::uint32_t launches_ = 0;
};

}  // namespace forcelink::cuda
