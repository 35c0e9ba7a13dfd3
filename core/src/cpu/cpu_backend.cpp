#include "cpu/cpu_backend.hpp"

#include "backend/particle_store_on.hpp"
#include "cpu/block_forces.hpp"
#include "cpu/block_step.hpp"
#include "cpu/early_pass.hpp"
#include "cpu/mesh_sum.hpp"
#include "cpu/motion_pass.hpp"
#include "cpu/neighbor_list.hpp"
#include "cpu/neighborhood.hpp"
#include "cpu/pair_listing.hpp"
#include "cpu/thread_team.hpp"
#include "cpu/transfer.hpp"

namespace forcelink::cpu {
namespace {

template <class Real> class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const ThreadTeam& team) : team_(team), list_(team), workspaces_(team.threads) {}

  ParticleStore& particles() override { return store_; }

  void set_geometry(const Task& task) override {
    list_.set_geometry(task.geometry, task.plan->groups, task.plan->particle_count);
    clusters_.assign(task.plan->groups->clusters, Transfer());
    groups_ = task.plan->groups;
  }

  void build_lists(const Census& census, bool references_kept) override {
    store_.sort(census.owned, [&](const Particles<Real>& from, const Particles<Real>& to) {
      list_.rebuild(from, to, census, references_kept);
    });
    control_.clear();
  }

  void enlarge_lists(const Control& /*control*/) override {}  // they grow as they are built
  [[nodiscard]] const std::uint32_t* places() const override { return list_.places(); }
  [[nodiscard]] bool lacks_partners() override {
    return list_.lacks_partners(store_.particles().labels.ordinals) ||
           groups_->clusters.lacks_members(list_.indices(), store_.count());
  }

  [[nodiscard]] std::uint64_t list_entries(const Control& /*control*/) const override {
    std::uint64_t entries = 0;
    for (std::size_t block = 0; block < blocks(); ++block) entries += list_.rows(block).size();
    return entries;
  }

  void set_forces(const Task& task) override {
    if (task.plan != task_.plan)
      terms_ = std::vector<HostTermIn<Real>>(task.plan->terms.begin(), task.plan->terms.end());
    if (task.meshes != task_.meshes) {
      meshes_.clear(), smooth_parts_.clear();
      for (const MeshPlan& mesh : *task.meshes)
        meshes_.emplace_back(mesh, team_), smooth_parts_.push_back(mesh.smooth_part<Real>());
    }
    task_ = task;
    metric_ = task.geometry->metric<Real>();
    if (!task.plan->columns.early_terms.empty()) early_workspaces_.resize(team_.threads);
    if (task.neighborhood_room > 0) neighborhoods_.resize(team_.threads);
  }

  bool keep_forces() override {
    kept_.reset();
    kept_.emplace(Kept{std::exchange(task_.plan, nullptr), std::exchange(terms_, {}), control_.state});
    return true;
  }

  void update_potentials() override {
    for (HostTerm& ready : terms_) {
      if (ready.term.is_ramped) ready.refresh();
    }
  }

  [[nodiscard]] bool runs_ahead() const override { return false; }

  void run(const Pass& pass, const Evaluation& evaluation, Portion portion) override {
    if (portion == Portion::interior)
      return;  // the ranks have just met, so the ghosts are not long in coming
    switch (pass.kind) {
      case Pass::Kind::sum:
        return run_sum(terms_[task_.plan->columns.early_terms[pass.early_term]],
                       arguments_for(evaluation, *task_.plan, terms_));
      case Pass::Kind::neighborhoods:
        return run_neighborhoods(evaluation);
      case Pass::Kind::mesh:
        return run_meshes(evaluation);
      case Pass::Kind::forces:
        return run_forces(evaluation);
      case Pass::Kind::motion:
        return run_motion(evaluation);
      case Pass::Kind::totals:
        return add_up_blocks();
      case Pass::Kind::globals:
        add_up_blocks();
        if (!control_.has_failed())
          finish_step(control_, 0, variant(), evaluation.parameters, totals_.numbers, evaluation.now.dt);
        return;
      case Pass::Kind::strays:
        if (control_.halt_at == absent && !strays_.empty() &&
            list_.miss_a_pair(strays_, store_.particles(1).frame))
          control_.halt_at = 1;
        return;
      case Pass::Kind::external:
        return;  // the driver's own
    }
  }

