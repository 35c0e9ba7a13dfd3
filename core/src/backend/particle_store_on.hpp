#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "backend/particle_store.hpp"
#include "domains/halo.hpp"
#include "physics/edits.hpp"

namespace forcelink {

/// The ParticleStore of every device. `Array` is its kind of memory, and `Device` works there. It has:
///
///     enter()                       makes it the current device while the result lives
///     for_each(count, work)         for the kinds of work in physics/edits.hpp, thermostat.hpp and
///     pack_buffers.hpp copy(to, from, bytes)         within it, or to or from the host zero(array) wait()
///     until all of those are done upload(array, from), download(to, array)        which wait carry(out,
///     out_size, in, in_size, exchange)     calls exchange(out, in) with memory of the host's
///     describe(frame), wait_for_caller(), fetcher()   see locate()
template <class Real, template <class> class Array, class Device>
class ParticleStoreOn final : public ParticleStore {
 public:
  /// The halo's work goes ahead of the passes that run meanwhile, so it has a Device of its own.
  ParticleStoreOn(Device device, Device for_halo)
      : device_(std::move(device)), halo_device_(std::move(for_halo)) {}

  // For its back end. Queued steps take the two frames in turn.

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] const Triple<Real>* force_buffer() const { return force_buffer_.data(); }

  [[nodiscard]] Particles<Real> particles(std::uint32_t place_in_queue = 0) {
    Particles<Real> view = current_.view();
    if (place_in_queue % 2 == 1) view.frame = next_.view().frame;
    return view;
  }

  /// Makes room for the tables of the plan's terms, and after them for `scratch` numbers for each particle.
  void prepare_neighborhoods(std::uint32_t room, std::size_t scratch = 0) {
    table_cells_.resize((std::size_t{table_count_} * tables_.columns(room) + scratch) * current_.size());
    tables_ = {table_cells_.data(), std::uint32_t(current_.size()), room};
  }
  [[nodiscard]] const NeighborhoodTable<Real>& neighborhoods() const { return tables_; }

  /// Calls sort(from, to), which leaves `owned` particles of this rank's.
  void sort(std::uint32_t owned, const auto& sort) {
    sort(current_.view(), next_.view_with(current_));
    current_.swap_sorted(next_);
    count_ = owned;
  }

  void load(AnyParticles particles) override {
    [[maybe_unused]] const auto scope = device_.enter();
    auto& host = std::get<HostParticles<Real>>(particles);
    count_ = static_cast<std::uint32_t>(host.size());
    hold(std::move(host), count_ + count_ / 32 + 256);  // with room for some to be added
  }

  AnyParticles copy_to_host() override {
    [[maybe_unused]] const auto scope = device_.enter();
    return download(count_);
  }

  void swap_frames(bool with_contacts) override {
    current_.swap_frame(next_);
    if (!with_contacts) std::swap(current_.contacts, next_.contacts);
  }

  void set_zoom(const Triple<int>& zoom) override {
    if (zoom.x == current_.zoom.x && zoom.y == current_.zoom.y && zoom.z == current_.zoom.z) return;
    [[maybe_unused]] const auto scope = device_.enter();
    const Frame<Real> before = current_.view().frame;
    current_.zoom = next_.zoom = zoom;
    device_.for_each(count_, Rezoom<Real>{before, current_.view().frame});
    device_.wait();
  }

  AxisSpan span(int axis) override {
    [[maybe_unused]] const auto scope = device_.enter();
    AxisSpan span;
    auto* const found = const_cast<AxisSpan*>(stage(0, std::span(&span, 1)));
    device_.for_each(count_, FindSpan{current_.references.data(), axis, found});
    device_.copy(&span, found, sizeof span);
    device_.wait();
    return span;
  }

  void overwrite(const Patch& patch) override {
    [[maybe_unused]] const auto scope = device_.enter();
    const Particles<Real> view = current_.view();
    device_.for_each(count_,
                     Overwrite<Real>{view, stage(0, patch.positions), stage(1, patch.images),
                                     reinterpret_cast<const Triple<double>*>(stage(2, patch.velocities)),
                                     stage(3, patch.masses), stage(4, patch.charges), stage(5, patch.classes),
                                     stage(6, patch.is_frozen)});
    device_.wait();
    for (const auto& [is_moving, index, values] : patch.columns) {
      device_.for_each(count_, OverwriteColumn<Real>{is_moving ? view.frame.columns : view.labels.columns,
                                                     index, view.labels.ordinals, stage(0, values)});
      device_.wait();
    }
  }

