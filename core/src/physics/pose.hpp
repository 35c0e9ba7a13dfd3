#pragma once

#include "physics/portable.hpp"

namespace forcelink {

/// Where a prescribed rigid motion has got to at one step, and what it does until the next.
struct Pose {
  Triple<double> rest_pivot, pivot;
  Matrix<double> rotation;  ///< from rest
  Triple<double> velocity, spin;
  // Over the step:
  Triple<double> move, turn;  ///< of the pivot; an angle about an axis
  Matrix<double> turning;     ///< that rotation, less the identity

  [[nodiscard]] FORCELINK_SHARED Triple<double> from_rest(const Triple<double>& point) const {
    return pivot + rotation.times(point - rest_pivot);
  }
  [[nodiscard]] FORCELINK_SHARED Triple<double> to_rest(const Triple<double>& point) const {
    return rest_pivot + rotation.transposed().times(point - pivot);
  }
  [[nodiscard]] FORCELINK_SHARED Triple<double> velocity_at(const Triple<double>& point) const {
    return velocity + cross(spin, point - pivot);
  }
  [[nodiscard]] FORCELINK_SHARED Triple<double> move_at(const Triple<double>& point) const {
    return move + turning.times(point - pivot);
  }
};

/// For what stays where it is.
inline constexpr int32_t no_pose = -1;

/// What is prescribed for the particles of one class.
struct Guide {
  Triple<float> driven{};  ///< 1 along each axis on which they follow the pose, or are held if there is none
  int32_t pose = no_pose;
  uint32_t reflectors = 0;  ///< a bit for each wall that reflects them

  [[nodiscard]] FORCELINK_SHARED Triple<float> free() const { return Triple<float>{1, 1, 1} - driven; }
  [[nodiscard]] FORCELINK_SHARED bool drives_all() const { return dot(driven, driven) == 3; }
};

}  // namespace forcelink
