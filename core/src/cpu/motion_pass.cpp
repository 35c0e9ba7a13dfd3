#include "cpu/motion_pass.hpp"

#include "cpu/thread_pool.hpp"

namespace forcelink::cpu {
namespace {

template <class Real> struct Events {
  void moved(std::uint32_t i, Move move) const {
    if (move == Move::past_half_skin || move == Move::past_skin) outcome.note(move, i);
    if (move == Move::out_of_range) failed(i);
  }
  void failed(std::uint32_t i) const { outcome.failed.report(ordinals[i]); }
  void unheld(std::uint32_t ordinal) const { outcome.unheld.report(ordinal); }

  Outcome<Real>& outcome;
  const std::uint32_t* ordinals;
};

template <class Integrator, bool measuring, class Real>
void run_block(const MotionPass<Real>& motion, std::size_t block, Outcome<Real>& outcome) {
  const PassArguments<Real>& pass = motion.pass;
  const ClusterView& clusters = motion.split.clusters;
  using Step = ParticleStep<Real, Integrator>;
  const Step step{motion.variant, pass.particles, pass.plan.roles.data(),
                  pass.metric,    pass.now,       motion.evaluation.parameters,
                  motion.state,   nullptr};
  const std::uint32_t* ordinals = pass.particles.labels.ordinals;
  SplitStep<Step, Real, measuring, Events<Real>> work{step,
                                                      motion.split,
                                                      outcome.next,
                                                      {outcome, ordinals},
                                                      outcome.readout,
                                                      pass.first_part,
                                                      motion.evaluation.goal == Goal::synchronize};

  const bool has_particles = block < motion.particle_blocks();
  const auto first = std::uint32_t(lanes * (has_particles ? block : block - motion.particle_blocks()));
  const GroupList& triangles = (*pass.plan.groups)[GroupKind::triangle];
  for (std::uint32_t k = first; k < std::min(first + lanes, has_particles ? pass.count : clusters.count);
       ++k) {
    if (!has_particles) {
      work.template run_cluster<OneThread>(k);
    } else if (const std::span<const std::uint32_t> entry = triangles.of(ordinals[k]); !entry.empty()) {
      work.run_triangle(k, pass.indices[entry[0]], pass.indices[entry[1]], {entry[2]});
    } else if (clusters.count == 0 || clusters.is_member[ordinals[k]] == 0) {
      work.run_free(k);
    }
  }
  const double* sums = measuring ? numbers_of(work.tally) : numbers_of(work.sums);
  std::copy_n(sums, motion.sum_count, outcome.block_sums + block * motion.sum_count);
}

}  // namespace

template <class Real> void MotionPass<Real>::run(int threads, Outcome<Real>& outcome) const {
  const auto run_one = with_integrator(variant.method, [&]<class Integrator>(Integrator) {
    return evaluation.goal == Goal::step ? run_block<Integrator, false, Real>
                                         : run_block<Integrator, true, Real>;
  });
  parallel_for(blocks(), threads, [&](std::size_t first, std::size_t last, int /*thread*/) {
    for (std::size_t block = first; block < last; ++block) run_one(*this, block, outcome);
  });
}

template struct MotionPass<float>;
template struct MotionPass<double>;

}  // namespace forcelink::cpu
