#pragma once

#include <functional>
#include <numeric>
#include <utility>

#include "domains/domains.hpp"
#include "physics/neighborhood.hpp"
#include "plan/schedule.hpp"

namespace forcelink {

/// Moves particles and their ghosts between the back ends of several ranks.
///
/// A ghost is a copy of another rank's particle that one of ours may meet. A particle is here once at
/// most, since differences of coordinates already give the nearest image. No force on a ghost is computed, so
/// nothing goes back.
///
/// `Device` is as for a ParticleStoreOn.
template <class Real, template <class> class Array, class Device> class Halo {
 public:
  using Arrays = ParticleArrays<Real, Array>;

  /// Lengthens the arrays, and keeps what they hold.
  using Lengthen = std::function<void(std::size_t)>;

  Halo(Domains& domains, Arrays& arrays, Device& device, Lengthen lengthen)
      : domains_(domains),
        arrays_(arrays),
        lengthen_(std::move(lengthen)),
        device_(device),
        addresses_(domains.share().count()),
        ends_(domains.share().count()) {}

  /// Comes before a sort. It hands over those that have left the region, and appends the arrivals and then
  /// the ghosts.
  Census regroup(std::uint32_t owned, bool references_kept) {
    const std::uint32_t held =
        deliver(domains_.migration(), owned, references_kept, [&] { return arrays_.whole_record(); });
    owned = held - sent();
    const Domains::Routes routes = domains_.ghosts();
    const std::uint32_t count = deliver(routes, held, references_kept,
                                        [&] { return arrays_.ghost_record(references_kept, shows_motion_); });
    return census_ = {owned, held, count, routes.from, routes.unwanted};
  }

  /// Follows the sort, which has put each particle i at places[i]; that array must last until the next.
  /// Returns false if the rebuild must be repeated.
  bool settle(const std::uint32_t* places, bool lacks_partners) {
    device_.for_each(sent(), Follow{sent_indices_.data(), places});
    ghost_indices_ = places + census_.held;
    are_fresh_ = true;
    return domains_.accept({census_.owned, received(), lacks_partners});
  }

  /// Gives the ghosts what a pass will read.
  void refresh(const Pass::Reads& reads, const NeighborhoodTable<Real>& tables, std::uint32_t table_count) {
    if (std::exchange(are_fresh_, false)) return device_.wait();
    Record record = reads.frame ? frame_record() : Record();
    if (reads.first_label < reads.end_label)
      record.add(arrays_.label_columns.data() + reads.first_label * arrays_.size(), 1,
                 reads.end_label - reads.first_label, arrays_.size());
    if (reads.neighborhoods)
      record.add(tables.cells, 1, table_count * tables.columns(tables.room), tables.length);
    carry(record, ghost_indices_, 0);
  }

  /// Notes what a plan reads of the ghosts.
  void follow(const ForcePlan& plan, const Geometry& geometry) {
    const auto has_groups = [](const Term& term) { return is_bonded(term.scope) || term.has_weighted_pairs; };
    const bool is_held = !plan.groups->clusters.clusters.empty() || !plan.groups->clusters.triangles.empty();
    shows_motion_ = is_held || std::ranges::any_of(plan.terms, &Term::reads_others_motion);
    shows_all_bits_ = is_held || plan.fine_separations || geometry.has_images() ||
                      std::ranges::any_of(plan.terms, has_groups);
    are_fresh_ = false;
  }

 private:
  [[nodiscard]] std::uint32_t sent() const {
    return static_cast<std::uint32_t>(Communicator::total(outgoing_));
  }
  [[nodiscard]] std::uint32_t received() const {
    return static_cast<std::uint32_t>(Communicator::total(incoming_));
  }

  /// Looks at the first `count` particles, and returns how many there are with those that arrive.
  std::uint32_t deliver(Domains::Routes routes, std::uint32_t count, bool references_kept,
                        const auto& make_record) {
    list_outgoing(std::move(routes), count, references_kept);
    incoming_ = domains_.share().announce(outgoing_);
    const std::uint32_t total = count + received();
    if (total > arrays_.size()) lengthen_(total + total / 16 + 256);
    carry(make_record(), nullptr, count);
    return total;
  }

  void list_outgoing(Domains::Routes routes, std::uint32_t count, bool references_kept) {
    Route<Real> route{arrays_.view(),    references_kept,
                      routes.from,       routes.unwanted,
                      addresses_.data(), static_cast<std::uint32_t>(routes.addresses.size()),
                      ends_.data(),      nullptr};
    routes.addresses.resize(addresses_.size());
    device_.upload(addresses_, routes.addresses.data());
    std::vector<std::uint32_t> ends(ends_.size());
    device_.upload(ends_, ends.data());
    device_.for_each(count, route);
    device_.download(ends.data(), ends_);
    outgoing_.assign(ends.begin(), ends.end());

    sent_indices_.resize(sent());
    route.indices = sent_indices_.data();
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    device_.upload(ends_, ends.data());
    device_.for_each(count, route);
  }

  void carry(const Record& record, const std::uint32_t* to_indices, std::uint32_t to_first) {
    const std::size_t size = record.size();
    outbox_.resize(sent() * size);
    inbox_.resize(received() * size);
    device_.for_each(sent(), Pack{record, sent_indices_.data(), outbox_.data()});
    device_.carry(outbox_.data(), sent() * size, inbox_.data(), received() * size,
                  [&](const void* out, void* in) {
                    domains_.share().exchange(out, outgoing_, in, incoming_, size * sizeof(std::uint32_t));
                  });
    device_.for_each(received(), Unpack{record, to_indices, to_first, inbox_.data()});
    device_.wait();
  }

  /// A step writes another copy of the frame, so this needs even what stays the same, such as a mass.
  Record frame_record() {
    Record record;
    record.add(arrays_.packed_positions.data());
    if (sizeof(Real) == 4 && shows_all_bits_) record.add(arrays_.other_bits.data());
    if (shows_motion_) record.add(arrays_.motions.data());
    record.add(arrays_.moving_columns.data(), 1, arrays_.layout.moving(), arrays_.size());
    return record;
  }

  Domains& domains_;
  Arrays& arrays_;
  Lengthen lengthen_;
  Device& device_;
  Array<Address> addresses_;
  Array<std::uint32_t> ends_, sent_indices_, outbox_, inbox_;
  const std::uint32_t* ghost_indices_ = nullptr;  ///< in the order that they arrive
  Communicator::Counts outgoing_, incoming_;
  Census census_{};
  bool shows_motion_ = false, shows_all_bits_ = false;
  bool are_fresh_ = false;  ///< the ghosts have just come with a rebuild, and no pass has run since
};

}  // namespace forcelink
