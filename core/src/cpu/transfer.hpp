#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include <forcelink/external_force.hpp>

namespace forcelink::cpu {

/// The Device of a ParticleStoreOn, where the particles are in the host's memory already.
struct Transfer {
  static constexpr bool is_gpu = false;

  static int enter() { return 0; }

  static void for_each(std::uint32_t count, const auto& work) {
    for (std::uint32_t k = 0; k < count; ++k) work(k);
  }

  static void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  template <class T> static void zero(std::vector<T>& array) { std::ranges::fill(array, T{}); }
  template <class T> static void upload(std::vector<T>& to, const T* from) {
    std::copy_n(from, to.size(), to.begin());
  }
  template <class T> static void download(T* to, const std::vector<T>& from) { std::ranges::copy(from, to); }

  static void carry(const void* out, std::size_t /*out_size*/, void* in, std::size_t /*in_size*/,
                    const auto& exchange) {
    exchange(out, in);
  }

  static void wait() {}
  static void wait_for_caller() {}
  static void describe(ExternalFrame& /*frame*/) {}
  static auto fetcher() { return &copy; }
};

}  // namespace forcelink::cpu
