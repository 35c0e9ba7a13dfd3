#pragma once

#include "cpu/coordinate_batch.hpp"
#include "cpu/particle_batch.hpp"

namespace forcelink::cpu {

/// One thread's working memory for a term's sum and update.
template <class Real> class EarlyPass {
 public:
  /// Calls failed(i) for each particle of the block that gets an attribute that is not finite.
  void run(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, std::size_t block,
           std::span<const std::uint32_t> rows, const std::function<void(std::uint32_t)>& failed);

 private:
  CoordinateBatch<Real> pairs_;
  ParticleBatch<Real, false> of_pair_force_;
  ParticleBatch<Real, true> of_field_;
};

}  // namespace forcelink::cpu
