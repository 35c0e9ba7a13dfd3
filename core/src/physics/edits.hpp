// Changes to the particles where they are stored, between two steps. Each kind of work is called once for
// each particle, in any order. Arrays that come from the host, or go there, are by ordinal.

#pragma once

#include "physics/region.hpp"

namespace forcelink {

/// A null array leaves that value as it is.
template <class Real> struct Overwrite {
  Particles<Real> particles;
  const Fraction* positions;
  const Triple<int32_t>* images;  ///< they come with any new positions
  const Triple<double>* velocities;
  const double *masses, *charges;
  const uint32_t* classes;
  const unsigned char* is_frozen;  ///< by class

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const Frame<Real>& frame = particles.frame;
    const uint32_t k = particles.labels.ordinals[i];
    ReferencePosition& reference = particles.labels.references[i];
    if (classes != nullptr) reference.particle_class = classes[k];
    frame.set_position(i, positions != nullptr ? positions[k] : frame.position(i), reference.particle_class);
    if (positions != nullptr) reference = frame.reference(i);
    if (images != nullptr) particles.images[k] = images[k] - crossings(reference, frame.reference(i));

    Motion<Real>& motion = frame.motions[i];
    if (velocities != nullptr) motion.velocity = velocities[k].as<Real>();
    if (is_frozen[reference.particle_class] != 0) motion.velocity = {};
    if (masses != nullptr) motion.mass = Real(masses[k]);
    if (charges != nullptr) particles.labels.charges[i] = Real(charges[k]);
  }
};

template <class Real> struct OverwriteColumn {
  Columns<Real> columns;
  uint32_t column;
  const uint32_t* ordinals;
  const double* values;

  FORCELINK_SHARED void operator()(uint32_t i) const { columns(column, i) = Real(values[ordinals[i]]); }
};

/// Copies the particles that stay, in order of their new ordinals. Those that go have `absent` for one.
template <class Real> struct Renumber {
  Particles<Real> from, to;
  const uint32_t* new_ordinals;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const uint32_t ordinal = new_ordinals[from.labels.ordinals[i]];
    if (ordinal == absent) return;
    to.take(ordinal, from, i, /*reference_kept=*/true);
    to.labels.ordinals[ordinal] = ordinal;
    to.images[ordinal] = from.images[from.slot(i)];
  }
};

/// Packs each position anew, for another zoom.
template <class Real> struct Rezoom {
  Frame<Real> before, after;  ///< the same arrays

  FORCELINK_SHARED void operator()(uint32_t i) const {
    after.set_position(i, before.position(i), uint32_t(before.packed_positions[i].particle_class));
  }
};

/// Takes a position and its image to other edges of the same lattice, with no bit lost. `to_new` is that of a
/// ReducedBox.
FORCELINK_SHARED void change_edges(const Matrix<double>& to_new, Fraction& position, Triple<int32_t>& image) {
  const Matrix<int64_t> whole = to_new.with_columns_times<int64_t>({1, 1, 1});
  // The centre of the box stays where it is, so the origin moves by these many half edges.
  const Triple<int64_t> halves = Triple<int64_t>{1, 1, 1} - whole.times(Triple<int64_t>{1, 1, 1});
  const Fraction moved = whole.with_columns_times<uint64_t>({1, 1, 1}).times(position) +
                         halves.as<uint64_t>() * (uint64_t{1} << 63);
  const Triple<double> crossed =
      (to_new.times(position.as<double>()) - moved.as<double>()) * 0x1p-64 + halves.as<double>() * 0.5;
  image = whole.times(image.as<int64_t>()).as<int32_t>() +
          Triple<double>{rint(crossed.x), rint(crossed.y), rint(crossed.z)}.as<int32_t>();
  position = moved;
}

template <class Real> struct ChangeEdges {
  Particles<Real> particles;
  Matrix<double> to_new;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    Fraction position = particles.frame.position(i);
    Triple<int32_t> image = particles.image(i);
    change_edges(to_new, position, image);
    particles.frame.set_position(i, position, uint32_t(particles.frame.packed_positions[i].particle_class));
    particles.labels.references[i] = particles.frame.reference(i);
    particles.images[particles.slot(i)] = image;
  }
};

struct FoundParticle {
  Triple<double> position;
  uint32_t ordinal;
};

/// A part of the box: so far either way from its middle, along each of the edges.
struct Vicinity {
  Placement place;
  Fraction middle, reach;
};