  bool append(const AnyParticles& particles) override {
    const auto& host = std::get<HostParticles<Real>>(particles);
    if (count_ + host.size() > current_.size() ||
        used_cells() + host.contacts.size() > current_.contacts.size())
      return false;

    [[maybe_unused]] const auto scope = device_.enter();
    current_.copy_from(host, host.size(), count_, copier());
    if (const std::uint64_t first_cell = used_cells(); !row_starts_.empty()) {
      for (const std::uint64_t start : std::span(host.contact_starts).subspan(1))
        row_starts_.push_back(first_cell + start);
      copy_in(current_.contacts, first_cell, std::span(host.contacts));
      copy_in(current_.contact_starts, count_, std::span<const std::uint64_t>(row_starts_).subspan(count_));
    }
    device_.wait();
    count_ += static_cast<std::uint32_t>(host.size());
    return true;
  }

  /// No contact moves: the row of a particle that goes is added to the row before it.
  void remove(std::span<const std::uint32_t> new_ordinals) override {
    [[maybe_unused]] const auto scope = device_.enter();
    next_.images.resize(current_.size());
    Particles<Real> to = next_.view_with(current_);
    to.images = next_.images.data();
    device_.for_each(count_, Renumber<Real>{current_.view(), to, stage(0, new_ordinals)});
    current_.swap_sorted(next_);
    std::swap(current_.images, next_.images);

    count_ -= static_cast<std::uint32_t>(std::ranges::count(new_ordinals, absent));
    if (!row_starts_.empty()) {
      for (std::size_t old = 0; old < new_ordinals.size(); ++old) {
        if (new_ordinals[old] != absent) row_starts_[new_ordinals[old]] = row_starts_[old];
      }
      row_starts_[count_] = row_starts_.back();
      row_starts_.resize(count_ + 1);
      copy_in(current_.contact_starts, 0, std::span<const std::uint64_t>(row_starts_));
    }
    device_.wait();
  }

  ExternalFrame locate(const Placement& place, bool flat) override {
    [[maybe_unused]] const auto scope = device_.enter();
    if (located_.use_count() != 1) located_ = std::make_shared<Located>();  // the caller has kept the last
    std::atomic_thread_fence(std::memory_order_acquire);
    located_->positions.resize(count_);
    located_->images.resize(count_);
    device_.for_each(count_, Locate<Real>{current_.view(), place, flat, located_->positions.data(),
                                          located_->images.data()});
    device_.wait();

    ExternalFrame frame{.particle_count = count_,
                        .positions = &located_->positions.data()->x,
                        .images = &located_->images.data()->x,
                        .owner = located_};
    device_.describe(frame);
    frame.fetch = device_.fetcher();
    frame.to_host = [located = located_, fetch = device_.fetcher()] {
      const std::size_t count = located->positions.size();
      Configuration copy{std::vector<Vector>(count), std::vector<Image>(count)};
      fetch(copy.positions.data(), located->positions.data(), count * sizeof(Vector));
      fetch(copy.images.data(), located->images.data(), count * sizeof(Image));
      return copy;
    };
    return frame;
  }

  void wait_for_caller() override {
    [[maybe_unused]] const auto scope = device_.enter();
    device_.wait_for_caller();
  }

  void clear_force_buffer() override {
    [[maybe_unused]] const auto scope = device_.enter();
    force_buffer_.resize(count_);
    device_.zero(force_buffer_);
  }

  std::uint32_t add_to_force_buffer(const ForceArray& forces) override {
    [[maybe_unused]] const auto scope = device_.enter();
    const auto [to_particle, to_axis] = forces.strides;
    const auto* data = static_cast<const std::byte*>(forces.data);
    if (Device::is_gpu && !forces.is_on_gpu) {
      device_.wait_for_caller();  // whose kernels may still read the positions
      const std::int64_t size = forces.is_float ? 4 : 8;
      const std::array ends = {to_particle * (count_ - 1) * size, to_axis * 2 * size};
      const std::int64_t below = std::min<std::int64_t>(ends[0], 0) + std::min<std::int64_t>(ends[1], 0);
      data = stage(0, std::span(data + below, std::abs(ends[0]) + std::abs(ends[1]) + size)) - below;
    }
    std::uint32_t culprit = absent;
    auto* const found = const_cast<std::uint32_t*>(stage(1, std::span(&culprit, 1)));
    device_.for_each(
        count_, AddForces<Real>{data, forces.is_float, to_particle, to_axis, force_buffer_.data(), found});
    device_.copy(&culprit, found, sizeof culprit);
    device_.wait();
    return culprit;
  }

