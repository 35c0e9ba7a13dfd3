#include "cpu/cpu_backend.hpp"

#include <atomic>

#include "cpu/block_forces.hpp"
#include "cpu/early_pass.hpp"
#include "cpu/neighbor_list.hpp"
#include "cpu/thread_team.hpp"
#include "cpu/transfer.hpp"
#include "domains/halo.hpp"

namespace forcelink::cpu {
namespace {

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

/// Adds in a fixed order, so that totals repeat bit for bit.
template <class Sums> Sums total(const std::vector<Sums>& parts) {
  Sums sum{};
  for (const Sums& part : parts) sum += part;
  return sum;
}

template <class Real> class CpuBackend final : public Backend {
 public:
  CpuBackend(const Task& task, const ThreadTeam& team)
      : task_(task),
        team_(team),
        metric_(task.geometry.metric<Real>()),
        terms_(task.plan.terms.begin(), task.plan.terms.end()),
        list_(task.plan, task.geometry, team),
        workspaces_(team.threads),
        early_workspaces_(task.plan.columns.early_terms.empty() ? 0 : team.threads) {
    if (task.domains == nullptr) return;
    halo_.emplace(*task.domains, task.plan, current_,
                  [this](std::size_t size) { hold(resized(current_, size)); });
  }

  void load(AnyParticles particles, const IntegratorState& state) override {
    hold(std::get<HostParticles<Real>>(std::move(particles)));
    count_ = static_cast<std::uint32_t>(current_.size());
    state_ = state;
    rebuild(true);
  }

  void rebuild_neighbors() override { rebuild(false); }

  Advance advance(const Clock& clock, std::uint64_t /*steps*/) override {
    const StepVariant& variant = task_.integrator.variant;
    Pass<Real> pass = make_pass(clock.now());
    pass.with_virial = variant.has_piston;
    pass.next_contacts = next_.contacts.data();
    const StepParameters parameters = task_.integrator.parameters(clock.step, task_.geometry);
    const Integration<Real> integration = make_integration(pass, parameters);
    const Frame<Real> next = next_.view().frame;
    std::vector<StepSums> by_block(variant.sum_count() > 0 ? block_count(count_) : 0);
    std::atomic<bool> stale = false;
    LowestOrdinal failed, crowded;
    run_early_passes(pass, failed);
    for_each_particle<false>(pass, [&](std::uint32_t i, BlockForces<Real>& forces, int lane) {
      StepSums sums{};
      const Move move = integration.step(next, i, current_.packed_positions[i], forces.load(lane), sums);
      if (pass.next_contacts != nullptr && !forces.close_contacts(lane)) crowded.report(current_.ordinals[i]);
      if (!by_block.empty()) by_block[i / lanes] += sums;
      if (move == Move::past_half_skin) stale.store(true, std::memory_order_relaxed);
      if (move == Move::out_of_range) failed.report(current_.ordinals[i]);
    });
    const Advance done = end_step(task_, {total(by_block), failed.ordinal(), crowded.ordinal(), stale},
                                  parameters, clock.dt, state_);
    if (done.steps > 0) current_.swap_frame(next_);
    return done;
  }

  Measurement measure(const Instant& now, const MeasureRequest& request) override {
    Pass<Real> pass = make_pass(now);
    pass.first_part = request.first_part;
    std::vector<Reading> readings(request.readings ? count_ : 0);
    const StepParameters parameters = task_.integrator.parameters(now.step, task_.geometry);
    const Integration<Real> integration = make_integration(pass, parameters);
    std::vector<Tally> by_block(block_count(count_));
    LowestOrdinal failed;
    run_early_passes(pass, failed);
    for_each_particle<true>(pass, [&](std::uint32_t i, BlockForces<Real>& forces, int lane) {
      Tally& tally = forces.tally(lane);
      if (!tally.add_particle(integration, i, forces.load(lane),
                              readings.empty() ? nullptr : readings.data()))
        failed.report(current_.ordinals[i]);
      by_block[i / lanes] += tally;
    });
    const auto owner = std::make_shared<Readings>(ready_readings(std::move(readings)));
    return {total(by_block), culprit_of(failed.ordinal()), *owner, {owner, owner->get().data()}};
  }

  std::uint64_t list_entries() override {
    std::uint64_t entries = 0;
    for (std::size_t block = 0; block < block_count(count_); ++block) entries += list_.rows(block).size();
    return entries;
  }

  [[nodiscard]] const IntegratorState& state() const override { return state_; }

  AnyParticles copy_to_host() override { return halo_ ? resized(current_, count_) : current_; }

 private:
  void hold(HostParticles<Real> particles) {
    current_ = std::move(particles);
    next_ = {};
    next_ = HostParticles<Real>::like(current_, true);
  }

  void rebuild(bool references_kept) {
    do {
      const Census census = halo_ ? halo_->regroup(count_, references_kept) : Census::alone(count_);
      list_.rebuild(current_.view(), next_.view_with(current_), census, references_kept);
      current_.swap_sorted(next_);
      count_ = census.owned;
    } while (halo_ && !halo_->settle(list_.places(), list_.lacks_partners(current_.ordinals.data())));
  }

  Pass<Real> make_pass(const Instant& now) {
    if (task_.plan.follow_ramps(now.step)) {
      for (HostTerm& ready : terms_) {
        if (ready.term.is_ramped) ready.refresh();
      }
    }
    return {task_.plan,
            terms_,
            current_.view(),
            count_,
            list_.indices(),
            metric_.stretched(state_.stretch),
            now,
            team_.instruction_set};
  }

  Integration<Real> make_integration(const Pass<Real>& pass, const StepParameters& parameters) const {
    return {task_.integrator.variant,
            pass.particles,
            task_.plan.roles.data(),
            pass.metric,
            pass.now,
            parameters,
            state_};
  }

  /// The ghosts are brought up to date before each, and before the forces. The ranks have just met at
  /// the end of a step, so nothing would be gained by working meanwhile.
  void run_early_passes(const Pass<Real>& pass, LowestOrdinal& failed) {
    std::size_t passes = 0;
    if (halo_) halo_->refresh(passes);
    for (const std::size_t term : task_.plan.columns.early_terms) {
      const std::function<void(std::uint32_t)> report = [&](std::uint32_t i) {
        failed.report(current_.ordinals[i]);
      };
      team_.for_each(block_count(count_), [&](std::size_t block, int thread) {
        early_workspaces_[thread].run(pass, terms_[term], block, list_.rows(block), report);
      });
      if (halo_) halo_->refresh(++passes);
    }
  }

  /// Computes the forces, and calls use(i, forces, lane) for each particle i.
  template <bool measuring> void for_each_particle(const Pass<Real>& pass, const auto& use) {
    const bool tilted = is_tilted(task_.geometry.box);
    team_.for_each(block_count(count_), [&](std::size_t block, int thread) {
      BlockForces<Real>& forces = workspaces_[thread];
      const auto next_rows = list_.rows(std::min(block + 1, block_count(count_) - 1));
      if (tilted) {
        forces.template compute<true, measuring>(pass, block, list_.rows(block), next_rows);
      } else {
        forces.template compute<false, measuring>(pass, block, list_.rows(block), next_rows);
      }
      const auto first = static_cast<std::uint32_t>(block * lanes);
      for (int lane = 0; lane < lanes && first + lane < count_; ++lane) use(first + lane, forces, lane);
    });
  }

  Task task_;
  ThreadTeam team_;
  std::uint32_t count_ = 0;  ///< that this rank moves
  Metric<Real> metric_;
  std::vector<HostTermIn<Real>> terms_;
  HostParticles<Real> current_, next_;
  IntegratorState state_;
  NeighborList list_;
  std::vector<BlockForces<Real>> workspaces_;
  std::vector<EarlyPass<Real>> early_workspaces_;
  std::optional<Halo<Real, HostArray, Transfer>> halo_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Task& task, Precision precision, int threads,
                                      InstructionSet instruction_set) {
  const ThreadTeam team{threads, instruction_set};
  if (precision == Precision::mixed) return std::make_unique<CpuBackend<float>>(task, team);
  return std::make_unique<CpuBackend<double>>(task, team);
}

}  // namespace forcelink::cpu