/// In any order. It counts those too that it has no room for.
template <class Real> struct FindWithin {
  Particles<Real> particles;
  Vicinity vicinity;
  FoundParticle* found;
  uint32_t room, *count;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const Fraction position = particles.frame.position(i), apart = position - vicinity.middle;
    const auto is_near = [](uint64_t along, uint64_t reach) { return along <= reach || 0 - along <= reach; };
    if (!is_near(apart.x, vicinity.reach.x) || !is_near(apart.y, vicinity.reach.y) ||
        !is_near(apart.z, vicinity.reach.z))
      return;
#ifdef __CUDA_ARCH__
    const uint32_t place = atomicAdd(count, 1);
#else
    const uint32_t place = (*count)++;
#endif
    if (place < room) found[place] = {vicinity.place(position), particles.labels.ordinals[i]};
  }
};

struct AxisSpan {
  int32_t low = 0x7fffffff, high = -0x7fffffff;
};

/// Along an open axis.
struct FindSpan {
  const ReferencePosition* references;
  int axis;
  AxisSpan* span;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const auto at = int32_t(axis == 0 ? references[i].x : axis == 1 ? references[i].y : references[i].z);
#ifdef __CUDA_ARCH__
    atomicMin(&span->low, at), atomicMax(&span->high, at);
#else
    *span = {at < span->low ? at : span->low, at > span->high ? at : span->high};
#endif
  }
};

/// Gives the wrapped positions in space, and their images.
template <class Real> struct Locate {
  Particles<Real> particles;
  Placement place;
  bool flat;
  Triple<double>* positions;
  Triple<int32_t>* images;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const Triple<double> at = place(particles.frame.position(i));
    const Triple<bool> is_periodic{place.open.x == 0, place.open.y == 0, place.open.z == 0};
    positions[particles.slot(i)] = {at.x, at.y, flat ? 0 : at.z};
    images[particles.slot(i)] = particles.image(i) * is_periodic.as<int32_t>();
  }
};

/// Some of the particles, by their ordinals in order.
struct ChosenOrdinals {
  const uint32_t* ordinals;
  uint32_t count;

  /// Or `absent`.
  [[nodiscard]] FORCELINK_SHARED uint32_t place_of(uint32_t ordinal) const {
    if (ordinal < ordinals[0] || ordinal > ordinals[count - 1]) return absent;
    uint32_t place = 0;
    for (uint32_t left = count; left > 1; left -= left / 2)
      place += ordinals[place + left / 2] <= ordinal ? left / 2 : 0;
    return ordinals[place] == ordinal ? place : absent;
  }
};

struct Whereabouts {
  Triple<double> position, image;
};

/// As Locate, for the chosen particles that are on this rank.
template <class Real> struct LocateChosen {
  Particles<Real> particles;
  Placement place;
  ChosenOrdinals chosen;
  Whereabouts* results;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const uint32_t k = chosen.place_of(particles.labels.ordinals[i]);
    const Triple<bool> is_periodic{place.open.x == 0, place.open.y == 0, place.open.z == 0};
    if (k != absent)
      results[k] = {place(particles.frame.position(i)),
                    particles.image(i).template as<double>() * is_periodic.as<double>()};
  }
};

template <class Real> struct PushChosen {
  Particles<Real> particles;
  ChosenOrdinals chosen;
  const Triple<double>* forces;
  Triple<Real>* buffer;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const uint32_t k = chosen.place_of(particles.labels.ordinals[i]);
    if (k != absent) buffer[particles.slot(i)] += forces[k].template as<Real>();
  }
};

/// Adds a caller's forces to the force buffer. It is called for each ordinal.
template <class Real> struct AddForces {
  const void* forces;
  bool is_float;
  int64_t particle_stride, axis_stride;
  Triple<Real>* buffer;
  uint32_t* culprit;  ///< gets the lowest ordinal whose force is not finite; that force is left out

  FORCELINK_SHARED void operator()(uint32_t k) const {
    const auto number = [&](int64_t axis) {
      const int64_t at = k * particle_stride + axis * axis_stride;
      return is_float ? Real(static_cast<const float*>(forces)[at])
                      : Real(static_cast<const double*>(forces)[at]);
    };
    const Triple<Real> force{number(0), number(1), number(2)};
    if (is_finite(force)) {
      buffer[k] += force;
      return;
    }
#ifdef __CUDA_ARCH__
    atomicMin(culprit, k);
#else
    *culprit = k < *culprit ? k : *culprit;
#endif
  }
};

}  // namespace forcelink
