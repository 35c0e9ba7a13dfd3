#pragma once

#include <variant>
#include <vector>

#include "physics/pack_buffers.hpp"
#include "plan/geometry.hpp"
#include "storage/contact_rows.hpp"
#include "system/box.hpp"

namespace forcelink {

/// The arrays behind a Particles, in whatever kind of memory `Array` stands for.
template <class Real, template <class> class Array> struct ParticleArrays {
  /// A search reads this many reference positions at a time, and so past the last.
  static constexpr std::size_t spare_references = 8;

  ParticleArrays() = default;

  ParticleArrays(std::size_t count, const Triple<int>& of_zoom, const ColumnLayout& of_layout,
                 bool distributed, bool with_images = true)
      : packed_positions(count),
        other_bits(sizeof(Real) == 4 ? count : 0),
        motions(count),
        ordinals(count),
        charges(count),
        references(count + spare_references),
        images(with_images ? count : 0),
        moving_columns(count * of_layout.moving()),
        label_columns(count * of_layout.labels),
        zoom(of_zoom),
        layout(of_layout),
        is_distributed(distributed) {}

  /// With arrays as long as another's. The `second` copy that a back end keeps shares what a sort leaves
  /// alone.
  static ParticleArrays like(const auto& other, bool second = false) {
    ParticleArrays made(other.size(), other.zoom, other.layout, other.is_distributed,
                        !second || other.is_distributed);
    made.contacts = Array<ContactCell<Real>>(other.contacts.size());
    made.contact_starts = Array<std::uint64_t>(second ? 0 : other.contact_starts.size());
    made.contact_row = other.contact_row;
    return made;
  }

  /// With several ranks, a back end's arrays also hold ghosts, and have room to spare.
  [[nodiscard]] std::size_t size() const { return ordinals.size(); }

  [[nodiscard]] Particles<Real> view() { return view_with(*this); }

  [[nodiscard]] Particles<Real> view_with(ParticleArrays& first) {
    const auto count = static_cast<std::uint32_t>(ordinals.size());
    return {{packed_positions.data(),
             other_bits.data(),
             motions.data(),
             zoom,
             {moving_columns.data(), count},
             contacts.data()},
            {ordinals.data(), charges.data(), references.data(), {label_columns.data(), count}},
            (is_distributed ? images : first.images).data(),
            first.contact_starts.data(),
            layout,
            is_distributed};
  }

  /// What a sort and a neighbour need of a particle, with the ordinal first.
  [[nodiscard]] Record ghost_record(bool with_reference, bool with_motion) {
    Record record;
    record.add(ordinals.data());
    record.add(packed_positions.data());
    if (sizeof(Real) == 4) record.add(other_bits.data());
    if (with_reference) record.add(references.data());
    if (with_motion) record.add(motions.data());
    record.add(charges.data());
    record.add(moving_columns.data(), 1, layout.moving(), size());
    record.add(label_columns.data(), 1, layout.labels, size());
    return record;
  }

  [[nodiscard]] Record whole_record() {
    Record record = ghost_record(true, true);
    record.add(images.data());
    record.add(contacts.data(), contact_row);
    return record;
  }

  /// Calls visit(mine, theirs) for each array.
  void zip(auto& other, auto&& visit) {
    visit(packed_positions, other.packed_positions);
    visit(other_bits, other.other_bits);
    visit(motions, other.motions);
    visit(ordinals, other.ordinals);
    visit(charges, other.charges);
    visit(references, other.references);
    visit(images, other.images);
    visit(moving_columns, other.moving_columns);
    visit(label_columns, other.label_columns);
    visit(contacts, other.contacts);
    visit(contact_starts, other.contact_starts);
  }

  /// After a step has written its frame to `next`.
  void swap_frame(ParticleArrays& next) {
    std::swap(packed_positions, next.packed_positions);
    std::swap(other_bits, next.other_bits);
    std::swap(motions, next.motions);
    std::swap(moving_columns, next.moving_columns);
    std::swap(contacts, next.contacts);
  }

  /// After a sort has written to `next`.
  void swap_sorted(ParticleArrays& next) {
    std::swap(*this, next);
    std::swap(contact_starts, next.contact_starts);
    if (is_distributed) return;
    std::swap(images, next.images);
    std::swap(contacts, next.contacts);
  }

  Array<PackedPosition<Real>> packed_positions;
  Array<Triple<std::uint32_t>> other_bits;
  Array<Motion<Real>> motions;
  Array<std::uint32_t> ordinals;
  Array<Real> charges;
  Array<ReferencePosition> references;
  Array<Triple<std::int32_t>> images;
  Array<Real> moving_columns, label_columns;
  Array<ContactCell<Real>> contacts;
  Array<std::uint64_t> contact_starts;
  Triple<int> zoom{};
  ColumnLayout layout{};
  bool is_distributed = false;
  std::uint64_t contact_row = 0;  ///< the cells of each particle, if they `is_distributed`
};

template <class T> using HostArray = std::vector<T>;
template <class Real> using HostParticles = ParticleArrays<Real, HostArray>;
using AnyParticles = std::variant<HostParticles<float>, HostParticles<double>>;

/// The first `count` of some particles, with zeros for any that are lacking.
template <class Real> HostParticles<Real> resized(HostParticles<Real>& particles, std::size_t count);

/// All that a run changes of a particle, to the bit, whatever the device and the precision.
struct ExactParticle {
  Fraction position;
  Triple<double> velocity;  ///< as stored
  Triple<std::uint32_t> reference;
  Triple<std::int32_t> image;  ///< of the reference position

  /// Puts the reference position where the particle is.
  void renew_reference();
};

/// Those of a slice.
struct ExactParticles {
  std::vector<ExactParticle> each;
  Attributes moving;  ///< as stored; any that it lacks is as in the model's system
  Contacts contacts;

  void renew_references() { std::ranges::for_each(each, &ExactParticle::renew_reference); }
};

ExactParticles exact_particles(const Model& model, const Geometry& geometry);
ExactParticles exact_particles(AnyParticles stored, const ColumnPlan& columns);
AnyParticles pack(const ExactParticles& particles, const Model& model, const ForcePlan& plan,
                  const Geometry& geometry, ContactCapacity& room);

/// What a measurement left in the columns, in order of id.
struct MeasuredColumns {
  Attributes attributes;  ///< those that change
  std::vector<Vector> torques;
};

MeasuredColumns measured_columns(AnyParticles stored, const ColumnPlan& columns);

}  // namespace forcelink
