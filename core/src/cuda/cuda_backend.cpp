#include "cuda/cuda_backend.hpp"

#include <algorithm>
#include <bit>

#include <forcelink/error.hpp>

#include "backend/particle_store_on.hpp"
#include "cuda/launch_batch.hpp"
#include "cuda/linked_terms.hpp"
#include "cuda/mesh_sums.hpp"
#include "cuda/neighbor_list.hpp"
#include "cuda/pending_readings.hpp"
#include "cuda/runtime_compiler.hpp"
#include "cuda/totals.hpp"
#include "cuda/transfer.hpp"
#include "cuda/tuning.hpp"

namespace forcelink::cuda {
namespace {

Tuning tuning_of(const Task& task, const Gpu& gpu) {
  const Geometry& geometry = *task.geometry;
  Tuning tuning = tuning_for(geometry.particles_per_domain(), gpu.multiprocessors, geometry.wanted.ranks);
  // Lists as long as water's fill a tile with a small brick, and one such brick keeps a multiprocessor busy.
  const bool has_long_lists =
      geometry.has_pairs && geometry.wanted.ranks == 1 && geometry.neighbors_within(geometry.range) > 300;
  if (has_long_lists && task.plan->mesh_count > 0 && geometry.particle_count > 100.0 * gpu.multiprocessors)
    tuning.brick_size = brick_threads;
  return tuning;
}

std::optional<Tiling> tiling_of(const Task& task, const Gpu& gpu) {
  return tiling_for(*task.geometry, tuning_of(task, gpu).brick_size, gpu);
}

/// More threads also have room for more of a particle's hits, which spares a long list its second search.
std::uint32_t search_shares_for(const Task& task, const Gpu& gpu) {
  const double neighbors = task.geometry->neighbors_within(task.geometry->range);
  const bool is_long = neighbors > 200 && !task.geometry->wanted.is_graded;
  return is_long ? 9 : tuning_of(task, gpu).search_shares;
}

/// One thread must keep a particle's contacts in order, and gather its neighbourhood; and all pairs are met
/// by a whole block.
Shape shape_for(const Task& task, const Gpu& gpu) {
  if (tiling_of(task, gpu)) return {.particles = brick_threads, .has_bricks = true, .staged_bytes = 8192};
  const bool may_share = task.geometry->has_pairs && task.plan->columns.layout.history_size == 0 &&
                         !meets_all_pairs(*task.plan) && task.plan->columns.neighborhood_terms.empty();
  Shape shape = may_share ? tuning_of(task, gpu).passes : Shape();
  // Lists this long are still mostly waiting when four threads share each.
  const double neighbors = task.geometry->neighbors_within(task.geometry->range);
  if (shape.shares == 4 && neighbors > 200) shape = {warp_size, 8};
  // A table is worth a copy if the block has at least two pairs for each of its words.
  if (may_share)
    shape.staged_bytes = std::bit_floor(std::uint32_t(std::min(2 * neighbors * shape.particles, 16384.0)));
  shape.has_ghosts = task.domains != nullptr;
  shape.neighborhood_room = task.neighborhood_room;
  shape.has_images = task.geometry->has_images();
  return shape;
}

template <class Real> class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const Gpu& gpu) : gpu_(gpu), terms_(gpu, stream_) {
    *report_ = {};
    queue_reset(control_.data(), {}, /*always=*/true, stream_);
  }

  /// A rebuild may still be under way, and CUDA does not promise to wait before it frees memory.
  ~CudaBackend() override { cudaStreamSynchronize(stream_); }

  ParticleStore& particles() override { return store_; }

  void set_geometry(const Task& task) override {
    const DeviceScope scope(gpu_.index);
    list_.set_geometry(task.geometry, task.plan->groups, task.plan->particle_count,
                       search_shares_for(task, gpu_), shape_for(task, gpu_), tiling_of(task, gpu_));
    if (task.plan->groups != groups_)
      clusters_.assign(task.plan->groups->clusters, Transfer(gpu_.index, stream_));
    groups_ = task.plan->groups;
  }

  void build_lists(const Census& census, bool references_kept) override {
    const DeviceScope scope(gpu_.index);
    store_.sort(census.owned, [&](const Particles<Real>& from, const Particles<Real>& to) {
      list_.sort(from, to, census, references_kept, control_.data());
    });
    list_.build(store_.particles().labels.references, control_.data());
  }