  PassReport wait() override { return {control_, totals_}; }
  void reset(const IntegratorState& state) override { control_ = {.state = state}; }

  void take_readings(const MeasureRequest& /*request*/, Measurement& measurement) override {
    const auto owner = std::make_shared<Readings>(ready_readings(std::exchange(readings_, {})));
    measurement.readings = *owner;
    measurement.in_place = {owner, owner->get().data()};
    const auto shares = std::make_shared<std::vector<Share>>(std::exchange(shares_, {}));
    measurement.shares = {shares, shares->data()};
    measurement.owned = store_.count();
  }

  std::vector<PairRow> list_pairs(const Evaluation& evaluation, std::int32_t interaction) override {
    return pair_rows_of(interaction, arguments_for(evaluation, *task_.plan, terms_), list_);
  }

  void download(void* to, const void* from, std::size_t bytes) override { Transfer::copy(to, from, bytes); }

 private:
  struct Kept {
    std::shared_ptr<ForcePlan> plan;
    std::vector<HostTermIn<Real>> terms;
    IntegratorState state;
  };

  [[nodiscard]] const StepVariant& variant() const { return task_.integrator->variant; }
  [[nodiscard]] std::size_t blocks() const { return block_count(store_.count()); }

  PassArguments<Real> arguments_for(const Evaluation& evaluation, const ForcePlan& plan,
                                    const std::vector<HostTermIn<Real>>& terms) {
    const bool is_step = evaluation.goal == Goal::step;
    return {plan,
            terms,
            store_.particles(),
            store_.count(),
            list_.indices(),
            metric_.stretched(control_.state.stretch),
            evaluation.now,
            team_.instruction_set,
            task_.geometry->may_be_tilted(),
            is_step && traits_of(variant().method).has_barostat,
            is_step ? store_.particles(1).frame.contacts : nullptr,
            evaluation.request.first_part,
            smooth_parts_.data(),
            nullptr,
            is_step && variant().moves_tilts,
            store_.neighborhoods(),
            evaluation.request.loaded_wall,
            &control_.firings};
  }

  void report(const LowestOrdinal& found, std::uint32_t Control::*lowest) {
    if (found.ordinal() == absent) return;
    control_.*lowest = std::min(control_.*lowest, found.ordinal());
    control_.halt_at = 1;
  }

  void run_sum(const HostTermIn<Real>& ready, const PassArguments<Real>& pass) {
    LowestOrdinal failed;
    const std::function<void(std::uint32_t)> fail = [&](std::uint32_t i) {
      failed.report(pass.particles.labels.ordinals[i]);
    };
    team_.for_each(blocks(), [&](std::size_t block, int thread) {
      early_workspaces_[thread].run(pass, ready, block, list_.rows(block), fail);
    });
    report(failed, &Control::culprit);
  }

