// Keeps a bounded, evenly spaced selection of a stage's observables.
#pragma once

#include <cstdint>
#include <vector>

#include <forcelink/simulation.hpp>

namespace forcelink {

/// Plain data: a checkpoint stores both members as they are.
struct History {
  static constexpr std::size_t max_rows = 1000;

  /// Trivially copyable, with no padding.
  struct Row {
    std::uint64_t step = 0;
    double time = 0, temperature = 0, kinetic_energy = 0, potential_energy = 0, pressure = 0, volume = 0;
  };

  std::uint64_t offered = 0;  ///< the number of calls of add()
  std::vector<Row> rows;      ///< every 2^k-th of them from the first, and the latest

  void add(const Observables& observables);
};

}  // namespace forcelink
