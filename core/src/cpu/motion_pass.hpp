#pragma once

#include "backend/backend.hpp"
#include "cpu/batch.hpp"
#include "cpu/outcome.hpp"
#include "cpu/pass_arguments.hpp"

namespace forcelink::cpu {

/// Runs a SplitStep for blocks of particles, and then for blocks of clusters.
template <class Real> struct MotionPass {
  [[nodiscard]] std::size_t particle_blocks() const { return (pass.count + lanes - 1) / lanes; }
  [[nodiscard]] std::size_t blocks() const {
    return particle_blocks() + (split.clusters.count + lanes - 1) / lanes;
  }
  void run(int threads, Outcome<Real>& outcome) const;

  const PassArguments<Real>& pass;
  const StepVariant& variant;
  const Evaluation& evaluation;
  const IntegratorState& state;
  const SplitArguments& split;
  std::size_t sum_count;  ///< of each block
};

}  // namespace forcelink::cpu