  void run_neighborhoods(const Evaluation& evaluation) {
    store_.prepare_neighborhoods(task_.neighborhood_room);
    const PassArguments<Real> pass = arguments_for(evaluation, *task_.plan, terms_);
    LowestOrdinal failed;
    std::vector<std::uint32_t> most(team_.threads);
    for (std::uint32_t number = 0; const std::size_t term : task_.plan->columns.neighborhood_terms) {
      const NeighborhoodTable<Real> table = pass.neighborhoods.of_term(number++);
      team_.for_each(blocks(), [&](std::size_t block, int thread) {
        Neighborhood<Real>& own = neighborhoods_[thread];
        for (auto i = std::uint32_t(block * lanes);
             i < std::min<std::size_t>((block + 1) * lanes, pass.count); ++i) {
          own.evaluate(pass, terms_[term], i, list_.rows(block));
          auto count = std::uint32_t(own.neighbors.size());
          if (count > table.room) most[thread] = std::max(most[thread], std::exchange(count, 0));
          for (std::uint32_t k = 0; k < count; ++k)
            table.set_neighbor(pass.particles, i, k, own.neighbors[k]);
          if (!table.store(i, count, own.energy, own.rows.data(), own.width, own.gradients.data()))
            failed.report(pass.particles.labels.ordinals[i]);
        }
      });
    }
    report(failed, &Control::culprit);
    control_.most_neighbors = std::ranges::max(most);
    if (control_.most_neighbors > 0) control_.halt_at = 1;
  }

  void run_meshes(const Evaluation& evaluation) {
    const MeshRequest request = mesh_request(task_, evaluation);
    for (std::size_t k = 0; k < meshes_.size(); ++k)
      mesh_totals_.at(k) =
          meshes_[k].run(store_.particles(), store_.count(), control_.state.stretch, request);
  }

  Outcome<Real> outcome_for(const Evaluation& evaluation, double* block_sums) {
    strays_.resize(task_.geometry->most_strays(evaluation.now.dither));
    return {store_.particles(1).frame,
            {readings_.empty() ? nullptr : readings_.data(), shares_.empty() ? nullptr : shares_.data(),
             evaluation.common_share},
            block_sums,
            strays_};
  }

  void take(const Outcome<Real>& outcome) {
    if (outcome.is_stale) control_.halt_at = 1;
    strays_.resize(outcome.is_stale ? 0 : outcome.stray_count.load());
    report(outcome.failed, &Control::culprit);
    report(outcome.crowded, &Control::crowded);
    report(outcome.unheld, &Control::unheld);
  }

  /// Its blocks' sums follow those of the forces pass.
  void run_motion(const Evaluation& evaluation) {
    SplitArguments split = split_arguments(task_);
    split.clusters = clusters_.view();
    split.indices = list_.indices();
    split.owned = store_.count();
    split.mesh_totals = mesh_totals_.data();
    const PassArguments<Real> pass = arguments_for(evaluation, *task_.plan, terms_);
    const MotionPass<Real> motion{pass, variant(), evaluation, control_.state, split, sum_count_};
    const std::size_t first = block_sums_.size();
    block_sums_.resize(first + motion.blocks() * sum_count_);
    Outcome<Real> outcome = outcome_for(evaluation, block_sums_.data() + first);
    motion.run(team_.threads, outcome);
    take(outcome);
  }

  void run_forces(const Evaluation& evaluation) {
    PassArguments<Real> pass = arguments_for(evaluation, *task_.plan, terms_);
    const std::optional<Kept> kept = std::exchange(kept_, {});
    const bool is_fused = kept && evaluation.earlier != nullptr;
    const Evaluation& synchronizing = is_fused ? *evaluation.earlier : evaluation;
    const PassArguments<Real> earlier =
        is_fused ? arguments_for(synchronizing, *kept->plan, kept->terms) : pass;
    const IntegratorState& earlier_state = is_fused ? kept->state : control_.state;
    if (is_fused) pass.earlier = &earlier;

    sum_count_ = evaluation.goal == Goal::measure ? count_of_sums<Tally> : sum_count(variant());
    const bool is_split = variant().columns.is_split;
    block_sums_.resize(is_split && evaluation.goal != Goal::measure ? 0 : blocks() * sum_count_);
    readings_.resize(evaluation.request.readings ? store_.count() : 0);
    shares_.resize(evaluation.request.shares ? store_.count() : 0);
    Outcome<Real> outcome = outcome_for(evaluation, block_sums_.data());
    if (evaluation.goal == Goal::measure) {
      for_each_block<true>(pass, [&](BlockForces<Real>& forces, std::size_t block) {
        measure(pass, evaluation, forces, block, outcome);
      });
    } else {
      PassArguments<Real> moving = pass;
      if (is_fused)
        moving.particles.frame.motions = outcome.next.motions;  // which have just been synchronised
      for_each_block<false>(pass, [&](BlockForces<Real>& forces, std::size_t block) {
        if (is_split) return store(pass, evaluation, forces, block, outcome);
        if (synchronizing.goal == Goal::synchronize)
          synchronize(earlier, synchronizing, earlier_state, forces, is_fused, block, outcome);
        if (evaluation.goal == Goal::step) move(moving, evaluation, forces, block, outcome);
      });
    }
    take(outcome);
    if (control_.firings > evaluation.now.around.firing_room) control_.lost_firings = control_.halt_at = 1;
  }