  void enlarge_lists(const Control& control) override {
    const DeviceScope scope(gpu_.index);
    queue_reset(control_.data(), control.state, /*always=*/true, stream_);
    list_.build(store_.particles().labels.references, control_.data());
  }

  [[nodiscard]] const std::uint32_t* places() const override { return list_.places(); }
  [[nodiscard]] bool lacks_partners() override {
    if (list_.lacks_partners() || groups_->clusters.clusters.empty()) return list_.lacks_partners();
    const DeviceScope scope(gpu_.index);
    std::vector<std::uint32_t> indices(list_.indices().size());
    stream_.download(indices.data(), list_.indices());
    return groups_->clusters.lacks_members(indices.data(), store_.count());
  }
  [[nodiscard]] std::uint64_t list_entries(const Control& control) const override {
    const bool has_tiles = list_.view().bricks.each != nullptr && control.needed.octets > 0;
    return control.needed.rows * warp_size * (has_tiles ? octet_size : quad_size);
  }

  void set_forces(const Task& task) override {
    const DeviceScope scope(gpu_.index);
    const ForcePlan& plan = *task.plan;
    const Shape shape = shape_for(task, gpu_);
    const TermTables tables(plan, precision, task.dispatch);
    terms_.assign(tables, simulation_source(tables, plan, task.geometry->may_be_tilted(),
                                            task.integrator->variant, shape, *task.meshes));
    set_meshes(task);
    task_ = task;
    metric_ = task.geometry->metric<Real>();
    const auto kernel = [&](const std::string& name) {
      cudaKernel_t found = terms_.kernel(name.c_str());
      if (shape.has_bricks) allow_shared_memory(found, gpu_.shared_memory);
      return found;
    };
    if (cudaKernel_t step = kernel(step_kernel); step != std::exchange(step_, step)) batch_.forget_graphs();
    measure_ = kernel(measure_kernel);
    if (plan.columns.layout.is_split) {
      step_motion_ = terms_.kernel(step_motion_kernel);
      measure_motion_ = terms_.kernel(measure_motion_kernel);
      split_ = split_arguments(task);
    }
    early_.clear();
    for (std::size_t k = 0; k < plan.columns.early_terms.size(); ++k)
      early_.push_back(kernel(early_kernel(k)));
    neighborhoods_.clear();
    scratch_ = 0;
    for (const std::size_t term : plan.columns.neighborhood_terms) {
      neighborhoods_.push_back(kernel(neighborhood_kernel(neighborhoods_.size())));
      const auto listed = std::uint32_t(plan.terms[term].wirings[FORCELINK_STAGE_NEIGHBORHOOD].inputs.size());
      if (task.neighborhood_room > most_local_room)
        scratch_ = std::max(scratch_, neighborhood_scratch(task.neighborhood_room, listed));
    }
    roles_.resize(plan.roles.size());
    stream_.upload(roles_, plan.roles.data());
  }

  bool keep_forces() override { return false; }  // it would take another kernel, to save some microseconds

  void update_potentials() override {
    const DeviceScope scope(gpu_.index);
    terms_.update({*task_.plan, precision, task_.dispatch});
  }

  [[nodiscard]] bool runs_ahead() const override { return true; }

  void batch_passes(const std::function<void()>& work) override {
    const DeviceScope scope(gpu_.index);
    batch_.hold_during(work);
  }

  void run(const Pass& pass, const Evaluation& evaluation, Portion portion) override {
    const DeviceScope scope(gpu_.index);
    const StepVariant& variant = task_.integrator->variant;
    const bool is_step = evaluation.goal == Goal::step;
    if (pass.kind == Pass::Kind::motion && meshes_) meshes_->join(stream_);
    // The halo, on its own stream, is about to send what the pass before has written.
    if (portion == Portion::interior && !pass.reads.frame) stream_.wait();
    switch (pass.kind) {
      case Pass::Kind::sum:
        return launch(early_[pass.early_term], evaluation, portion);
      case Pass::Kind::neighborhoods:
        store_.prepare_neighborhoods(task_.neighborhood_room, scratch_);
        for (cudaKernel_t kernel : neighborhoods_) launch(kernel, evaluation, portion);
        return;
      case Pass::Kind::mesh:
        return meshes_->start({store_.particles(evaluation.place_in_queue), store_.count(), control_.data(),
                               evaluation.place_in_queue},
                              mesh_request(task_, evaluation), stream_);
      case Pass::Kind::motion:
        return portion == Portion::interior ? void() : launch_motion(evaluation);
      case Pass::Kind::forces:
        block_sums_.resize(WaitingTotals::size_of_each(blocks(Goal::measure)));
        if (evaluation.is_between_steps) waiting_sums_.resize(most_waiting() * block_sums_.size());
        if (evaluation.request.readings) make_room_for_readings(evaluation.request);
        return launch(is_step ? step_ : measure_, evaluation, portion);
      case Pass::Kind::totals:
        if (evaluation.is_between_steps) {
          waiting_.places_in_queue[waiting_.count++] = evaluation.place_in_queue;
          return waiting_.count == most_waiting() ? finish_waiting_totals() : void();
        }
        return queue_totals(block_sums(evaluation.goal), is_step ? sum_count(variant) : count_of_sums<Tally>,
                            report_->totals.numbers, stream_);
      case Pass::Kind::globals:
        return queue_finish_step(block_sums(Goal::step), variant, evaluation.parameters, evaluation.now.dt,
                                 control_.data(), evaluation.place_in_queue, stream_);
      case Pass::Kind::strays:
        return list_.search_around_strays(store_.particles(evaluation.place_in_queue + 1).frame,
                                          store_.particles().labels.references, control_.data(),
                                          evaluation.place_in_queue);
      case Pass::Kind::external:
        return;  // the driver's own
    }
  }

