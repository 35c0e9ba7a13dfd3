#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "physics/pack_buffers.hpp"

namespace forcelink {

/// The arrays behind a Particles, in whatever kind of memory `Array` stands for.
template <class Real, template <class> class Array> struct ParticleArrays {
  /// A search reads this many reference positions at a time, and so past the last.
  static constexpr std::size_t spare_references = 8;

  /// Makes room for `count` particles, laid out like those of `other`. What it held may be lost. The `second`
  /// copy that a device keeps shares what a sort leaves alone.
  void reshape(std::size_t count, const auto& other, bool second = false) {
    zoom = other.zoom;
    layout = other.layout;
    is_distributed = other.is_distributed;
    contact_row = other.contact_row;
    packed_positions.resize(count);
    other_bits.resize(sizeof(Real) == 4 ? count : 0);
    motions.resize(count);
    ordinals.resize(count);
    tags.resize(count);
    charges.resize(count);
    references.resize(count + spare_references);
    images.resize(!second || is_distributed ? count : 0);
    moving_columns.resize(count * layout.moving());
    label_columns.resize(count * layout.labels);
  }

  /// Calls copy(to, from, bytes) to put the first `count` particles of `source` at `first` and on. It leaves
  /// out the contacts.
  void copy_from(const auto& source, std::size_t count, std::size_t first, const auto& copy) {
    const auto each = [&](auto& to, const auto& from, std::size_t columns = 1) {
      for (std::size_t k = 0; k < columns && count > 0; ++k)
        copy(to.data() + k * size() + first, from.data() + k * source.size(), count * sizeof *to.data());
    };
    each(packed_positions, source.packed_positions);
    if (sizeof(Real) == 4) each(other_bits, source.other_bits);
    each(motions, source.motions);
    each(ordinals, source.ordinals);
    each(tags, source.tags);
    each(charges, source.charges);
    each(references, source.references);
    each(images, source.images);
    each(moving_columns, source.moving_columns, layout.moving());
    each(label_columns, source.label_columns, layout.labels);
  }

  /// A device's arrays also hold any ghosts, and have room to spare.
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
            {ordinals.data(), tags.data(), charges.data(), references.data(), {label_columns.data(), count}},
            (is_distributed ? images : first.images).data(),
            first.contact_starts.data(),
            layout,
            is_distributed};
  }

  /// What a sort and a neighbour need of a particle, with the ordinal first.
  [[nodiscard]] Record ghost_record(bool with_reference, bool with_motion) {
    Record record;
    record.add(ordinals.data());
    record.add(tags.data());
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
  Array<std::uint32_t> ordinals, tags;
  Array<Real> charges;
  Array<ReferencePosition> references;
  Array<Triple<std::int32_t>> images;
  Array<Real> moving_columns, label_columns;
  Array<ContactCell<Real>> contacts;
  Array<std::uint64_t> contact_starts;
  Triple<int> zoom{};
  ColumnLayout layout{};
  bool is_distributed = false;
  std::uint64_t contact_row = 0;  ///< how many cells each particle has, if `is_distributed`
};

template <class T> using HostArray = std::vector<T>;
template <class Real> using HostParticles = ParticleArrays<Real, HostArray>;
using AnyParticles = std::variant<HostParticles<float>, HostParticles<double>>;

/// Zeros for `count` particles of several ranks, laid out like the others.
template <class Real> HostParticles<Real> blank_particles(std::size_t count, const auto& like) {
  HostParticles<Real> blank;
  blank.reshape(count, like);
  blank.contacts.resize(count * blank.contact_row);
  for (std::size_t i = 0; blank.contact_row > 0 && i <= count; ++i)
    blank.contact_starts.push_back(i * blank.contact_row);
  return blank;
}

}  // namespace forcelink
