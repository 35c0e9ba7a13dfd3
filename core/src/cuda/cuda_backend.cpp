#include "cuda/cuda_backend.hpp"

#include <algorithm>

#include <forcelink/error.hpp>

#include "cuda/linked_terms.hpp"
#include "cuda/neighbor_list.hpp"
#include "cuda/totals.hpp"

namespace forcelink::cuda {
namespace {

/// Guesses how many steps the list has left. Too few cost a wait for the host, too many an empty launch each;
/// the trajectory is the same.
class ListLife {
 public:
  [[nodiscard]] std::uint64_t steps_to_queue() const {
    return std::min<std::uint64_t>(age_ <= last_life_ ? last_life_ - age_ + 1 : age_ - last_life_ + 1, 256);
  }
  void add_steps(std::uint64_t steps) { age_ += steps; }
  void renew() { last_life_ = std::exchange(age_, 0); }

 private:
  std::uint64_t age_ = 0, last_life_ = 0;
};

template <class Real> class CudaBackend final : public Backend {
 public:
  CudaBackend(const Task& task, const TermTables& tables, Gpu& gpu)
      : task_(task),
        precision_(tables.precision),
        dispatch_(tables.dispatch),
        device_(gpu.index),
        count_(static_cast<std::uint32_t>(task.plan.classes.size())),
        metric_(task.geometry.metric<Real>()),
        terms_(tables,
               simulation_source(tables, task.plan, is_tilted(task.geometry.box), task.protocol.scheme), gpu,
               stream_),
        step_(terms_.kernel(step_kernel)),
        measure_(terms_.kernel(measure_kernel)),
        current_(count_, task.geometry.zoom, task.plan.columns.layout),
        next_(count_, task.geometry.zoom, task.plan.columns.layout, false),
        roles_(task.plan.roles.size()),
        list_(task.plan, task.geometry, stream_),
        block_sums_(std::size_t{block_count(count_)} * Tally::slots) {
    stream_.upload(roles_, task.plan.roles.data());
    stream_.fill_bytes(next_.anchors, 0);
    for (std::size_t k = 0; k < task.plan.columns.early_terms.size(); ++k)
      early_.push_back(terms_.kernel(early_kernel(k).c_str()));
  }

  void load(AnyParticles particles, const Bath& bath) override {
    const DeviceScope scope(device_);
    auto& host = std::get<HostParticles<Real>>(particles);
    current_.make_contacts_like(host);
    next_.contacts = DeviceArray<ContactCell<Real>>(host.contacts.size());
    current_.zip(host, [&](auto& mine, auto& theirs) { stream_.upload(mine, theirs.data()); });
    bath_ = bath;
    rebuild(true);
  }

  void rebuild_neighbors() override {
    const DeviceScope scope(device_);
    rebuild(false);
  }

  Advance advance(const Clock& clock, std::uint64_t steps) override {
    const DeviceScope scope(device_);
    std::uint32_t queued = 0;
    const Control control =
        run([&] { queued = queue_steps(clock, std::min(steps, life_.steps_to_queue())); });
    Advance done{.steps = std::min(queued, control.halt_at),
                 .culprit = culprit_of(control.culprit),
                 .crowded = culprit_of(control.crowded)};
    const bool last_stands = !done.culprit && !done.crowded && control.thrown_away == 0;
    if (!last_stands) --done.steps;
    done.list_is_stale = control.halt_at != Control::unset && last_stands;
    if (done.steps % 2 == 1) current_.swap_frame(next_);
    life_.add_steps(done.steps);
    return done;
  }

  Measurement measure(const Instant& now, std::span<Reading> readings, std::int32_t first_part) override {
    const DeviceScope scope(device_);
    const DeviceArray<Reading> device_readings(readings.size());
    const Control control = run([&] {
      PassArguments<Real> pass = make_pass();
      pass.readings = device_readings.data();
      pass.first_part = first_part;
      set_instant(pass, now);
      launch(measure_, pass);
    });
    queue_tally(block_sums(), tally_.data(), stream_);
    Measurement found{.culprit = culprit_of(control.culprit)};
    stream_.download(&found.tally, tally_);
    stream_.download(readings.data(), device_readings);
    return found;
  }

  [[nodiscard]] const Bath& bath() const override { return bath_; }

  AnyParticles copy_to_host() override {
    const DeviceScope scope(device_);
    HostParticles<Real> copy(count_, task_.geometry.zoom, task_.plan.columns.layout);
    copy.make_contacts_like(current_);
    current_.zip(copy, [&](auto& mine, auto& theirs) { stream_.download(theirs.data(), mine); });
    return copy;
  }

 private:
  static Culprit culprit_of(std::uint32_t rank) { return rank == Control::unset ? Culprit() : rank; }

  [[nodiscard]] BlockSums block_sums() const { return {block_sums_.data(), block_count(count_)}; }

  void rebuild(bool anchors_kept) {
    clear_control();
    list_.sort(current_.view(), next_.view_with(current_), anchors_kept, control_.data());
    current_.swap_sorted(next_);
    list_.build(current_.anchors.data(), control_.data());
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
    pass.drive = task_.protocol.drive(now.step, task_.geometry);
  }

  void launch(cudaKernel_t kernel, const PassArguments<Real>& pass) {
    for (cudaKernel_t early : early_) terms_.launch(early, pass);
    terms_.launch(kernel, pass);
  }

  /// Returns how many it has queued.
  std::uint32_t queue_steps(const Clock& clock, std::uint64_t most) {
    const Scheme& scheme = task_.protocol.scheme;
    PassArguments<Real> pass = make_pass();
    for (std::uint32_t& place = pass.place_in_queue; place < most; ++place) {
      try {
        set_instant(pass, clock.after(place));
      } catch (const InputError&) {
        if (place == 0) throw;
        break;  // a force refuses a step of its ramp, which is an error only once the run gets there
      }
      launch(step_, pass);
      if (scheme.has_bath())
        queue_bath_update(block_sums(), scheme, pass.drive, clock.dt, control_.data(), place, stream_);
      std::swap(pass.particles.frame, pass.next);
    }
    return pass.place_in_queue;
  }

  void clear_control() {
    const Control clear{.bath = bath_};
    stream_.upload(control_, &clear);
  }

  /// Queues kernels and waits for them. Only now does the host learn whether the last list fitted. If it did
  /// not, they did nothing, and are queued again behind a larger one.
  Control run(const auto& queue_kernels) {
    while (true) {
      queue_kernels();
      Control control{};
      stream_.download(&control, control_);
      if (control.halt_at != 0) {
        bath_ = control.bath;
        // Any other halt is followed by a rebuild or a load, which clears the control.
        if (control.culprit != Control::unset || control.thrown_away != 0) clear_control();
        return control;
      }
      list_.reserve(control.rows_needed);
      clear_control();
      list_.build(current_.anchors.data(), control_.data());
    }
  }

  Task task_;
  Precision precision_;
  Dispatch dispatch_;
  int device_;
  std::uint32_t count_;
  Metric<Real> metric_;
  Stream stream_;
  LinkedTerms<Real> terms_;
  cudaKernel_t step_, measure_;
  std::vector<cudaKernel_t> early_;
  ParticleArrays<Real, DeviceArray> current_, next_;
  DeviceArray<Role> roles_;
  NeighborList list_;
  ListLife life_;
  Bath bath_;  ///< as of the last wait
  DeviceArray<Control> control_{1};
  DeviceArray<double> block_sums_;
  DeviceArray<Tally> tally_{1};
};

}  // namespace

Inventory find_gpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return {{}, "no NVIDIA driver is installed"};
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
    cudaGetLastError();
    return {{}, cudaGetErrorString(result)};
  }
  Inventory inventory;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
    inventory.gpus.push_back({device, properties.name, 10 * properties.major + properties.minor});
  }
  return inventory;
}

std::unique_ptr<Backend> make_backend(const Task& task, Precision precision, Dispatch dispatch, Gpu& gpu) {
  const DeviceScope scope(gpu.index);
  const TermTables tables(task.plan, precision, dispatch);
  if (precision == Precision::mixed) return std::make_unique<CudaBackend<float>>(task, tables, gpu);
  return std::make_unique<CudaBackend<double>>(task, tables, gpu);
}

}  // namespace forcelink::cuda