  PassReport wait() override {
    const DeviceScope scope(gpu_.index);
    if (waiting_.count > 0) finish_waiting_totals();
    queue_copy(control_.data(), &report_->control, stream_);
    stream_.wait();
    const PassReport report = *report_;
    list_.follow(report.control);
    report_->totals = {};  // a step fills only those that it needs
    return report;
  }

  void reset(const IntegratorState& state) override {
    const DeviceScope scope(gpu_.index);
    queue_reset(control_.data(), state, /*always=*/false, stream_);
  }

  [[nodiscard]] QueuedTotals queued_totals(std::uint32_t place_in_queue) const override {
    return queued_.get()[place_in_queue];
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    const DeviceScope scope(gpu_.index);
    stream_.copy(to, from, bytes, cudaMemcpyDeviceToHost);
    stream_.wait();
  }

  void take_readings(const MeasureRequest& request, Measurement& measurement) override {
    if (request.in_place) {
      measurement.in_place = {kept_readings_, kept_readings_->data()};
      if (request.shares) measurement.shares = {shares_, shares_->data()};
      measurement.owned = store_.count();
      if (!request.shares) kept_readings_.reset();  // the caller's own kernels may go on reading them
      return;
    }
    const auto pending = std::make_shared<PendingReadings>(std::exchange(readings_, {}), gpu_.index);
    measurement.readings = std::async(std::launch::deferred, &PendingReadings::take, pending);
    pending_ = pending;
  }

 private:
  static constexpr Precision precision = sizeof(Real) == 4 ? Precision::mixed : Precision::full;

  void set_meshes(const Task& task) {
    if (task.meshes->empty()) return meshes_.reset();
    if (!meshes_) meshes_.emplace();
    meshes_->assign(*task.meshes);
    std::vector<SmoothPart<Real>> parts;
    for (const MeshPlan& mesh : *task.meshes) parts.push_back(mesh.smooth_part<Real>());
    terms_.write(smooth_parts_variable, std::as_bytes(std::span(parts)));
  }

  [[nodiscard]] std::uint32_t motion_blocks() {
    return task_.plan->columns.layout.is_split ? MotionBlocks(store_.count(), clusters_.view()).end : 0;
  }
  /// Those that leave sums. The blocks of a motion pass come last.
  [[nodiscard]] std::uint32_t blocks(Goal goal) {
    const bool are_of_motion = goal == Goal::step && task_.plan->columns.layout.is_split;
    return (are_of_motion ? 0 : list_.launch(store_.count()).blocks) + motion_blocks();
  }
  [[nodiscard]] BlockSums block_sums(Goal goal) { return {block_sums_.data(), blocks(goal)}; }
  /// A huge system has fewer, to spare its memory.
  [[nodiscard]] std::size_t most_waiting() const {
    return std::clamp<std::size_t>((1U << 22) / block_sums_.size(), 1, WaitingTotals::most);
  }
  void finish_waiting_totals() {
    queue_totals({waiting_sums_.data(), blocks(Goal::measure)}, std::exchange(waiting_, {}), queued_.get(),
                 stream_);
  }

