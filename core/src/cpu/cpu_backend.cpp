#include "cpu/cpu_backend.hpp"

#include <atomic>

#include "cpu/block_forces.hpp"
#include "cpu/neighbor_list.hpp"
#include "cpu/thread_team.hpp"

namespace forcelink::cpu {
namespace {

/// The lowest rank that any thread reports.
class LowestRank {
 public:
  void report(std::uint32_t rank) {
    for (std::uint32_t seen = lowest_; rank < seen && !lowest_.compare_exchange_weak(seen, rank);) {
    }
  }
  [[nodiscard]] Culprit culprit() const { return lowest_ == nobody ? Culprit() : Culprit(lowest_); }

 private:
  static constexpr std::uint32_t nobody = ~0U;
  std::atomic<std::uint32_t> lowest_ = nobody;
};

template <class Real> class CpuBackend final : public Backend {
 public:
  CpuBackend(const ForcePlan& plan, const Geometry& geometry, const ThreadTeam& team)
      : plan_(plan),
        geometry_(geometry),
        team_(team),
        count_(static_cast<std::uint32_t>(plan.classes.size())),
        pairs_(on_host(plan.pairs)),
        fields_(on_host(plan.fields)),
        current_(0, geometry.zoom),
        next_(count_, geometry.zoom),
        list_(geometry, count_, plan.class_count, team),
        workspaces_(team.threads) {
    for (const Term& term : plan.pairs) cutoffs_squared_.push_back(term.cutoffs_squared<Real>());
  }

  void load(const System& system) override { current_ = pack<Real>(system, plan_, geometry_); }

  void rebuild_neighbors() override {
    list_.rebuild(current_.view(), next_.view());
    std::swap(current_, next_);
  }

  Advance advance(const Clock& clock, std::uint64_t /*steps*/) override {
    const Pass<Real> pass = make_pass(clock.now());
    const Frame<Real> from = pass.particles.frame;
    const Frame<Real> to = next_.view().frame;
    std::atomic<bool> stale = false;
    LowestRank failed;
    for_each_particle<false>(pass, [&](std::uint32_t i, BlockForces<Real>& forces, int lane) {
      const Move move =
          verlet_step(from, to, i, from.sites[i], forces.force(lane), list_.anchor(i), pass.metric, pass.now);
      if (move == Move::past_leeway) stale.store(true, std::memory_order_relaxed);
      if (move == Move::out_of_range) failed.report(current_.ranks[i]);
    });
    if (failed.culprit()) return {.culprit = failed.culprit()};
    current_.swap_frame(next_);
    return {.steps = 1, .list_is_stale = stale};
  }

  Measurement measure(const Instant& now, std::span<Reading> readings) override {
    const Pass<Real> pass = make_pass(now);
    std::vector<Tally> by_block(block_count(count_));
    LowestRank failed;
    for_each_particle<true>(pass, [&](std::uint32_t i, BlockForces<Real>& forces, int lane) {
      Tally& tally = forces.tally(lane);
      if (!tally.add_particle(pass.particles, i, forces.force(lane), pass.metric, now,
                              readings.empty() ? nullptr : readings.data())) {
        failed.report(current_.ranks[i]);
      }
      by_block[i / lanes] += tally;
    });
    return {total(by_block), failed.culprit()};
  }

  std::variant<HostParticles<float>, HostParticles<double>> copy_to_host() override { return current_; }

 private:
  Pass<Real> make_pass(const Instant& now) {
    return {pairs_,
            fields_,
            cutoffs_squared_,
            current_.view(),
            count_,
            plan_.class_count,
            geometry_.metric<Real>(),
            now,
            team_.instruction_set};
  }

  /// Computes the forces, and calls use(i, forces, lane) for each particle i.
  template <bool measuring> void for_each_particle(const Pass<Real>& pass, const auto& use) {
    const bool tilted = is_tilted(geometry_.box);
    team_.for_each(block_count(count_), [&](std::size_t block, int thread) {
      BlockForces<Real>& forces = workspaces_[thread];
      if (tilted) {
        forces.template compute<true, measuring>(pass, block, list_.rows(block));
      } else {
        forces.template compute<false, measuring>(pass, block, list_.rows(block));
      }
      const auto first = static_cast<std::uint32_t>(block * lanes);
      for (int lane = 0; lane < lanes && first + lane < count_; ++lane) use(first + lane, forces, lane);
    });
  }

  const ForcePlan& plan_;
  const Geometry& geometry_;
  ThreadTeam team_;
  std::uint32_t count_;
  std::vector<HostTerm> pairs_, fields_;
  std::vector<std::vector<Real>> cutoffs_squared_;
  HostParticles<Real> current_, next_;
  NeighborList list_;
  std::vector<BlockForces<Real>> workspaces_;
};

}  // namespace

int default_thread_count() { return omp_get_max_threads(); }

std::unique_ptr<Backend> make_backend(const ForcePlan& plan, const Geometry& geometry, Precision precision,
                                      int threads, InstructionSet instruction_set) {
  const ThreadTeam team{threads, instruction_set};
  if (precision == Precision::mixed) return std::make_unique<CpuBackend<float>>(plan, geometry, team);
  return std::make_unique<CpuBackend<double>>(plan, geometry, team);
}

}  // namespace forcelink::cpu
