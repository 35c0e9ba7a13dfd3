// SETTLE: Miyamoto and Kollman, J. Comput. Chem. 13, 952 (1992). It finds in closed form what SHAKE would for
// a triangle with two equal sides and two equal masses.
#pragma once

#include "physics/rigid_body.hpp"

namespace forcelink {

class Settle : public RigidBody<ThreeMembers> {
 public:
  FORCELINK_SHARED Settle(ThreeMembers& members, const TriangleShape& shape)
      : RigidBody(members), shape_(shape) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): callers know the type
  FORCELINK_SHARED bool hold_moves(const Deformation& growth, double force_unit) {
    using Point = Triple<double>;
    auto& [apex, left, right] = members_.members;
    const Point shift = mean_move();

    // In these axes the old triangle lies in the plane z = 0, and the freed apex at x = 0.
    const auto unit = [](const Point& v) { return v * (1 / norm(v)); };
    const Point z = unit(cross(left.offset - apex.offset, right.offset - apex.offset));
    const Point x = unit(cross(freed(apex, shift, growth), z)), y = cross(z, x);
    const auto local = [&](const Point& v) { return Point{dot(x, v), dot(y, v), dot(z, v)}; };
    const Point old_left = local(left.offset - apex.offset), old_right = local(right.offset - apex.offset);
    const Point a = local(freed(apex, shift, growth)), b = local(freed(left, shift, growth)),
                c = local(freed(right, shift, growth));

    // The holding forces lie in that plane. So the three heights stay, and they give two of the angles.
    const double sin_pitch = a.z / shape_.to_apex, cos_pitch = sqrt(1 - sin_pitch * sin_pitch);
    const double sin_roll = (b.z - c.z) / (2 * shape_.half_base * cos_pitch);
    const double half = shape_.half_base * sqrt(1 - sin_roll * sin_roll);
    const double base = -shape_.to_base * cos_pitch, skew = shape_.half_base * sin_roll * sin_pitch;
    const Point tilted_apex{0, shape_.to_apex * cos_pitch, a.z}, tilted_left{-half, base - skew, b.z},
        tilted_right{half, base + skew, c.z};

    // They have no torque about z either, which gives the third.
    const auto in_plane = [](const Point& u, const Point& v) { return u.x * v.x + u.y * v.y; };
    const double along = in_plane(old_left, tilted_left) + in_plane(old_right, tilted_right);
    const double across = cross(old_left, tilted_left).z + cross(old_right, tilted_right).z;
    const double wanted = cross(old_left, b).z + cross(old_right, c).z,
                 squared = along * along + across * across;
    const double sin_yaw = (along * wanted - across * sqrt(squared - wanted * wanted)) / squared;
    const double cos_yaw = sqrt(1 - sin_yaw * sin_yaw);

    const auto place = [&](ClusterMember& member, const Point& v) {
      correct(member, x * (v.x * cos_yaw - v.y * sin_yaw) + y * (v.x * sin_yaw + v.y * cos_yaw) + z * v.z,
              shift, growth, force_unit);
    };
    place(apex, tilted_apex), place(left, tilted_left), place(right, tilted_right);
    return is_finite(cos_yaw);
  }

 private:
  TriangleShape shape_;
};

}  // namespace forcelink
