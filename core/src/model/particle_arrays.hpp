#pragma once

#include <variant>
#include <vector>

#include "model/box.hpp"
#include "model/contact_rows.hpp"
#include "model/geometry.hpp"

namespace forcelink {

/// The arrays behind a Particles, in whatever kind of memory `Array` stands for.
template <class Real, template <class> class Array> struct ParticleArrays {
  /// A search reads this many anchors at a time, and so past the last.
  static constexpr std::size_t spare_anchors = 8;

  /// The second copy that a back end keeps shares what the first one has by rank.
  ParticleArrays(std::size_t count, const Triple<int>& of_zoom, const ColumnLayout& of_layout,
                 bool with_images = true)
      : sites(count),
        other_bits(sizeof(Real) == 4 ? count : 0),
        motions(count),
        ranks(count),
        charges(count),
        anchors(count + spare_anchors),
        images(with_images ? count : 0),
        moving_columns(count * of_layout.moving()),
        label_columns(count * of_layout.labels),
        zoom(of_zoom),
        layout(of_layout) {}

  [[nodiscard]] Particles<Real> view() { return view_with(*this); }

  [[nodiscard]] Particles<Real> view_with(ParticleArrays& first) {
    const auto count = static_cast<std::uint32_t>(ranks.size());
    return {{sites.data(),
             other_bits.data(),
             motions.data(),
             zoom,
             {moving_columns.data(), count},
             contacts.data()},
            {ranks.data(), charges.data(), anchors.data(), {label_columns.data(), count}},
            first.images.data(),
            first.contact_starts.data(),
            layout};
  }

  void make_contacts_like(const auto& other) {
    contacts = Array<ContactCell<Real>>(other.contacts.size());
    contact_starts = Array<std::uint64_t>(other.contact_starts.size());
  }

  /// Calls visit(mine, theirs) for each array.
  void zip(auto& other, auto&& visit) {
    visit(sites, other.sites);
    visit(other_bits, other.other_bits);
    visit(motions, other.motions);
    visit(ranks, other.ranks);
    visit(charges, other.charges);
    visit(anchors, other.anchors);
    visit(images, other.images);
    visit(moving_columns, other.moving_columns);
    visit(label_columns, other.label_columns);
    visit(contacts, other.contacts);
    visit(contact_starts, other.contact_starts);
  }

  /// After a step has written its frame to `next`.
  void swap_frame(ParticleArrays& next) {
    std::swap(sites, next.sites);
    std::swap(other_bits, next.other_bits);
    std::swap(motions, next.motions);
    std::swap(moving_columns, next.moving_columns);
    std::swap(contacts, next.contacts);
  }

  /// After a sort has written to `next`.
  void swap_sorted(ParticleArrays& next) {
    std::swap(*this, next);
    std::swap(images, next.images);
    std::swap(contacts, next.contacts);
    std::swap(contact_starts, next.contact_starts);
  }

  Array<Site<Real>> sites;
  Array<Triple<std::uint32_t>> other_bits;
  Array<Motion<Real>> motions;
  Array<std::uint32_t> ranks;
  Array<Real> charges;
  Array<Anchor> anchors;
  Array<Triple<std::int32_t>> images;
  Array<Real> moving_columns, label_columns;
  Array<ContactCell<Real>> contacts = Array<ContactCell<Real>>(0);
  Array<std::uint64_t> contact_starts = Array<std::uint64_t>(0);
  Triple<int> zoom;
  ColumnLayout layout;
};

template <class T> using HostArray = std::vector<T>;
template <class Real> using HostParticles = ParticleArrays<Real, HostArray>;
using AnyParticles = std::variant<HostParticles<float>, HostParticles<double>>;

/// All that a run changes of a particle, to the bit, whatever the device and the precision.
struct ExactParticle {
  Fraction position;
  Triple<double> velocity;  ///< as stored
  Triple<std::uint32_t> anchor;
  Triple<std::int32_t> image;  ///< of the anchor

  /// Puts the anchor where the particle is.
  void renew_anchor();
};

/// In order of id.
struct ExactParticles {
  std::vector<ExactParticle> each;
  Attributes moving;  ///< as stored; any that it lacks is as in the model's system
  Contacts contacts;

  void renew_anchors() { std::ranges::for_each(each, &ExactParticle::renew_anchor); }
};

ExactParticles exact_particles(const Model& model, const Geometry& geometry);
ExactParticles exact_particles(AnyParticles stored, const ColumnPlan& columns);
AnyParticles pack(const ExactParticles& particles, const Model& model, const ForcePlan& plan,
                  const Geometry& geometry, ContactRoom& room);

/// What a measurement left in the columns, in order of id.
struct MeasuredColumns {
  Attributes attributes;  ///< those that change
  std::vector<Vector> torques;
};

MeasuredColumns measured_columns(AnyParticles stored, const ColumnPlan& columns);

}  // namespace forcelink
