// Particles between a model's System and the arrays of a device.

#pragma once

#include "plan/geometry.hpp"
#include "storage/contact_rows.hpp"
#include "storage/particle_arrays.hpp"
#include "system/box.hpp"

namespace forcelink {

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
  Attributes moving;  ///< as stored; any value that it lacks is as in the model's system
  Contacts contacts;

  void renew_references() { std::ranges::for_each(each, &ExactParticle::renew_reference); }
  /// Takes them to the edges of a Reduction. No bit of a position is lost.
  void change_edges(const Matrix<double>& to_new);
};

/// Those of the model's slice from `first` on, with no contacts. Throws an InputError if one is too far away.
std::vector<ExactParticle> exact_particles(const System& slice, const Geometry& geometry,
                                           std::size_t first = 0);

ExactParticles exact_particles(AnyParticles stored, const ColumnPlan& columns);
/// They are the last of the model's slice.
AnyParticles pack(const ExactParticles& particles, const Model& model, const ForcePlan& plan,
                  const Geometry& geometry, ContactCapacity& capacity);

/// What a column holds for each particle of the model's slice, at the start.
std::vector<double> column_values(const std::string& name, const Model& model, const ForcePlan& plan);

/// What a measurement left in the columns, in order of id.
struct MeasuredColumns {
  Attributes attributes;  ///< those that change
  std::vector<Vector> torques;
};

MeasuredColumns measured_columns(AnyParticles stored, const ColumnPlan& columns);

/// The attributes that change, as they are stored, in order of id.
Attributes stored_attributes(AnyParticles stored, const ColumnPlan& columns);

}  // namespace forcelink
