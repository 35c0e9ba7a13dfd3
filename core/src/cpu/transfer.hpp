#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace forcelink::cpu {

/// The Device of a Halo, where the particles are in the host's memory already.
struct Transfer {
  static void for_each(std::uint32_t count, const auto& work) {
    for (std::uint32_t k = 0; k < count; ++k) work(k);
  }
  template <class T> static void upload(std::vector<T>& to, const T* from) {
    std::copy_n(from, to.size(), to.begin());
  }
  template <class T> static void download(T* to, const std::vector<T>& from) { std::ranges::copy(from, to); }
  static void carry(const void* out, std::size_t /*out_size*/, void* in, std::size_t /*in_size*/,
                    const auto& exchange) {
    exchange(out, in);
  }
  static void wait() {}
};

}  // namespace forcelink::cpu
