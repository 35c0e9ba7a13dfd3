// Particles that constraints tie together, or that are one rigid body.
//
// A *team* of threads works on a cluster. It is one thread, or on a GPU a warp for a large cluster. All of
// the work is in double precision, since its rounding would act as a force.
#pragma once

#include "physics/internal_coordinates.hpp"
#include "physics/sums.hpp"

namespace forcelink {

struct Cluster {
  uint32_t first_member, members;
  uint32_t first_pair, pairs;  ///< a rigid body has none
  uint32_t hub;                ///< of a body: a member that is less than half the box from all others
  /// Where some constraints follow from the others, their lengths agree only to the digits that were given.
  float slack = 0;
};

/// One constraint. Those of a cluster come in rounds, and no two of a round share a member.
struct HeldPair {
  uint32_t first, second;  ///< places in the cluster
  uint32_t end_of_round;
  double length;
};

/// A triangle that is held as water is, about its centre of mass.
struct TriangleShape {
  double to_apex, to_base, half_base;
};

/// What a pass works out for one particle of a cluster.
struct ClusterMember {
  Triple<double> offset;  ///< in a body or a triangle, from its centre of mass
  Triple<double> velocity, force;
  Triple<double> move, correction;  ///< the drift that it would make alone, and what holding it adds
  SymmetricTensor virial;           ///< of the forces that hold it
  double mass, inverse_mass;        ///< the latter is 0 if it is frozen or has no mass
  uint32_t index;
};

/// Likewise for a HeldPair.
struct PairWork {
  Triple<double> separation;
  double multiplier;
};

struct ClusterView {
  const Cluster* clusters;  ///< the small ones first
  uint32_t small_count, count;
  const uint32_t* ordinals;  ///< of the members
  const HeldPair* pairs;
  ClusterMember* member_work;
  PairWork* pair_work;
  const unsigned char* is_member;  ///< by ordinal
  const TriangleShape* triangle_shapes;
};

/// A team of one. Any team has these members, and all its threads must call them together.
struct OneThread {
  static constexpr uint32_t size = 1;
  static FORCELINK_SHARED uint32_t lane() { return 0; }
  static FORCELINK_SHARED void wait() {}
  static FORCELINK_SHARED bool any(bool own) { return own; }
  /// Gives every thread the totals of a struct of doubles.
  template <class Sums> static FORCELINK_SHARED void add_up(Sums& /*sums*/) {}
};

template <class OfTeam> struct MemberList {
  using Team = OfTeam;

  /// Calls visit(member, place) for this thread's share, and waits for the others.
  template <class Visit> FORCELINK_SHARED void each(const Visit& visit) const {
    for (uint32_t place = Team::lane(); place < count; place += Team::size) visit(members[place], place);
    Team::wait();
  }

  ClusterMember* members;
  uint32_t count;
};

/// The same with no loop, so that a GPU keeps them in registers.
struct ThreeMembers {
  using Team = OneThread;

  template <class Visit> FORCELINK_SHARED void each(const Visit& visit) {
    visit(members[0], 0U), visit(members[1], 1U), visit(members[2], 2U);
  }

  ClusterMember members[3];
};

}  // namespace forcelink
