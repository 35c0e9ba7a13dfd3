// The shapes of walls, and where a particle meets one.
#pragma once

#include "physics/contacts.hpp"
#include "physics/instant.hpp"
#include "physics/internal_coordinates.hpp"
#include "physics/pose.hpp"
#include "physics/triangles.hpp"

namespace forcelink {

/// A wall, as it is at rest.
struct Surface {
  /// A sphere and a cylinder are round. A cone and a mesh are shells, which act on both sides.
  enum class Shape { plane, round, cuboid, cone, mesh };

  Shape shape;
  Triple<double> point;  ///< but for a plane, its middle
  Triple<double> axis;   ///< of unit length: a plane's normal, or that of a cylinder or a cone; otherwise 0
  double radius;         ///< of a cone, at the end that its axis starts from
  double side;           ///< -1 if the particles are inside, and otherwise 1
  Triple<double> half;   ///< of a cuboid's sides; or of a cone's length, and then its gain in radius
  int32_t pose = no_pose, grid = 0;  ///< its places in the Surroundings

  [[nodiscard]] FORCELINK_SHARED bool is_shell() const {
    return shape == Shape::cone || shape == Shape::mesh;
  }
  /// Whether a particle touches it at one point at most, wherever it is.
  [[nodiscard]] FORCELINK_SHARED bool is_smooth() const {
    return shape == Shape::plane || shape == Shape::round;
  }

  /// The periodic image of a position that is nearest to the middle, or to a cylinder's axis. A plane acts on
  /// the position in the box. `moved` may be null.
  template <class Real>
  [[nodiscard]] FORCELINK_SHARED Triple<double> nearest_image(const Triple<double>& position,
                                                              const Metric<Real>& metric,
                                                              const Pose* moved) const {
    if (shape == Shape::plane) return position;
    Triple<double> outward = position - (moved != nullptr ? moved->from_rest(point) : point);
    if (shape == Shape::round) {
      const Triple<double> along = moved != nullptr ? moved->rotation.times(axis) : axis;
      outward = outward - along * dot(outward, along);
    }
    const Triple<Real> fraction = metric.space_to_fraction.times(outward.as<Real>());
    const Triple<uint32_t>& open = metric.place.open;
    const auto whole = [](Real part, uint32_t is_open) {
      return is_open != 0 ? 0 : rint(double(part) * 0x1p-64);
    };
    return position - metric.place.edges.times(Triple<double>{
                          whole(fraction.x, open.x), whole(fraction.y, open.y), whole(fraction.z, open.z)});
  }

  /// For a plane or a round wall.
  [[nodiscard]] FORCELINK_SHARED Touch smooth_touch(const Triple<double>& position) const {
    const double along = dot(position - point, axis);
    if (shape == Shape::plane) return {along, axis};
    const Triple<double> outward = position - point - axis * along;
    const double length = norm(outward);
    return {side * (length - radius), outward * (length > 0 ? side / length : 0)};
  }

  /// Finds those that are in range, or that the position is behind.
  FORCELINK_SHARED void find(const Triple<double>& position, double range_squared, const TriangleGrid* grids,
                             Touches& touches) const {
    if (is_smooth()) return touches.add(smooth_touch(position), range_squared);
    if (shape == Shape::mesh) return grids[grid].find(position, range_squared, touches);
    const Triple<double> at = position - point;
    if (shape == Shape::cone) return touches.add(cone_touch(at), range_squared);
    Touch outside{-1e300, {}};
    Triple<double> beyond{};
    for (int face = 0; face < 6; ++face) {
      const double sign = face % 2 == 0 ? 1 : -1;
      const Triple<double> unit{face / 2 == 0 ? 1.0 : 0, face / 2 == 1 ? 1.0 : 0, face / 2 == 2 ? 1.0 : 0};
      const double height = sign * dot(at, unit) - dot(half, unit);
      if (side < 0) touches.add({-height, unit * -sign}, range_squared);
      if (height > 0) beyond += unit * (sign * height);
      if (height > outside.gap) outside = {height, unit * sign};
    }
    if (side > 0) touches.add(outside.gap > 0 ? touch_from(beyond) : outside, range_squared);
  }

