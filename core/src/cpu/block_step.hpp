// Changes the velocities of one block of particles, in vectors where the run allows.
#pragma once

#include <array>

#include "cpu/batch.hpp"
#include "integrators/particle_step.hpp"

namespace forcelink::cpu {

/// Accelerates `count` particles from `first` on, and calls use(lane, drift). total_of(lane) is the force.
template <class Real, class Integrator>
void accelerate_block(const ParticleStep<Real, Integrator>& step, const Frame<Real> next, std::size_t first,
                      int count, typename Integrator::Sums& sums, const auto& total_of, const auto& use) {
  const PackedPosition<Real>* packed = step.particles.frame.packed_positions + first;
  if constexpr (count_of_sums<typename Integrator::Sums> == 0 && !Integrator::is_stochastic) {
    const StepVariant& variant = step.variant;
    if (count == lanes && !variant.has_roles && !variant.flat && !variant.has_force_buffer &&
        !variant.is_sheared && !variant.is_guided && variant.columns.moving() == 0) {
      // With a constant variant no branch is left, and copies can stay in registers.
      const Particles<Real> particles = step.particles;
      const Instant now = step.now;
      const ParticleStep<Real, Integrator> plain{{.method = variant.method},
                                                 particles,
                                                 nullptr,
                                                 step.metric,
                                                 now,
                                                 step.parameters,
                                                 step.state,
                                                 nullptr};
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane)
        use(lane, plain.accelerate(next, first + lane, packed[lane], total_of(lane), sums));
      return;
    }
  }
  for (int lane = 0; lane < count; ++lane) {
    const auto i = std::uint32_t(first + lane);
    use(lane, step.accelerate(next, i, packed[lane], step.with_buffer(i, total_of(lane)), sums));
  }
}

}  // namespace forcelink::cpu
