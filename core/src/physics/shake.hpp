// Holds any network of constraints, by SHAKE and RATTLE: Ryckaert, Ciccotti and Berendsen, J. Comput. Phys.
// 23, 327 (1977), and Andersen, J. Comput. Phys. 52, 24 (1983).
#pragma once

#include "physics/clusters.hpp"

namespace forcelink {

/// Each hold_ function returns whether it has succeeded. The pairs' separations must have been filled in.
template <class Team> struct Shake {
  /// A stiff chain that is nearly straight takes some thousands.
  static constexpr int most_sweeps = 20000;

  MemberList<Team> list;
  const HeldPair* pairs;
  PairWork* work;
  uint32_t count;
  double tolerance;
  double slack = 0;  ///< as in Cluster; it counts only once the sweeps have had time to do better
  double shear_rate = 0;

  /// Takes from the velocities what would break a constraint. They are relative to the flow, if there is one.
  [[nodiscard]] FORCELINK_SHARED bool hold_velocities(double its_shear_rate = 0) {
    shear_rate = its_shear_rate;
    return project(&ClusterMember::velocity, 0);
  }

  /// Adds to the forces those that hold the cluster at this instant, with their virial. `inertia_unit` is
  /// that of the run if the velocities have been held, or 0 for a cluster at rest.
  [[nodiscard]] FORCELINK_SHARED bool hold_forces(double inertia_unit) const {
    list.each(
        [](ClusterMember& member, uint32_t) { member.correction = member.force * member.inverse_mass; });
    const bool holds = project(&ClusterMember::correction, inertia_unit);
    list.each([](ClusterMember& member, uint32_t) { member.force = member.correction * member.mass; });
    add_virial(1);
    return holds;
  }

  /// Corrects the moves, so that the constraints hold once the box has grown so. A correction
  /// times the mass and `force_unit` is a force, whose virial it adds.
  [[nodiscard]] FORCELINK_SHARED bool hold_moves(const Deformation& growth, double force_unit) const {
    list.each([](ClusterMember& member, uint32_t) { member.correction = {}; });
    const bool holds = relax(&ClusterMember::correction, [&](int sweep, const HeldPair& pair,
                                                             const Triple<double>& old,
                                                             const ClusterMember& a, const ClusterMember& b) {
      const Triple<double> now = growth.times(old + a.move - b.move) + a.correction - b.correction;
      const double wanted = pair.length * pair.length, lack = wanted - dot(now, now), overlap = dot(old, now);
      if (!(overlap > 0.1 * wanted)) return not_a_number<double>();  // it would turn right over
      return fabs(lack) <= 2 * (tolerance + (sweep > 100 ? slack : 0)) * wanted ? 0 : lack / (2 * overlap);
    });
    list.each([&](ClusterMember& member, uint32_t) {
      member.correction = growth.inverse().times(member.correction);
    });
    if (force_unit != 0) add_virial(force_unit);
    return holds;
  }

 private:
  using Field = Triple<double> ClusterMember::*;

  template <class Visit> FORCELINK_SHARED void each_pair(const Visit& visit) const {
    for (uint32_t first = 0; first < count; first = pairs[first].end_of_round) {
      for (uint32_t k = first + Team::lane(); k < pairs[first].end_of_round; k += Team::size)
        visit(pairs[k], work[k], list.members[pairs[k].first], list.members[pairs[k].second]);
      Team::wait();
    }
  }

  /// Pushes the two members of each pair apart, by lack_of() times their separation, until nothing lacks.
  template <class Lack> [[nodiscard]] FORCELINK_SHARED bool relax(Field field, const Lack& lack_of) const {
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      double unmet = 0;
      each_pair([&](const HeldPair& pair, PairWork& its, ClusterMember& a, ClusterMember& b) {
        const double lack = lack_of(sweep, pair, its.separation, a, b),
                     push = lack / (a.inverse_mass + b.inverse_mass);
        its.multiplier = push + (sweep > 0 ? its.multiplier : 0);
        a.*field += its.separation * (push * a.inverse_mass);
        b.*field += its.separation * (-push * b.inverse_mass);
        unmet += fabs(lack);
      });
      if (Team::any(!is_finite(unmet))) return false;
      if (!Team::any(unmet != 0)) return true;
    }
    return false;
  }

  /// Makes each pair's difference of a field perpendicular to it, but for the centripetal part of an
  /// acceleration.
  [[nodiscard]] FORCELINK_SHARED bool project(Field field, double inertia_unit) const {
    double squares = 0;
    list.each([&](const ClusterMember& member, uint32_t) { squares += dot(member.*field, member.*field); });
    Team::add_up(squares);
    const double size = sqrt(squares / list.count);
    return relax(field, [&](int /*sweep*/, const HeldPair& pair, const Triple<double>& apart,
                            const ClusterMember& a, const ClusterMember& b) {
      const Triple<double> flow{shear_rate * apart.y, 0, 0}, relative = a.velocity - b.velocity + flow;
      const bool of_velocities = field == &ClusterMember::velocity;
      const double turning = inertia_unit * dot(relative, relative);
      const double lack = -turning - dot(apart, of_velocities ? relative : a.*field - b.*field);
      return fabs(lack) <= tolerance * ((of_velocities ? size + fabs(flow.x) : size) * pair.length + turning)
                 ? 0
                 : lack / dot(apart, apart);
    });
  }

  FORCELINK_SHARED void add_virial(double unit) const {
    each_pair([&](const HeldPair& /*pair*/, const PairWork& its, ClusterMember& a, ClusterMember& b) {
      a.virial.add_product(its.separation, its.separation * (its.multiplier * unit / 2));
      b.virial.add_product(its.separation, its.separation * (its.multiplier * unit / 2));
    });
  }
};

}  // namespace forcelink