 private:
  [[nodiscard]] FORCELINK_SHARED Touch cone_touch(const Triple<double>& at) const {
    const double along = dot(at, axis);
    const Touch radial = touch_from(at - axis * along);
    const Triple<double> in_section =
        away_from_segment({along + half.x, radial.gap - radius, 0}, {2 * half.x, 2 * half.y, 0});
    const double gap = norm(in_section);  // on the axis, the pushes of the ring around it partly cancel
    return {gap, (axis * in_section.x + radial.normal * in_section.y) * (gap > 0 ? 1 / gap : 0)};
  }
};

template <class Real> struct WallContact {
  /// Behind the wall its direction is NaN, so that the step fails, while the potential sees a distance that
  /// it can take.
  InternalCoordinate<Real> coordinate;
  Triple<Real> velocity, spin;  ///< of the wall, where it is touched
  Triple<double> arm;           ///< from the wall's pivot to the particle
  ContactImage image;
};

/// Calls visit(contact) for each place at which particle i, at this position, is in range of a wall. Unless
/// it `is_general`, the wall is smooth and stays where it is.
template <bool is_general, class Real, class Visit>
FORCELINK_SHARED void for_each_contact(const Surface& surface, const Particles<Real>& particles, uint32_t i,
                                       const Triple<double>& position, const Metric<Real>& metric,
                                       const Instant& now, Real cutoff_squared, Visit visit) {
  const auto coordinate_of = [&](const Touch& touch) -> InternalCoordinate<Real> {
    if (touch.gap > 0)
      return {Real(touch.gap * touch.gap), (touch.normal * touch.gap).template as<Real>(), {}, the_wall};
    return {cutoff_squared / 2, (touch.normal * not_a_number<double>()).template as<Real>(), {}, the_wall};
  };
  if constexpr (!is_general) {
    const Triple<double> at = surface.nearest_image(position, metric, nullptr);
    const InternalCoordinate<Real> coordinate = coordinate_of(surface.smooth_touch(at));
    if (coordinate.value < cutoff_squared)
      visit(WallContact<Real>{coordinate, {}, {}, at - surface.point, {}});
  } else {
    const Pose* const pose = surface.pose != no_pose ? now.around.poses + surface.pose : nullptr;
    const Triple<double> at = surface.nearest_image(position, metric, pose);
    Touches touches;
    if (cutoff_squared > 0)
      surface.find(pose != nullptr ? pose->to_rest(at) : at, cutoff_squared, now.around.grids, touches);
    for (int k = 0; k < touches.count; ++k) {
      Touch touch = touches.each[k];
      WallContact<Real> contact{{}, {}, {}, at - (pose != nullptr ? pose->pivot : surface.point), {}};
      if (!surface.is_smooth()) contact.image = ContactImage::towards(touch.normal.template as<float>());
      if (pose != nullptr) {
        touch.normal = pose->rotation.times(touch.normal);
        contact.velocity = pose->velocity_at(at - touch.normal * touch.gap).template as<Real>();
        contact.spin = pose->spin.template as<Real>();
      }
      // A shell has no back, so a particle fails if it is within one step's move of the surface. It has then
      // either just come through, or is about to. Particles with no inertia have a Reflector to watch them.
      if (surface.is_shell() && now.has_inertia &&
          fabs(dot((particles.frame.motions[i].velocity - contact.velocity).template as<double>(),
                   touch.normal)) *
                  now.dt >
              touch.gap)
        touch.gap = 0;
      contact.coordinate = coordinate_of(touch);
      if (contact.coordinate.value < cutoff_squared) visit(contact);
    }
  }
}

/// Adds what a wall gets in return for a force and a torque on a particle: its force, and then its torque.
template <class Real>
FORCELINK_SHARED void add_reaction(double* load, const Triple<double>& arm, const Triple<Real>& force,
                                   const Triple<Real>& torque) {
  const Triple<double> moment = cross(arm, force.template as<double>()) + torque.template as<double>();
  load[0] -= force.x, load[1] -= force.y, load[2] -= force.z;
  load[3] -= moment.x, load[4] -= moment.y, load[5] -= moment.z;
}

/// A wall that has no force, and sends back the particles that would cross it. A shell makes their move NaN
/// instead.
struct Reflector {
  Surface surface;
  bool reverses;  ///< the whole velocity, and not only its normal part

  /// Changes the velocity and the move of a particle, if that would end behind the wall. Returns whether it
  /// has.
  template <class Real>
  FORCELINK_SHARED bool reflect(const Triple<double>& position, const Metric<Real>& metric,
                                const Instant& now, bool may_reverse, Triple<double>& velocity,
                                Triple<double>& move) const {
    const Pose* const pose = surface.pose != no_pose ? now.around.poses + surface.pose : nullptr;
    const Triple<double> start = surface.nearest_image(position, metric, pose);
    const Triple<double> own_move = pose != nullptr ? pose->move_at(start) : Triple<double>{},
                         approach = move - own_move;
    if (surface.is_shell()) {
      if (is_crossed(start, approach, pose, now)) move.x = not_a_number<double>();
      return false;
    }
    Touches behind;
    surface.find(pose != nullptr ? pose->to_rest(start + approach) : start + approach, 0, nullptr, behind);
    Touch deepest{0, {}};
    for (int k = 0; k < behind.count; ++k)
      deepest = behind.each[k].gap < deepest.gap ? behind.each[k] : deepest;
    if (deepest.gap == 0) return false;

    const Triple<double> normal = pose != nullptr ? pose->rotation.times(deepest.normal) : deepest.normal;
    const Triple<double> relative = velocity - own_move * (1 / now.dt);
    if (const double inward = dot(approach, normal); may_reverse && reverses && inward <= deepest.gap) {
      move = move - approach * (2 * deepest.gap / inward);
      velocity = velocity - relative * 2.0;
    } else {
      move = move - normal * (2 * deepest.gap);
      velocity = velocity - normal * (2 * fmin(dot(relative, normal), 0.0));
    }
    return true;
  }

 private:
  [[nodiscard]] FORCELINK_SHARED bool is_crossed(const Triple<double>& start, const Triple<double>& move,
                                                 const Pose* pose, const Instant& now) const {
    Touches in_reach;
    surface.find(pose != nullptr ? pose->to_rest(start) : start, dot(move, move), now.around.grids, in_reach);
    const Triple<double> at_rest = pose != nullptr ? pose->rotation.transposed().times(move) : move;
    for (int k = 0; k < in_reach.count; ++k) {
      if (dot(at_rest, in_reach.each[k].normal) < -in_reach.each[k].gap) return true;
    }
    return false;
  }
};

}  // namespace forcelink
