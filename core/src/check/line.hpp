// Samples a potential along lines: in distance for a pair or bond, in angle for an angle or dihedral, and
// through the box for a field.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "check/checker.hpp"

namespace forcelink::check {

/// A sample's columns are the energy and then three for the force: x, y and z for a field, and otherwise the
/// repulsion or torque and two zeros.
inline constexpr int energy_column = 0, force_column = 1, column_count = 4;

struct Sample {
  double at = 0;  ///< the distance along the line
  std::array<double, column_count> value{};

  [[nodiscard]] double energy() const { return value[energy_column]; }
  [[nodiscard]] bool finite() const;
  /// The magnitude of the energy, or of the whole force for any of its columns.
  [[nodiscard]] double size(int column) const;
};
using Samples = std::vector<Sample>;

struct Line {
  const Subject* subject = nullptr;
  Row inputs;  ///< the inputs that are constant along the line
  Vector start{}, direction{1, 0, 0};
  double begin = 0, end = 0;
  std::string conditions;  ///< empty, or as in " (charges 1 and -1)"

  /// The edges of about a thousand cells. They are uneven, so as not to keep step with the rows of a table.
  [[nodiscard]] std::vector<double> grid() const;
  [[nodiscard]] Vector position(double at) const;
  [[nodiscard]] Row row(double at) const;
  [[nodiscard]] Sample read(double at, const Row& outputs) const;
  [[nodiscard]] Samples sample(const std::vector<double>& points,
                               Precision precision = Precision::full) const;

  [[nodiscard]] double force_along(const Sample& sample) const;
  /// The length that the rounding of a distance, angle or position is relative to.
  [[nodiscard]] double reach(double at) const;
  /// For each sample, the largest finite magnitude nearby. Errors are relative to this envelope, since an
  /// error relative to the value itself means nothing at a zero crossing.
  [[nodiscard]] std::vector<double> envelope(const Samples& samples, int column) const;
  /// The largest energy where the potential is level, and so not in a core. A small energy elsewhere may be
  /// what is left of terms of this size.
  [[nodiscard]] double plateau(const Samples& samples) const;

  [[nodiscard]] std::string place(double at) const;
  [[nodiscard]] std::string stretch(double from, double to) const;
  [[nodiscard]] std::string column_name(int column) const;
};

/// Lines with no velocity or noise, and with nonzero charges. A field's first three lines follow the edges of
/// the box.
std::vector<Line> lines_at_rest(const Subject& subject);
/// The lines of lines_at_rest(), with velocity and noise of either sign.
std::vector<Line> lines_in_motion(const Subject& subject);
/// The lines at rest, and also the lines in motion if the potential reads velocity or noise.
std::vector<Line> all_lines(const Subject& subject);

}  // namespace forcelink::check