  std::vector<Whereabouts> locate(const Placement& place, std::span<const std::uint32_t> ordinals) override {
    [[maybe_unused]] const auto scope = device_.enter();
    std::vector<Whereabouts> found(ordinals.size());
    auto* const results = const_cast<Whereabouts*>(stage(1, found));
    device_.for_each(
        count_, LocateChosen<Real>{
                    current_.view(), place, {stage(0, ordinals), std::uint32_t(ordinals.size())}, results});
    device_.copy(found.data(), results, found.size() * sizeof(Whereabouts));
    device_.wait();
    return found;
  }

  void add_to_force_buffer(std::span<const std::uint32_t> ordinals,
                           std::span<const Triple<double>> forces) override {
    [[maybe_unused]] const auto scope = device_.enter();
    device_.for_each(count_, PushChosen<Real>{current_.view(),
                                              {stage(0, ordinals), std::uint32_t(ordinals.size())},
                                              stage(1, forces),
                                              force_buffer_.data()});
  }

  std::vector<double> add_up(const ThermostatStep& thermostat) override {
    return totals(thermostat.bin_count() * count_of_sums<ThermalSums>, [&](const WorkerRows& rows) {
      return AddUpThermostat<Real>{current_.view(), thermostat, rows};
    });
  }

  void add_to_force_buffer(const ThermostatStep& thermostat) override {
    [[maybe_unused]] const auto scope = device_.enter();
    device_.for_each(count_, ApplyThermostat<Real>{current_.view(), thermostat, force_buffer_.data()});
  }

  double power_of(const ThermostatStep& thermostat) override {
    return totals(1, [&](const WorkerRows& rows) {
      return AddUpPower<Real>{current_.view(), particles(1).frame.motions, thermostat, rows};
    })[0];
  }

  std::vector<FoundParticle> find_within(const Vicinity& vicinity) override {
    [[maybe_unused]] const auto scope = device_.enter();
    for (std::uint32_t room = 4096;;) {
      std::uint32_t count = 0;
      auto* const counter = const_cast<std::uint32_t*>(stage(0, std::span(&count, 1)));
      found_.resize(std::max<std::size_t>(room, found_.size()));
      device_.for_each(count_, FindWithin<Real>{current_.view(), vicinity, found_.data(),
                                                std::uint32_t(found_.size()), counter});
      device_.copy(&count, counter, sizeof count);
      device_.wait();
      room = count + count / 2;
      if (count > found_.size()) continue;
      std::vector<FoundParticle> found(count);
      device_.copy(found.data(), found_.data(), count * sizeof(FoundParticle));
      device_.wait();
      return found;
    }
  }

  /// A GPU has taken its copy of pageable memory by the time that the call returns.
  void* keep(std::shared_ptr<void>& memory, std::span<const std::byte> bytes) override {
    [[maybe_unused]] const auto scope = device_.enter();
    if (!memory) memory = std::make_shared<Array<std::byte>>();
    auto& array = *static_cast<Array<std::byte>*>(memory.get());
    if (array.size() < bytes.size()) device_.wait(), array.resize(bytes.size());
    copy_in(array, 0, bytes);
    return array.data();
  }

  void change_edges(const Matrix<double>& to_new) override {
    [[maybe_unused]] const auto scope = device_.enter();
    device_.for_each(count_, ChangeEdges<Real>{current_.view(), to_new});
    device_.wait();
  }

  void share_among(std::shared_ptr<Domains> domains, const ForcePlan& plan,
                   const Geometry& geometry) override {
    [[maybe_unused]] const auto scope = device_.enter();
    if (domains != domains_) {
      halo_.reset();
      domains_ = std::move(domains);
      if (domains_)
        halo_.emplace(*domains_, current_, halo_device_,
                      [this](std::size_t size) { hold(download(current_.size()), size); });
    }
    if (halo_) halo_->follow(plan, geometry);
    table_count_ = std::uint32_t(plan.columns.neighborhood_terms.size());
  }

  Census regroup(bool references_kept) override {
    if (!halo_) return Census::alone(count_);
    [[maybe_unused]] const auto scope = device_.enter();
    return halo_->regroup(count_, references_kept);
  }

  bool settle(const std::uint32_t* places, bool lacks_partners) override {
    [[maybe_unused]] const auto scope = device_.enter();
    return !halo_ || halo_->settle(places, lacks_partners);
  }

  void refresh_ghosts(const Pass::Reads& reads) override {
    [[maybe_unused]] const auto scope = device_.enter();
    if (halo_) halo_->refresh(reads, tables_, table_count_);
  }

