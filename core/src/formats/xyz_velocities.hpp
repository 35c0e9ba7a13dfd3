#pragma once

#include <string_view>

#include "formats/read_request.hpp"
#include "formats/xyz_columns.hpp"

namespace forcelink {

/// Turns the velocity or momentum columns of an XYZ frame into velocities in the run's units.
class XyzVelocities {
 public:
  /// The arguments must outlive the object. `has_units` says whether the frame records its units.
  XyzVelocities(const LineReader& reader, const ReadRequest& request, const XyzColumns& columns,
                bool has_units);

  /// The velocity in the row that the reader is on. Fails if the velocity is nonzero and its unit is unknown.
  [[nodiscard]] Vector read(std::string_view species) const;

 private:
  [[nodiscard]] double mass_in_momentum(std::string_view species) const;

  const LineReader& reader_;
  const ReadRequest& request_;
  const XyzColumns& columns_;
  bool has_units_;
  double velocity_factor_ = 1;
  bool velocity_unit_is_known_;
};

/// Reads a vector from the current row, with 0 for a component that has no column. `what` names a component
/// in messages.
Vector read_xyz_vector(const LineReader& reader, const XyzColumns::VectorColumns& columns,
                       std::string_view what);

}  // namespace forcelink
