#pragma once

#include <atomic>
#include <span>

#include "integrators/particle_step.hpp"
#include "physics/region.hpp"

namespace forcelink::cpu {

/// The lowest ordinal that any thread reports.
class LowestOrdinal {
 public:
  void report(std::uint32_t ordinal) {
    for (std::uint32_t seen = lowest_; ordinal < seen && !lowest_.compare_exchange_weak(seen, ordinal);) {
    }
  }
  [[nodiscard]] std::uint32_t ordinal() const { return lowest_; }

 private:
  std::atomic<std::uint32_t> lowest_ = absent;
};

/// What the threads of one forces pass or motion pass find and fill.
template <class Real> struct Outcome {
  Frame<Real> next;
  Readout readout;
  double* block_sums;  ///< the named sums of each block, in turn
  std::span<std::uint32_t>
      strays;  ///< room for as many as the lists can outlast; their order does not matter
  std::atomic<std::size_t> stray_count = 0;
  std::atomic<bool> is_stale = false;
  LowestOrdinal failed{}, crowded{}, unheld{};

  void note(Move move, std::uint32_t i) {
    if (is_stale.load(std::memory_order_relaxed)) return;
    const std::size_t place = move == Move::past_half_skin ? stray_count++ : strays.size();
    if (place < strays.size()) strays[place] = i;
    if (place >= strays.size()) is_stale.store(true, std::memory_order_relaxed);
  }
};

}  // namespace forcelink::cpu
