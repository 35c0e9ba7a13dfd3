#pragma once

#include <cstdint>
#include <type_traits>

#include "physics/philox.hpp"

namespace forcelink {

/// A hash of a series of whole numbers. Checkpoints hold its results, so it must stay as it is.
struct Digest {
  std::uint64_t bits = 0;

  void add(std::uint64_t first, std::uint64_t second = 0) {
    const RandomBits mixed = philox(bits, {std::uint32_t(first), std::uint32_t(first >> 32),
                                           std::uint32_t(second), std::uint32_t(second >> 32)});
    bits = std::uint64_t{mixed.a} << 32 | mixed.b;
  }

  void add_all(const auto& values) {
    add(values.size());
    for (const auto value : values) add(static_cast<std::make_unsigned_t<decltype(+value)>>(value));
  }
};

}  // namespace forcelink
