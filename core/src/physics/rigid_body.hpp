// Holds the members of a rigid body together.
//
// A body has no state of its own: its shape is where its members are. They are moved as free particles, and
// then by forces that have no sum and no torque, back to that shape. That is RATTLE for a rigid body, which
// is symplectic: McLachlan and Scovel, J. Nonlinear Sci. 5, 233 (1995).
#pragma once

#include "physics/clusters.hpp"
#include "physics/rotor.hpp"

namespace forcelink {

/// The tensor of inertia, from the sum of m r r.
class Inertia {
 public:
  Inertia() = default;
  FORCELINK_SHARED explicit Inertia(const SymmetricTensor& second_moment) {
    const auto [xx, yy, zz] = second_moment.diagonal;
    const double size = xx + yy + zz;
    tensor_ = {{yy + zz, xx + zz, xx + yy}, second_moment.off_diagonal * -1.0};
    // A line gets a moment about its own axis, so that it has an inverse. Nothing acts about that axis.
    is_linear_ = invert() < least_moment * size * size * size;
    if (!is_linear_) return;
    tensor_ = {{size, size, size}, {}};
    invert();
  }

  [[nodiscard]] FORCELINK_SHARED bool is_linear() const { return is_linear_; }
  [[nodiscard]] FORCELINK_SHARED Triple<double> times(const Triple<double>& v) const {
    return product(tensor_, v);
  }
  [[nodiscard]] FORCELINK_SHARED Triple<double> solve(const Triple<double>& v) const {
    return product(inverse_, v);
  }

 private:
  /// Over the other two. A smaller one is taken for the rounding of a file's coordinates.
  static constexpr double least_moment = 1e-7;

  static FORCELINK_SHARED Triple<double> product(const SymmetricTensor& tensor, const Triple<double>& v) {
    const auto [xy, xz, yz] = tensor.off_diagonal;
    return tensor.diagonal * v +
           Triple<double>{xy * v.y + xz * v.z, xy * v.x + yz * v.z, xz * v.x + yz * v.y};
  }

  /// Returns the determinant.
  FORCELINK_SHARED double invert() {
    const auto [xx, yy, zz] = tensor_.diagonal;
    const auto [xy, xz, yz] = tensor_.off_diagonal;
    const Triple<double> diagonal{yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy};
    const Triple<double> others{xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz};
    const double determinant = xx * diagonal.x + xy * others.x + xz * others.y;
    inverse_ = {diagonal * (1 / determinant), others * (1 / determinant)};
    return determinant;
  }

  SymmetricTensor tensor_{}, inverse_{};
  bool is_linear_ = false;
};

/// Shake documents its members. The offsets may be from any point, and it takes them to the centre of mass.
template <class Members> class RigidBody {
 public:
  FORCELINK_SHARED explicit RigidBody(Members& members) : members_(members) {
    double mass = 0;
    members_.each([&](const ClusterMember& member, uint32_t) { mass += member.mass; });
    Members::Team::add_up(mass);
    inverse_mass_ = 1 / mass;
    const Triple<double> center =
        moments_of([](const ClusterMember& member) { return member.offset * member.mass; }).sum *
        inverse_mass_;
    SymmetricTensor second_moment{};
    members_.each([&](ClusterMember& member, uint32_t) {
      member.offset = member.offset - center;
      second_moment.add_product(member.offset, member.offset * member.mass);
    });
    Members::Team::add_up(second_moment);
    inertia_ = Inertia(second_moment);
  }

  FORCELINK_SHARED bool hold_velocities(double shear_rate = 0) {
    members_.each(
        [&](ClusterMember& member, uint32_t) { member.velocity.x += shear_rate * member.offset.y; });
    const Moments momentum =
        moments_of([](const ClusterMember& member) { return member.velocity * member.mass; });
    spin_ = inertia_.solve(momentum.about_center);
    members_.each([&](ClusterMember& member, uint32_t) {
      member.velocity = momentum.sum * inverse_mass_ + cross(spin_, member.offset);
      member.velocity.x -= shear_rate * member.offset.y;
    });
    return true;
  }

  /// This also hands the forces on massless members to the others.
  FORCELINK_SHARED bool hold_forces(double inertia_unit) {
    const Moments load = moments_of([](const ClusterMember& member) { return member.force; });
    const Triple<double> turning =
        inertia_.solve(load.about_center - cross(spin_, inertia_.times(spin_)) * inertia_unit);
    members_.each([&](ClusterMember& member, uint32_t) {
      const Triple<double>& r = member.offset;
      const Triple<double> held =
          (load.sum * inverse_mass_ + cross(turning, r) + cross(spin_, cross(spin_, r)) * inertia_unit) *
          member.mass;
      member.virial.add_product(r, held - member.force);
      member.force = held;
    });
    return true;
  }

  /// The rotation is the quaternion (w, q) for which 2 w I q + 2 q x I q is the moment of the free moves.
  FORCELINK_SHARED bool hold_moves(const Deformation& growth, double force_unit) {
    const Triple<double> shift = mean_move();
    const Triple<double> half_moment = moments_of([&](const ClusterMember& member) {
                                         return freed(member, shift, growth) * member.mass;
                                       }).about_center *
                                       0.5;
    Triple<double> q{};
    double w = 1;
    bool is_settled = false;
    for (int round = 0; round < 200 && !is_settled; ++round) {
      const Triple<double> next = inertia_.solve(half_moment - cross(q, inertia_.times(q))) * (1 / w);
      is_settled = dot(next - q, next - q) <= 1e-24 * dot(next, next) + 1e-30;
      q = next;
      w = sqrt(1 - dot(q, q));
    }
    members_.each([&](ClusterMember& member, uint32_t) {
      correct(member, rotated(w, q, member.offset), shift, growth, force_unit);
    });
    return is_settled;
  }

 protected:
  struct Moments {
    Triple<double> sum, about_center;
  };

  template <class Of> [[nodiscard]] FORCELINK_SHARED Moments moments_of(const Of& of) const {
    Moments moments{};
    members_.each([&](const ClusterMember& member, uint32_t) {
      const Triple<double> value = of(member);
      moments.sum += value, moments.about_center += cross(member.offset, value);
    });
    Members::Team::add_up(moments);
    return moments;
  }

  [[nodiscard]] FORCELINK_SHARED Triple<double> mean_move() const {
    return moments_of([](const ClusterMember& member) { return member.move * member.mass; }).sum *
           inverse_mass_;
  }

  /// A member's offset after its free move, in the box that follows the step.
  static FORCELINK_SHARED Triple<double> freed(const ClusterMember& member, const Triple<double>& shift,
                                               const Deformation& growth) {
    return growth.times(member.offset + member.move - shift);
  }

  /// Takes it to `held` instead.
  static FORCELINK_SHARED void correct(ClusterMember& member, const Triple<double>& held,
                                       const Triple<double>& shift, const Deformation& growth,
                                       double force_unit) {
    member.correction = growth.inverse().times(held - freed(member, shift, growth));
    member.virial.add_product(member.offset, member.correction * (member.mass * force_unit));
  }

  Members& members_;

 private:
  double inverse_mass_;
  Inertia inertia_;
  Triple<double> spin_{};
};

}  // namespace forcelink