  /// Computes the forces, and calls use(forces, block).
  template <bool measuring> void for_each_block(const PassArguments<Real>& pass, const auto& use) {
    team_.for_each(blocks(), [&](std::size_t block, int thread) {
      BlockForces<Real>& forces = workspaces_[thread];
      const auto next_rows = list_.rows(std::min(block + 1, blocks() - 1));
      forces.template compute<measuring>(pass, block, list_.rows(block), next_rows);
      use(forces, block);
    });
  }

  /// Calls use(step, first, end) with the run's kind of ParticleStep, and the block's particles.
  void with_step(const PassArguments<Real>& pass, const Evaluation& evaluation, const IntegratorState& state,
                 std::size_t block, const auto& use) const {
    const auto first = static_cast<std::uint32_t>(block * lanes);
    with_integrator(variant().method, [&]<class Integrator>(Integrator) {
      use(ParticleStep<Real, Integrator>{variant(), pass.particles, pass.plan.roles.data(), pass.metric,
                                         pass.now, evaluation.parameters, state, store_.force_buffer()},
          first, std::min(first + lanes, pass.count));
    });
  }

  void move(const PassArguments<Real>& pass, const Evaluation& evaluation, const BlockForces<Real>& forces,
            std::size_t block, Outcome<Real>& outcome) const {
    with_step(pass, evaluation, control_.state, block,
              [&]<class Step>(const Step& step, std::uint32_t first, std::uint32_t end) {
                typename Step::Sums sums{};
                // In two short loops, the processor can overlap the work on several particles.
                const Frame<Real> next = outcome.next;
                const PackedPosition<Real>* packed = pass.particles.frame.packed_positions;
                Vectors<Real, lanes> drifts;
                accelerate_block(
                    step, next, first, int(end - first), sums, [&](int lane) { return forces.total(lane); },
                    [&](int lane, const Triple<Real>& drift) { drifts.set(lane, drift); });
                for (std::uint32_t i = first; i < end; ++i) {
                  const int lane = int(i - first);
                  const Move move = step.displace(next, i, std::uint32_t(packed[i].particle_class),
                                                  pass.particles.frame.position(i),
                                                  pass.particles.labels.references[i], drifts[lane]);
                  if (move == Move::past_half_skin || move == Move::past_skin) outcome.note(move, i);
                  if (move == Move::out_of_range) outcome.failed.report(pass.particles.labels.ordinals[i]);
                  if (pass.next_contacts != nullptr && !forces.close_contacts(lane))
                    outcome.crowded.report(pass.particles.labels.ordinals[i]);
                }
                if constexpr (count_of_sums < typename Step::Sums >> 0)
                  std::copy_n(numbers_of(sums), sum_count_, outcome.block_sums + block * sum_count_);
              });
  }