 private:
  struct Located {
    Array<Triple<double>> positions;
    Array<Triple<std::int32_t>> images;
  };

  [[nodiscard]] std::uint64_t used_cells() const { return row_starts_.empty() ? 0 : row_starts_.back(); }

  [[nodiscard]] auto copier() {
    return [this](void* to, const void* from, std::size_t bytes) { device_.copy(to, from, bytes); };
  }

  template <class T> void copy_in(Array<T>& to, std::size_t first, std::span<const T> from) {
    device_.copy(to.data() + first, from.data(), from.size_bytes());
  }

  /// Where the device finds a copy of `values`, which must last until the next wait; null if there are none.
  template <class Values> const typename Values::value_type* stage(std::size_t slot, const Values& values) {
    if (values.empty()) return nullptr;
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
    staged_.at(slot).resize(bytes.size());
    copy_in(staged_.at(slot), 0, bytes);
    return reinterpret_cast<const typename Values::value_type*>(staged_.at(slot).data());
  }

  /// Has work_for(rows) fill rows of this width, and adds them up in a fixed order.
  std::vector<double> totals(std::uint32_t width, const auto& work_for) {
    [[maybe_unused]] const auto scope = device_.enter();
    const std::uint32_t most_workers = std::max(count_ * 2, 1U << 20) / width;
    WorkerRows rows{nullptr, Device::is_gpu ? std::clamp(count_ / 8, 1U, most_workers) : 1, width, count_};
    row_sums_.resize(std::size_t{rows.workers} * width);
    device_.zero(row_sums_);
    rows.numbers = row_sums_.data();
    device_.for_each(rows.workers, work_for(rows));
    while (rows.workers > 1) {
      const std::uint32_t kept = (rows.workers + 31) / 32;
      device_.for_each(kept * width, FoldRows{rows, kept});
      rows.workers = kept;
    }
    std::vector<double> sums(width);
    device_.copy(sums.data(), rows.numbers, width * sizeof(double));
    device_.wait();
    return sums;
  }

  void hold(HostParticles<Real> host, std::size_t capacity) {
    device_.wait();
    halo_device_.wait();
    row_starts_ = std::move(host.contact_starts);
    std::size_t cells = host.contacts.empty() ? 0 : (host.contacts.size() / host.size() + 1) * capacity;
    if (host.contact_row > 0) {
      while (row_starts_.size() <= capacity) row_starts_.push_back(row_starts_.size() * host.contact_row);
      cells = used_cells();
    }

    current_.reshape(capacity, host);
    current_.contacts.resize(cells);
    current_.contact_starts.resize(cells > 0 ? capacity + 1 : 0);
    device_.zero(current_.references);  // a search reads the classes of some past the last
    current_.copy_from(host, host.size(), 0, copier());
    copy_in(current_.contacts, 0, std::span<const ContactCell<Real>>(host.contacts));
    copy_in(current_.contact_starts, 0, std::span<const std::uint64_t>(row_starts_));
    device_.wait();

    host = {};  // first, so that a CPU need not hold three copies
    next_.reshape(capacity, current_, /*second=*/true);
    next_.contacts.resize(cells);
    device_.zero(next_.references);
    device_.wait();
  }

  HostParticles<Real> download(std::size_t count) {
    HostParticles<Real> host;
    host.reshape(count, current_);
    host.copy_from(current_, count, 0, copier());
    if (!row_starts_.empty()) {
      host.contact_starts.assign(row_starts_.begin(), row_starts_.begin() + std::ptrdiff_t(count) + 1);
      host.contacts.resize(row_starts_[count]);
      device_.copy(host.contacts.data(), current_.contacts.data(), std::span(host.contacts).size_bytes());
    }
    device_.wait();
    return host;
  }

  Device device_, halo_device_;
  std::uint32_t count_ = 0;  ///< that this rank moves
  ParticleArrays<Real, Array> current_, next_;
  std::vector<std::uint64_t> row_starts_;  ///< the host's copy of `contact_starts`, as far as it is in use
  std::array<Array<std::byte>, 7> staged_;
  Array<Triple<Real>> force_buffer_;
  Array<double> row_sums_;
  Array<FoundParticle> found_;
  Array<typename NeighborhoodTable<Real>::Cell> table_cells_;
  NeighborhoodTable<Real> tables_{};
  std::uint32_t table_count_ = 0;
  std::shared_ptr<Located> located_;
  std::shared_ptr<Domains> domains_;
  std::optional<Halo<Real, Array, Device>> halo_;
};

}  // namespace forcelink
