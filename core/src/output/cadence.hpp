#pragma once

#include <cstdint>

namespace forcelink {

/// The steps `origin`, `origin + every` and so on.
struct Cadence {
  std::uint64_t every = 1, origin = 0;

  [[nodiscard]] bool is_due(std::uint64_t step) const { return (step - origin) % every == 0; }
  [[nodiscard]] std::uint64_t steps_to_next(std::uint64_t step) const {
    return every - (step - origin) % every;
  }
};

}  // namespace forcelink
