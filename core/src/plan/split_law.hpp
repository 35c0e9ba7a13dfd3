// What follows from the two parts of a long-range law, between unit weights.
#pragma once

#include "physics/smooth_part.hpp"
#include "plugins/force.hpp"

namespace forcelink {

class SplitLaw {
 public:
  /// The spectrum is negligible past this many alphas.
  static constexpr double last_wave = 14;

  explicit SplitLaw(const Potential& potential)
      : law_(potential.bytes.data()), parts_(potential.long_range.value()) {}

  [[nodiscard]] double short_range(double r, double alpha) const {
    return parts_.short_range(law_, r, alpha);
  }
  [[nodiscard]] double spectrum(double k, double alpha) const { return parts_.spectrum(law_, k, alpha); }

  /// The part that the spectrum is the transform of.
  [[nodiscard]] PotentialValue<double> smooth(double r, double alpha) const;
  /// Of both parts together. It should not depend on alpha.
  [[nodiscard]] double force(double r, double alpha) const;
  /// The spectrum at k = 0. Where that is infinite, this is what a uniform background of the opposite weight
  /// leaves.
  [[nodiscard]] double uniform_part(double alpha) const;
  /// Whether the spectrum goes as 1 / k^2 at small k, as Coulomb's does.
  [[nodiscard]] bool is_unscreened(double alpha) const;

  /// The smooth part within the cutoff, with as few terms as keep the error of its force over r below
  /// `tolerance`.
  [[nodiscard]] SmoothPart<double> polynomial(double cutoff, double alpha, double tolerance) const;

  // The mean squares of the errors in a particle's force, among randomly placed ones of this density.
  [[nodiscard]] double error_of_cutoff(double cutoff, double alpha, double density) const;
  /// `skew` is the most that an edge of the mesh is longer than the mesh is wide there.
  [[nodiscard]] double error_of_mesh(double spacing, int order, double skew, double alpha,
                                     double density) const;

 private:
  [[nodiscard]] double short_force(double r, double alpha) const;

  const void* law_;
  const Potential::LongRange& parts_;
};

}  // namespace forcelink