  /// The device holds one set of readings for the host at a time. Observables fill the same arrays again.
  void make_room_for_readings(const MeasureRequest& request) {
    const auto make_room = [&]<class Array>(std::shared_ptr<Array>& array) {
      if (array.use_count() != 1) array = std::make_shared<Array>();
      array->resize(store_.count());
      return array->data();
    };
    if (request.in_place) {
      readout_ = {make_room(kept_readings_), request.shares ? make_room(shares_) : nullptr};
      return;
    }
    if (const auto earlier = pending_.lock()) earlier->fetch();
    readings_.resize(store_.count());
    readout_ = {readings_.data()};
  }

  void launch(cudaKernel_t kernel, const Evaluation& evaluation, Portion portion) {
    terms_.launch(kernel, list_.launch(store_.count()), arguments_for(evaluation, portion));
  }

  void launch_motion(const Evaluation& evaluation) {
    split_.clusters = clusters_.view();
    split_.indices = list_.indices().data();
    split_.owned = store_.count();
    split_.mesh_totals = meshes_ ? meshes_->totals() : nullptr;
    PassArguments<Real> pass = arguments_for(evaluation, Portion::all);
    pass.block_sums += pass.sum_stride - motion_blocks();
    terms_.launch(evaluation.goal == Goal::step ? step_motion_ : measure_motion_,
                  {motion_blocks(), block_size}, pass, split_);
  }

  PassArguments<Real> arguments_for(const Evaluation& evaluation, Portion portion) {
    const std::uint32_t place = evaluation.place_in_queue;
    return {.particles = store_.particles(place),
            .list = list_.view(),
            .control = control_.data(),
            .particle_count = store_.count(),
            .now = evaluation.now,
            .metric = metric_,
            .parameters = evaluation.parameters,
            .roles = roles_.data(),
            .block_sums = evaluation.is_between_steps
                              ? waiting_sums_.data() + waiting_.count * block_sums_.size()
                              : block_sums_.data(),
            .sum_stride = blocks(evaluation.goal),
            .place_in_queue = place,
            .on_border = portion == Portion::border,
            .strays = list_.strays(),
            .most_strays = task_.geometry->most_strays(evaluation.now.dither),
            .force_buffer = store_.force_buffer(),
            .neighborhoods = store_.neighborhoods(),
            .next = store_.particles(place + 1).frame,
            .readout = evaluation.request.readings
                           ? Readout{readout_.readings, readout_.shares, evaluation.common_share}
                           : Readout{},
            .first_part = evaluation.request.first_part,
            .loaded_wall = evaluation.request.loaded_wall,
            .synchronizes = evaluation.goal == Goal::synchronize};
  }

  Gpu gpu_;
  Stream stream_, halo_stream_{Stream::Priority::high};
  ParticleStoreOn<Real, DeviceArray, Transfer> store_{{gpu_.index, stream_}, {gpu_.index, halo_stream_}};
  NeighborList list_{gpu_, stream_};
  Task task_;
  Metric<Real> metric_{};
  LinkedTerms<Real> terms_;
  LaunchBatch batch_{stream_};
  cudaKernel_t step_ = nullptr, measure_ = nullptr, step_motion_ = nullptr, measure_motion_ = nullptr;
  std::optional<MeshSums<Real>> meshes_;
  std::shared_ptr<const GroupTable> groups_;
  ClusterArrays<DeviceArray> clusters_;
  SplitArguments split_{};
  std::vector<cudaKernel_t> early_, neighborhoods_;
  std::uint32_t scratch_ = 0;  ///< for each particle, if its neighbourhood is too large for local memory
  DeviceArray<Role> roles_;
  DeviceArray<Control> control_{1};
  DeviceArray<double> block_sums_, waiting_sums_;
  WaitingTotals waiting_;
  Pinned<PassReport> report_ = allocate_pinned<PassReport>();                       ///< kernels write it
  Pinned<QueuedTotals> queued_ = allocate_pinned<QueuedTotals>(most_queued_steps);  ///< likewise
  DeviceArray<Reading> readings_;
  std::shared_ptr<DeviceArray<Reading>> kept_readings_;
  std::shared_ptr<DeviceArray<Share>> shares_;
  Readout readout_{};
  std::weak_ptr<PendingReadings> pending_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(Precision precision, const Gpu& gpu) {
  target_for(gpu.architecture);  // refuses a GPU before any of our kernels fails to load on it
  const DeviceScope scope(gpu.index);
  if (precision == Precision::mixed) return std::make_unique<CudaBackend<float>>(gpu);
  return std::make_unique<CudaBackend<double>>(gpu);
}

}  // namespace forcelink::cuda