  FORCELINK_SHARED_APART void store(const PassArguments<Real>& pass, const Evaluation& evaluation,
                                    const BlockForces<Real>& forces, std::size_t block,
                                    Outcome<Real>& outcome) const {
    with_step(pass, evaluation, control_.state, block,
              [&](const auto& step, std::uint32_t first, std::uint32_t end) {
                for (std::uint32_t i = first; i < end; ++i) {
                  step.store(i, step.with_buffer(i, forces.total(int(i - first))));
                  if (pass.next_contacts != nullptr && !forces.close_contacts(int(i - first)))
                    outcome.crowded.report(pass.particles.labels.ordinals[i]);
                }
              });
  }

  FORCELINK_SHARED_APART void measure(const PassArguments<Real>& pass, const Evaluation& evaluation,
                                      BlockForces<Real>& forces, std::size_t block,
                                      Outcome<Real>& outcome) const {
    double* const sums = outcome.block_sums + block * sum_count_;
    std::fill_n(sums, sum_count_, 0);
    with_step(pass, evaluation, control_.state, block,
              [&](const auto& step, std::uint32_t first, std::uint32_t end) {
                for (std::uint32_t i = first; i < end; ++i) {
                  Tally& tally = forces.tally(int(i - first));
                  const ForceTorque<Real> total = step.with_buffer(i, forces.total(int(i - first)));
                  if (!(variant().columns.is_split ? step.store(i, total, tally, outcome.readout)
                                                   : step.measure(i, total, tally, outcome.readout)))
                    outcome.failed.report(pass.particles.labels.ordinals[i]);
                  add_sums(sums, tally);
                }
              });
  }

  FORCELINK_SHARED_APART void synchronize(const PassArguments<Real>& pass, const Evaluation& evaluation,
                                          const IntegratorState& state, const BlockForces<Real>& forces,
                                          bool is_earlier, std::size_t block, Outcome<Real>& outcome) const {
    with_step(pass, evaluation, state, block, [&](const auto& step, std::uint32_t first, std::uint32_t end) {
      for (std::uint32_t i = first; i < end; ++i) {
        const int lane = int(i - first);
        if (is_earlier) {  // the step that follows writes the position
          step.synchronize(outcome.next, i, {forces.earlier_force(lane)}, /*with_position=*/false);
        } else {
          step.synchronize(outcome.next, i, step.with_buffer(i, forces.total(lane)));
        }
      }
    });
  }

  /// In a fixed order, so that totals repeat bit for bit.
  void add_up_blocks() {
    totals_ = {};
    for (std::size_t first = 0; first < block_sums_.size(); first += sum_count_) {
      for (std::size_t k = 0; k < sum_count_; ++k) totals_.numbers[k] += block_sums_[first + k];
    }
  }

  ThreadTeam team_;
  ParticleStoreOn<Real, HostArray, Transfer> store_{{}, {}};
  NeighborList list_;
  Task task_;  ///< it keeps the plugins of `terms_` loaded
  std::vector<HostTermIn<Real>> terms_;
  std::optional<Kept> kept_;
  std::vector<MeshSum<Real>> meshes_;
  std::vector<SmoothPart<Real>> smooth_parts_;
  std::array<MeshTotals, max_meshes> mesh_totals_{};
  std::shared_ptr<const GroupTable> groups_;
  ClusterArrays<HostArray> clusters_;
  Metric<Real> metric_{};
  Control control_;
  std::size_t sum_count_ = 0;  ///< of the last forces pass
  std::vector<double> block_sums_;
  Totals totals_{};
  std::vector<Reading> readings_;
  std::vector<Share> shares_;
  std::vector<std::uint32_t> strays_;
  std::vector<BlockForces<Real>> workspaces_;
  std::vector<EarlyPass<Real>> early_workspaces_;
  std::vector<Neighborhood<Real>> neighborhoods_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(Precision precision, int threads, InstructionSet instruction_set) {
  const ThreadTeam team{threads, instruction_set};
  if (precision == Precision::mixed) return std::make_unique<CpuBackend<float>>(team);
  return std::make_unique<CpuBackend<double>>(team);
}

}  // namespace forcelink::cpu
