// The last pass of a split step: it adds up the stored forces, and moves or measures the particles.
//
// A held particle is first moved as a free one, by any integrator, and then corrected. Each member of a
// triangle works the whole of it out. A cluster is worked out by every rank that has one of its members.
// Either keeps its own.
#pragma once

#include "integrators/particle_step.hpp"
#include "physics/groups.hpp"
#include "physics/mesh.hpp"
#include "physics/settle.hpp"
#include "physics/shake.hpp"

namespace forcelink {

struct SplitArguments {
  ClusterView clusters;
  const uint32_t* indices;  ///< by ordinal
  uint32_t owned;
  Matrix<double> space_to_fraction;  ///< with no stretch
  const MeshTotals* mesh_totals;
  int32_t mesh_interactions[max_meshes];
  double inverse_total_mass, inverse_particle_count;
};

/// One thread's work. `Events` has moved(i, Move), failed(i) and unheld(ordinal).
template <class Step, class Real, bool measuring, class Events> struct SplitStep {
  using Integrator = typename Step::Integrator;

  const Step& step;
  const SplitArguments& split;
  const Frame<Real>& next;
  Events events;
  // For a measurement:
  const Readout& readout;
  int32_t first_part;
  bool synchronizes;  ///< instead

  typename Step::Sums sums{};
  Tally tally{};

  FORCELINK_SHARED void run_free(uint32_t i) {
    if constexpr (measuring) {
      measure(i, nullptr);
    } else {
      events.moved(i, step.move(next, i, step.particles.frame.packed_positions[i], total_on(i), sums));
    }
  }

  /// For particle i, whose entry in the list of triangles has these words.
  FORCELINK_SHARED void run_triangle(uint32_t i, uint32_t first_other, uint32_t second_other,
                                     GroupWord word) {
    const uint32_t own = word.member();
    const uint32_t indices[] = {own == 0 ? i : first_other,
                                own == 0   ? first_other
                                : own == 1 ? i
                                           : second_other,
                                own == 2 ? i : second_other};
    const Fraction apex = step.particles.frame.position(indices[0]);
    ThreeMembers three{};
    three.each([&](ClusterMember& member, uint32_t place) {
      load(member, indices[place]);
      member.offset = in_space(apart(step.particles.frame.position(member.index), apex));
    });
    Settle settle(three, split.clusters.triangle_shapes[word.type()]);
    if (!work_out(three, settle, /*may_lack_mass=*/false, [&](uint32_t index) { return index == i; })) return;
    ClusterMember kept = three.members[0];
    if (own == 1) kept = three.members[1];
    if (own == 2) kept = three.members[2];
    keep(kept);
  }

  /// All threads of the team must call this.
  template <class Team, bool has_bodies = true, bool has_networks = true>
  FORCELINK_SHARED void run_cluster(uint32_t number) {
    const ClusterView& view = split.clusters;
    const Cluster cluster = view.clusters[number];
    const auto index_of = [&](uint32_t place) {
      return split.indices[view.ordinals[cluster.first_member + place]];
    };
    const auto position_of = [&](uint32_t place) { return step.particles.frame.position(index_of(place)); };
    const auto is_own = [&](uint32_t index) { return index < split.owned; };
    MemberList<Team> list{view.member_work + cluster.first_member, cluster.members};

    bool has_own = false;
    list.each([&](const ClusterMember& /*member*/, uint32_t place) { has_own |= is_own(index_of(place)); });
    if (!Team::any(has_own)) return;
    list.each([&](ClusterMember& member, uint32_t place) { load(member, index_of(place)); });

    bool stands = false;
    if (has_bodies && cluster.pairs == 0) {
      // The hub only tells which image is meant, so that no bit depends on which member it is.
      const Fraction first = position_of(0), hub = position_of(cluster.hub);
      bool spans_box = false;
      list.each([&](ClusterMember& member, uint32_t place) {
        const Fraction at = position_of(place);
        const Triple<double> nearest = apart(at, first), wraps = apart(at, hub) - apart(first, hub) - nearest;
        member.offset = in_space(nearest + Triple<double>{rint(wraps.x), rint(wraps.y), rint(wraps.z)});
        spans_box |= spans_half_the_box(at - hub);
      });
      if (Team::any(spans_box)) return events.unheld(view.ordinals[cluster.first_member]);
      RigidBody body(list);
      stands = work_out(list, body, /*may_lack_mass=*/true, is_own);
    } else if (has_networks) {
      Shake<Team> shake{list,          view.pairs + cluster.first_pair,  view.pair_work + cluster.first_pair,
                        cluster.pairs, sizeof(Real) == 4 ? 1e-8 : 1e-11, cluster.slack};
      for (uint32_t k = Team::lane(); k < cluster.pairs; k += Team::size)
        shake.work[k].separation =
            in_space(apart(position_of(shake.pairs[k].first), position_of(shake.pairs[k].second)));
      Team::wait();
      stands = work_out(list, shake, /*may_lack_mass=*/false, is_own);
    }
    list.each([&](const ClusterMember& member, uint32_t) {
      if (stands && is_own(member.index)) keep(member);
    });
  }

 private:
  /// In edges of the cell, from b to the nearest image of a.
  static FORCELINK_SHARED Triple<double> apart(const Fraction& a, const Fraction& b) {
    return (a - b).as<int64_t>().as<double>() * 0x1p-64;
  }

  [[nodiscard]] FORCELINK_SHARED Triple<double> in_space(const Triple<double>& edges) const {
    const Triple<double> length = step.metric.place.edges.times(edges);
    return {length.x, length.y, step.variant.flat ? 0 : length.z};
  }

  /// The meshes' net force is shared by mass, so that they conserve momentum.
  [[nodiscard]] FORCELINK_SHARED Triple<Real> force_on(uint32_t i) const {
    const ColumnLayout& layout = step.variant.columns;
    const Columns<Real>& columns = step.particles.labels.columns;
    Triple<Real> force = columns.template vector<Real>(layout.stored, i);
    for (uint32_t mesh = 0; mesh < layout.meshes; ++mesh) {
      const double part = step.particles.frame.motions[i].mass * split.inverse_total_mass;
      force += columns.template vector<Real>(layout.mesh_force(mesh), i) -
               (split.mesh_totals[mesh].force * part).template as<Real>();
    }
    return force;
  }

  static FORCELINK_SHARED void add_virial(ForceTorque<Real>& total, const SymmetricTensor& virial) {
    total.virial += virial.diagonal.as<Real>(), total.shear_virial += virial.off_diagonal.as<Real>();
  }

  [[nodiscard]] FORCELINK_SHARED ForceTorque<Real> total_on(uint32_t i) const {
    const ColumnLayout& layout = step.variant.columns;
    const Columns<Real>& columns = step.particles.labels.columns;
    ForceTorque<Real> total{force_on(i)};
    if (layout.rotates()) total.torque = columns.template vector<Real>(layout.stored_torque(), i);
    if constexpr (Integrator::has_barostat && !measuring) {
      total.virial = columns.template vector<Real>(layout.stored_virial(), i);
      if (step.variant.moves_tilts)
        total.shear_virial = columns.template vector<Real>(layout.stored_virial() + 3, i);
      for (uint32_t mesh = 0; mesh < layout.meshes; ++mesh)
        add_virial(total, split.mesh_totals[mesh].virial * split.inverse_particle_count);
    }
    return total;
  }

  [[nodiscard]] FORCELINK_SHARED Role role_of(uint32_t i) const {
    return step.role_of(step.particles.frame.packed_positions[i]);
  }

  FORCELINK_SHARED void load(ClusterMember& member, uint32_t i) const {
    const Motion<Real> motion = step.particles.frame.motions[i];
    const bool moves = has_mass(motion.mass) && role_of(i) != Role::frozen;
    member = {.velocity = motion.velocity.template as<double>(),
              .force = step.in_plane(force_on(i)).template as<double>(),
              .mass = motion.mass,
              .inverse_mass = moves ? 1 / double{motion.mass} : 0,
              .index = i};
  }

  /// Returns whether the members' results are to be kept.
  template <class Members, class Holder, class IsOwn>
  FORCELINK_SHARED bool work_out(Members& members, Holder& holder, bool may_lack_mass, const IsOwn& is_own) {
    bool has_failed = false;
    members.each([&](ClusterMember& member, uint32_t) {
      if (is_finite(member.force)) return;
      if (is_own(member.index)) events.failed(member.index);
      has_failed = true;
      member.force = {};  // a measurement can still read the velocities
    });
    if (!measuring && Members::Team::any(has_failed)) return false;

    const Instant& now = step.now;
    bool holds = true;
    if (may_lack_mass || (!measuring && Integrator::is_minimizer)) holds &= holder.hold_forces(0);
    if constexpr (measuring) {
      members.each([&](ClusterMember& member, uint32_t) {
        member.velocity = member.inverse_mass > 0
                              ? step.velocity_now(member.index, member.force.as<Real>()).template as<double>()
                              : Triple<double>{};
      });
      holds &= holder.hold_velocities(step.variant.is_sheared ? now.around.shear_rate : 0);
      holds &= holder.hold_forces(step.parameters.inertia);
    } else {
      if (Integrator::is_minimizer) holds &= holder.hold_velocities();
      members.each([&](ClusterMember& member, uint32_t) { move_freely(member, is_own(member.index)); });
      const double force_unit = step.parameters.inertia / (now.dt * (now.lag + now.dt / 2));
      holds &=
          holder.hold_moves(growth(), Integrator::has_barostat && !Integrator::is_minimizer ? force_unit : 0);
    }
    members.each([&](const ClusterMember& member, uint32_t place) {
      if (!holds && place == 0) events.unheld(step.particles.labels.ordinals[member.index]);
    });
    return measuring || holds;
  }

  FORCELINK_SHARED void move_freely(ClusterMember& member, bool is_own) {
    Motion<Real> motion{{}, Real(member.mass)};
    if (member.inverse_mass > 0) {
      typename Step::Sums its = sums;
      motion.velocity = member.velocity.as<Real>();
      member.move = step.translate(member.index, role_of(member.index), motion, member.force.as<Real>(), its)
                        .template as<double>();
      if (is_own) sums = its;
    }
    member.velocity = motion.velocity.template as<double>();
  }

  /// Of the box, from this step to the next.
  [[nodiscard]] FORCELINK_SHARED Deformation growth() const {
    if (!step.variant.moves_box) return {};
    const auto [own, shear] = Integrator::next_growth(step.state, step.parameters, step.now.dt);
    const Triple<double> ramped = step.parameters.box.next_stretch * step.state.stretch.inverse().diagonal;
    const Deformation stretching{
        {ramped.x > 0 ? ramped.x : own.x, ramped.y > 0 ? ramped.y : own.y, ramped.z > 0 ? ramped.z : own.z},
        step.variant.moves_tilts ? shear : Triple<double>{}};
    return step.variant.is_sheared ? step.parameters.box.shearing().after(stretching) : stretching;
  }

  FORCELINK_SHARED void keep(const ClusterMember& member) {
    const uint32_t i = member.index;
    if constexpr (measuring) {
      measure(i, &member);
    } else {
      const Triple<double> drift = member.move + member.correction;
      const Triple<double> velocity =
          member.velocity + member.correction * (Integrator::has_inertia ? 1 / step.now.dt : 0);
      ForceTorque<Real> total = total_on(i);
      add_virial(total, member.virial);
      if (!step.complete(next, i, role_of(i), {velocity.as<Real>(), Real(member.mass)}, total, sums) ||
          step.is_too_far(drift.as<Real>()))
        return events.failed(i);

      // In single precision the rounding of this product would add up, and change the shape of a body.
      const Triple<double> unstretched =
          step.variant.moves_box ? step.state.stretch.inverse().times(drift) : drift;
      const PackedPosition<Real> packed = step.particles.frame.packed_positions[i];
      const Fraction position =
          step.particles.frame.position(i, packed) +
          split.space_to_fraction.times(unstretched).template as<int64_t>().template as<uint64_t>();
      events.moved(i, step.arrive(next, i, uint32_t(packed.particle_class), position,
                                  step.particles.labels.references[i]));
    }
  }

  FORCELINK_SHARED void measure(uint32_t i, const ClusterMember* held) {
    const ForceTorque<Real> total = total_on(i);
    if (synchronizes) {
      step.synchronize(next, i, total);
      if (held != nullptr) next.motions[i].velocity = held->velocity.as<Real>();
      return;
    }
    const ColumnLayout& layout = step.variant.columns;
    const Columns<Real>& columns = step.particles.labels.columns;
    Tally own{.virial = held != nullptr ? held->virial : SymmetricTensor{}};
    for (uint32_t mesh = 0; mesh < layout.meshes; ++mesh) {
      const uint32_t first = layout.mesh_energy(mesh);
      own.add_energy(columns(first, i), first_part == Tally::no_part
                                            ? Tally::no_part
                                            : split.mesh_interactions[mesh] - first_part);
      if (readout.shares != nullptr)
        own.virial.add({columns.vector(first + 1, i), columns.vector(first + 4, i)}, 1);
      if (readout.shares == nullptr)
        own.virial.add(split.mesh_totals[mesh].virial, split.inverse_particle_count);
    }
    const Share so_far = readout.shares != nullptr ? readout.shares[step.particles.slot(i)] : Share{};
    if (!step.measure(i, total, own, {readout.readings, readout.shares, so_far},
                      held != nullptr ? &held->velocity : nullptr))
      events.failed(i);
    add_sums(numbers_of(tally), own);
  }
};

}  // namespace forcelink
