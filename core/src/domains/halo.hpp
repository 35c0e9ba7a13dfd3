#pragma once

#include <functional>
#include <numeric>
#include <utility>

#include "domains/domains.hpp"

namespace forcelink {

/// Moves particles and their ghosts between the back ends of several ranks.
///
/// A ghost is a copy of another rank's particle that one of ours may meet. A particle is here once at
/// most, since differences of coordinates already give the nearest image. No force on a ghost is computed, so
/// nothing goes back.
///
/// `Device` does the work where the particles are, on memory of the kind `Array`. It has:
///
///     for_each(count, work)                            for the kinds of work in pack_buffers.hpp
///     upload(array, from), download(to, array)
///     carry(out, out_size, in, in_size, exchange)      calls exchange(out, in) with memory of the host's
///     wait()
template <class Real, template <class> class Array, class Device> class Halo {
 public:
  using Arrays = ParticleArrays<Real, Array>;

  /// Lengthens the arrays, and keeps what they hold.
  using Lengthen = std::function<void(std::size_t)>;

  Halo(Domains& domains, const ForcePlan& plan, Arrays& arrays, Lengthen lengthen)
      : domains_(domains),
        plan_(plan),
        arrays_(arrays),
        lengthen_(std::move(lengthen)),
        addresses_(domains.share().count()),
        ends_(domains.share().count()) {}

  /// Comes before a sort. It hands over those that have left the region, and appends the arrivals and then
  /// the ghosts.
  Census regroup(std::uint32_t owned, bool references_kept) {
    const std::uint32_t held =
        deliver(domains_.migration(), owned, references_kept, [&] { return arrays_.whole_record(); });
    owned = held - sent();
    const Domains::Routes routes = domains_.ghosts();
    const std::uint32_t count = deliver(
        routes, held, references_kept, [&] { return arrays_.ghost_record(references_kept, shows_motion()); });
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

  /// Gives the ghosts what a pass will read: what the step has changed, or else what the early pass before it
  /// has written. The early passes count from 0, and the forces come last.
  void refresh(std::size_t pass) {
    if (std::exchange(are_fresh_, false)) return device_.wait();
    carry(pass == 0 ? moved() : written_by(plan_.terms[plan_.columns.early_terms[pass - 1]]), ghost_indices_,
          0);
  }

 private:
  [[nodiscard]] std::uint32_t sent() const {
    return static_cast<std::uint32_t>(Communicator::total(outgoing_));
  }
  [[nodiscard]] std::uint32_t received() const {
    return static_cast<std::uint32_t>(Communicator::total(incoming_));
  }

  [[nodiscard]] bool shows_motion() const {
    return std::ranges::any_of(plan_.terms, &Term::reads_others_motion);
  }

  static void reserve(Array<std::uint32_t>& array, std::size_t size) {
    if (array.size() < size) array = Array<std::uint32_t>(size + size / 8);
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

    reserve(sent_indices_, sent());
    route.indices = sent_indices_.data();
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    device_.upload(ends_, ends.data());
    device_.for_each(count, route);
  }

  void carry(const Record& record, const std::uint32_t* to_indices, std::uint32_t to_first) {
    const std::size_t size = record.size();
    reserve(outbox_, sent() * size);
    reserve(inbox_, received() * size);
    device_.for_each(sent(), Pack{record, sent_indices_.data(), outbox_.data()});
    device_.carry(outbox_.data(), sent() * size, inbox_.data(), received() * size,
                  [&](const void* out, void* in) {
                    domains_.share().exchange(out, outgoing_, in, incoming_, size * sizeof(std::uint32_t));
                  });
    device_.for_each(received(), Unpack{record, to_indices, to_first, inbox_.data()});
    device_.wait();
  }

  /// A step writes another copy of the frame, so this needs even what stays the same, such as a mass.
  Record moved() {
    const auto has_groups = [](const Term& term) { return is_bonded(term.scope); };
    Record record;
    record.add(arrays_.packed_positions.data());
    if (sizeof(Real) == 4 && (plan_.fine_separations || std::ranges::any_of(plan_.terms, has_groups)))
      record.add(arrays_.other_bits.data());
    if (shows_motion()) record.add(arrays_.motions.data());
    record.add(arrays_.moving_columns.data(), 1, arrays_.layout.moving(), arrays_.size());
    return record;
  }

  /// The labels from the first that it writes to the last.
  Record written_by(const Term& term) {
    std::uint32_t first = arrays_.layout.labels;
    std::uint32_t end = 0;
    for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
      for (const Wire& wire : term.wirings[stage].outputs) {
        first = std::min(first, wire.index);
        end = std::max(end, wire.index + 1);
      }
    }
    Record record;
    if (first < end)
      record.add(arrays_.label_columns.data() + first * arrays_.size(), 1, end - first, arrays_.size());
    return record;
  }

  Domains& domains_;
  const ForcePlan& plan_;
  Arrays& arrays_;
  Lengthen lengthen_;
  Device device_;
  Array<Address> addresses_;
  Array<std::uint32_t> ends_, sent_indices_, outbox_, inbox_;
  const std::uint32_t* ghost_indices_ = nullptr;  ///< in the order that they arrive
  Communicator::Counts outgoing_, incoming_;
  Census census_{};
  bool are_fresh_ = false;  ///< the ghosts have just come with a rebuild, and no pass has run since
};

}  // namespace forcelink
