#include "cuda/cuda_backend.hpp"

#include <algorithm>

#include "cuda/linked_terms.hpp"
#include "cuda/neighbor_list.hpp"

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
  CudaBackend(const ForcePlan& plan, const Geometry& geometry, const TermTables& tables, Gpu& gpu)
      : plan_(plan),
        geometry_(geometry),
        device_(gpu.index),
        count_(static_cast<std::uint32_t>(plan.classes.size())),
        metric_(geometry.metric<Real>()),
        terms_(tables, simulation_source(tables, plan.class_count, is_tilted(geometry.box)), gpu, stream_),
        step_(terms_.kernel(step_kernel)),
        measure_(terms_.kernel(measure_kernel)),
        current_(count_, geometry.zoom),
        next_(count_, geometry.zoom),
        list_(geometry, count_, plan.class_count, stream_),
        block_tallies_(block_count(count_)) {
    clear_control();
  }

  void load(const System& system) override {
    const DeviceScope scope(device_);
    HostParticles<Real> packed = pack<Real>(system, plan_, geometry_);
    current_.zip(packed, [&](auto& mine, auto& theirs) { stream_.upload(mine, theirs.data()); });
    stream_.wait();
  }

  void rebuild_neighbors() override {
    const DeviceScope scope(device_);
    list_.sort(current_.view(), next_.view());
    std::swap(current_, next_);
    clear_control();
    list_.build(control_.data());
    life_.renew();
  }

  Advance advance(const Clock& clock, std::uint64_t steps) override {
    const DeviceScope scope(device_);
    const auto queued = static_cast<std::uint32_t>(std::min(steps, life_.steps_to_queue()));
    const Control control = run([&] {
      PassArguments<Real> pass = make_pass();
      for (; pass.place_in_queue < queued; ++pass.place_in_queue) {
        pass.now = clock.after(pass.place_in_queue);
        terms_.launch(step_, pass);
        std::swap(pass.particles.frame, pass.next);
      }
    });
    Advance done{.steps = std::min(queued, control.halt_at), .culprit = culprit_of(control)};
    if (done.culprit) --done.steps;
    done.list_is_stale = control.halt_at != Control::unset && !done.culprit;
    if (done.steps % 2 == 1) current_.swap_frame(next_);
    life_.add_steps(done.steps);
    return done;
  }

  Measurement measure(const Instant& now, std::span<Reading> readings) override {
    const DeviceScope scope(device_);
    const DeviceArray<Reading> device_readings(readings.size());
    const Control control = run([&] {
      PassArguments<Real> pass = make_pass();
      pass.now = now;
      pass.readings = device_readings.data();
      terms_.launch(measure_, pass);
    });
    std::vector<Tally> tallies(block_tallies_.size());
    stream_.download(tallies.data(), block_tallies_);
    stream_.download(readings.data(), device_readings);
    return {total(tallies), culprit_of(control)};
  }

  std::variant<HostParticles<float>, HostParticles<double>> copy_to_host() override {
    const DeviceScope scope(device_);
    HostParticles<Real> copy(count_, geometry_.zoom);
    current_.zip(copy, [&](auto& mine, auto& theirs) { stream_.download(theirs.data(), mine); });
    return copy;
  }

 private:
  static Culprit culprit_of(const Control& control) {
    return control.culprit == Control::unset ? Culprit() : control.culprit;
  }

  PassArguments<Real> make_pass() {
    return {.particles = current_.view(),
            .list = list_.view(),
            .control = control_.data(),
            .particle_count = count_,
            .metric = metric_,
            .next = next_.view().frame,
            .block_tallies = block_tallies_.data()};
  }

  void clear_control() {
    const Control clear{Control::unset, Control::unset, 0};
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
        // A list that is stale is rebuilt next, which clears the control.
        if (control.culprit != Control::unset) clear_control();
        return control;
      }
      list_.reserve(control.rows_needed);
      clear_control();
      list_.build(control_.data());
    }
  }

  const ForcePlan& plan_;
  const Geometry& geometry_;
  int device_;
  std::uint32_t count_;
  Metric<Real> metric_;
  Stream stream_;
  LinkedTerms<Real> terms_;
  cudaKernel_t step_, measure_;
  ParticleArrays<Real, DeviceArray> current_, next_;
  NeighborList list_;
  ListLife life_;
  DeviceArray<Control> control_{1};
  DeviceArray<Tally> block_tallies_;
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

std::unique_ptr<Backend> make_backend(const ForcePlan& plan, const Geometry& geometry, Precision precision,
                                      Dispatch dispatch, Gpu& gpu) {
  const DeviceScope scope(gpu.index);
  const TermTables tables(plan, precision, dispatch);
  if (precision == Precision::mixed) return std::make_unique<CudaBackend<float>>(plan, geometry, tables, gpu);
  return std::make_unique<CudaBackend<double>>(plan, geometry, tables, gpu);
}

}  // namespace forcelink::cuda
