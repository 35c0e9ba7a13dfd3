#pragma once

#include <cstdint>

#include "physics/philox.hpp"

namespace forcelink {

/// The random numbers of one item, such as a particle or a chain, one after another.
class Draws {
 public:
  Draws(std::uint64_t key, std::uint64_t item) : key_(key), item_(static_cast<std::uint32_t>(item)) {}

  /// A uniform deviate that is never 0 or 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  double between(double low, double high) { return low + (high - low) * uniform(); }

  /// A uniform integer below `count`, with a modulo bias of at most `count` / 2^64.
  std::uint64_t below(std::uint64_t count) { return bits() % count; }

 private:
  std::uint64_t bits() {
    const RandomBits bits = philox(
        key_, {item_, static_cast<std::uint32_t>(drawn_), static_cast<std::uint32_t>(drawn_ >> 32), 0});
    ++drawn_;
    return std::uint64_t{bits.a} << 32 | bits.b;
  }

  std::uint64_t key_;
  std::uint32_t item_;
  std::uint64_t drawn_ = 0;
};

}  // namespace forcelink
