#include "cuda/cuda_backend.hpp"

#include <algorithm>

#include <forcelink/error.hpp>

#include "cuda/linked_terms.hpp"
#include "cuda/list_life.hpp"
#include "cuda/neighbor_list.hpp"
#include "cuda/pending_readings.hpp"
#include "cuda/runtime_compiler.hpp"
#include "cuda/totals.hpp"
#include "cuda/transfer.hpp"
#include "cuda/tuning.hpp"
#include "domains/halo.hpp"

namespace forcelink::cuda {
namespace {

/// One thread must keep a particle's contacts in order, and all pairs are met in tiles of a whole block.
Shape shape_for(const Task& task, const Gpu& gpu) {
  const bool may_share =
      task.geometry.has_pairs && task.plan.columns.layout.history_size == 0 && !meets_all_pairs(task.plan);
  Shape shape =
      may_share ? tuning_for(task.geometry.particles_per_domain(), gpu.multiprocessors).passes : Shape();
  shape.has_ghosts = task.domains != nullptr;
  return shape;
}

template <class Real> class CudaBackend final : public Backend {
  using Arrays = ParticleArrays<Real, DeviceArray>;

 public:
  CudaBackend(const Task& task, const TermTables& tables, Gpu& gpu)
      : task_(task),
        precision_(tables.precision),
        dispatch_(tables.dispatch),
        device_(gpu.index),
        shape_(shape_for(task, gpu)),
        metric_(task.geometry.metric<Real>()),
        terms_(tables,
               simulation_source(tables, task.plan, is_tilted(task.geometry.box), task.integrator.variant,
                                 shape_),
               gpu, stream_),
        step_(terms_.kernel(step_kernel)),
        measure_(terms_.kernel(measure_kernel)),
        roles_(task.plan.roles.size()),
        list_(task.plan, task.geometry,
              tuning_for(task.geometry.particles_per_domain(), gpu.multiprocessors).shares_search, shape_,
              stream_) {
    stream_.upload(roles_, task.plan.roles.data());
    for (std::size_t k = 0; k < task.plan.columns.early_terms.size(); ++k)
      early_.push_back(terms_.kernel(early_kernel(k).c_str()));
    if (task.domains == nullptr) return;
    halo_.emplace(*task.domains, task.plan, current_, [this](std::size_t size) {
      HostParticles<Real> copy = download();
      hold(resized(copy, size));
    });
  }

  /// A rebuild may still be under way, and CUDA does not promise to wait before it frees memory.
  ~CudaBackend() override { cudaStreamSynchronize(stream_); }

  void load(AnyParticles particles, const IntegratorState& state) override {
    const DeviceScope scope(device_);
    hold(std::get<HostParticles<Real>>(std::move(particles)));
    count_ = static_cast<std::uint32_t>(current_.size());
    state_ = state;
    clear_control();
    rebuild(true);
  }

  void rebuild_neighbors() override {
    const DeviceScope scope(device_);
    rebuild(false);
  }

  Advance advance(const Clock& clock, std::uint64_t steps) override {
    const DeviceScope scope(device_);
    return halo_ ? step_with_others(clock) : step_alone(clock, steps);
  }

  Measurement measure(const Instant& now, const MeasureRequest& request) override {
    const DeviceScope scope(device_);
    // The device holds one set of readings at a time.
    if (const auto earlier = pending_.lock(); earlier && request.readings) earlier->fetch();
    DeviceArray<Reading> readings(request.readings ? count_ : 0);
    const Control control = run([&] {
      PassArguments<Real> pass = make_pass();
      pass.readings = readings.data();
      pass.first_part = request.first_part;
      set_instant(pass, now);
      queue_passes(measure_, pass);
      queue_totals(block_sums(), Tally::slots, tally_->sums, stream_);
    });
    Measurement found{*tally_, culprit_of(control.culprit)};
    if (request.in_place) {
      const auto owner = std::make_shared<DeviceArray<Reading>>(std::move(readings));
      found.in_place = {owner, owner->data()};
    } else if (request.readings) {
      const auto pending = std::make_shared<PendingReadings>(std::move(readings), device_);
      found.readings = std::async(std::launch::deferred, &PendingReadings::take, pending);
      pending_ = pending;
    }
    return found;
  }

  std::uint64_t list_entries() override {
    const DeviceScope scope(device_);
    return run([] {}).rows_needed * warp_size * group_size;
  }

  [[nodiscard]] const IntegratorState& state() const override { return state_; }

  AnyParticles copy_to_host() override {
    const DeviceScope scope(device_);
    HostParticles<Real> copy = download();
    return halo_ ? resized(copy, count_) : std::move(copy);
  }

 private:
  /// Queues as many steps as the list is likely to last, and then learns how many of them were made.
  Advance step_alone(const Clock& clock, std::uint64_t most) {
    std::uint32_t queued = 0;
    const Control control = run([&] { queued = queue_steps(clock, std::min(most, life_.steps_to_queue())); });
    const std::uint32_t ran = std::min(queued, control.halt_at);
    const bool last_stands =
        control.culprit == Control::unset && control.crowded == Control::unset && control.thrown_away == 0;
    const std::uint32_t made = last_stands ? ran : ran - 1;
    if (made % 2 == 1) current_.swap_frame(next_);  // each step writes the other copy
    life_.add_steps(made);
    return {.steps = made,
            .list_is_stale = last_stands && control.halt_at != Control::unset,
            .culprit = culprit_of(control.culprit),
            .crowded = culprit_of(control.crowded)};
  }

  /// Returns how many it has queued.
  std::uint32_t queue_steps(const Clock& clock, std::uint64_t most) {
    const StepVariant& variant = task_.integrator.variant;
    PassArguments<Real> pass = make_pass();
    for (std::uint32_t& place = pass.place_in_queue; place < most; ++place) {
      try {
        set_instant(pass, clock.after(place));
      } catch (const InputError&) {
        if (place == 0) throw;
        break;  // a force refuses a step of its ramp, which is an error only once the run gets there
      }
      queue_passes(step_, pass);  // forces, kick and drift
      if (variant.has_bath())
        queue_bath_update(block_sums(), variant, pass.parameters, clock.dt, control_.data(), place, stream_);
      std::swap(pass.particles.frame, pass.next);
    }
    return pass.place_in_queue;
  }

  /// Each step needs the others' last, so it is queued alone, and ended on the host.
  Advance step_with_others(const Clock& clock) {
    PassArguments<Real> pass = make_pass();
    set_instant(pass, clock.now());
    const int sum_count = task_.integrator.variant.sum_count();
    const Control control = run([&] {
      queue_passes(step_, pass);
      queue_totals(block_sums(), sum_count, tally_->sums, stream_);
    });
    StepReport report{{}, control.culprit, control.crowded, control.halt_at != Control::unset};
    std::copy_n(tally_->sums, sum_count, report.sums.sums);
    const Advance done = end_step(task_, report, pass.parameters, clock.dt, state_);
    if (task_.integrator.variant.has_bath() || done.steps == 0) clear_control();
    if (done.steps > 0) current_.swap_frame(next_);
    return done;
  }

  void hold(HostParticles<Real> host) {
    current_ = {};  // first, so that the old and the new need not both fit
    next_ = {};
    current_ = Arrays::like(host);
    next_ = Arrays::like(host, true);
    current_.zip(host, [&](auto& mine, auto& theirs) { stream_.upload(mine, theirs.data()); });
    stream_.fill_bytes(next_.references, 0);
    list_.fit(host.size());
    block_sums_ = DeviceArray<double>(std::size_t{shape_.blocks(static_cast<std::uint32_t>(host.size()))} *
                                      Tally::slots);
    stream_.wait();
  }

  HostParticles<Real> download() {
    auto copy = HostParticles<Real>::like(current_);
    current_.zip(copy, [&](auto& mine, auto& theirs) { stream_.download(theirs.data(), mine); });
    return copy;
  }

  [[nodiscard]] BlockSums block_sums() const { return {block_sums_.data(), shape_.blocks(count_)}; }

  void rebuild(bool references_kept) {
    do {
      const Census census = halo_ ? halo_->regroup(count_, references_kept) : Census::alone(count_);
      list_.sort(current_.view(), next_.view_with(current_), census, references_kept, control_.data());
      current_.swap_sorted(next_);
      count_ = census.owned;
      list_.build(current_.references.data(), control_.data());
      if (halo_) run([] {});  // one rank could not make a pass again alone, if its list did not fit
    } while (halo_ && !halo_->settle(list_.places(), list_.lacks_partners()));
    life_.renew();
  }

  PassArguments<Real> make_pass() {
    return {.particles = current_.view(),
            .list = list_.view(),
            .control = control_.data(),
            .particle_count = count_,
            .metric = metric_,
            .roles = roles_.data(),
            .block_sums = block_sums_.data(),
            .next = next_.view().frame};
  }

  void set_instant(PassArguments<Real>& pass, const Instant& now) {
    if (task_.plan.follow_ramps(now.step)) terms_.update({task_.plan, precision_, dispatch_});
    pass.now = now;
    pass.parameters = task_.integrator.parameters(now.step, task_.geometry);
  }

  /// Queues the early passes, and then `last`.
  void queue_passes(cudaKernel_t last, PassArguments<Real> pass) {
    for (std::size_t k = 0; k <= early_.size(); ++k) {
      cudaKernel_t kernel = k < early_.size() ? early_[k] : last;
      if (halo_) {
        if (k > 0) stream_.wait();
        pass.on_border = false;
        terms_.launch(kernel, shape_, pass);
        halo_->refresh(k);  // while the interior is at work
        pass.on_border = true;
      }
      terms_.launch(kernel, shape_, pass);
    }
  }

  /// It waits for nothing.
  void clear_control() {
    control_copy_->state = state_;
    control_copy_->clear();
    stream_.copy(control_.data(), control_copy_.get(), sizeof(Control), cudaMemcpyHostToDevice);
  }

  /// Queues kernels and waits for them. Only now does the host learn whether the last list fitted. If it did
  /// not, they did nothing, and are queued again behind a larger one.
  Control run(const auto& queue_kernels) {
    while (true) {
      queue_kernels();
      queue_copy(control_.data(), control_copy_.get(), stream_);
      stream_.wait();
      const Control control = *control_copy_;
      if (control.halt_at != 0) {
        state_ = control.state;
        // Any other halt is followed by a rebuild or a load, which clears the control.
        if (control.culprit != Control::unset || control.thrown_away != 0) clear_control();
        return control;
      }
      list_.reserve(control.rows_needed);
      clear_control();
      list_.build(current_.references.data(), control_.data());
    }
  }

  Task task_;
  Precision precision_;
  Dispatch dispatch_;
  int device_;
  std::uint32_t count_ = 0;  ///< that this rank moves
  Shape shape_;
  Metric<Real> metric_;
  Stream stream_;
  LinkedTerms<Real> terms_;
  cudaKernel_t step_, measure_;
  std::vector<cudaKernel_t> early_;
  Arrays current_, next_;
  DeviceArray<Role> roles_;
  NeighborList list_;
  ListLife life_;
  IntegratorState state_;  ///< as of the last wait
  DeviceArray<Control> control_{1};
  Pinned<Control> control_copy_ = allocate_pinned<Control>();
  DeviceArray<double> block_sums_;
  Pinned<Tally> tally_ = allocate_pinned<Tally>();  ///< a kernel writes it
  std::weak_ptr<PendingReadings> pending_;
  std::optional<Halo<Real, DeviceArray, Transfer>> halo_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Task& task, Precision precision, Dispatch dispatch, Gpu& gpu) {
  target_for(gpu.architecture);  // refuses a GPU before any of our kernels fails to load on it
  const DeviceScope scope(gpu.index);
  const TermTables tables(task.plan, precision, dispatch);
  if (precision == Precision::mixed) return std::make_unique<CudaBackend<float>>(task, tables, gpu);
  return std::make_unique<CudaBackend<double>>(task, tables, gpu);
}

}  // namespace forcelink::cuda
