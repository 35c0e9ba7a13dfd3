// What a pass does with one particle, once its force is known: moves it, measures it, or synchronises it.
#pragma once

#include "integrators/methods.hpp"
#include "physics/surface.hpp"
#include "physics/tally.hpp"

namespace forcelink {

enum class Move { fine, past_half_skin, past_skin, out_of_range };

template <class Real, class OfIntegrator> struct ParticleStep {
  using Integrator = OfIntegrator;
  using Sums = typename Integrator::Sums;

  StepVariant variant;
  const Particles<Real>& particles;
  const Role* roles;  ///< by class
  const Metric<Real>& metric;
  const Instant& now;
  const StepParameters& parameters;
  const IntegratorState& state;
  const Triple<Real>* force_buffer;  ///< by slot: what passes before this one have found

  /// Completes the force on particle i.
  [[nodiscard]] FORCELINK_SHARED ForceTorque<Real> with_buffer(uint32_t i, ForceTorque<Real> total) const {
    if (variant.has_force_buffer) total.force += force_buffer[particles.slot(i)];
    return total;
  }

  /// Takes particle i to the next frame. A force that is not finite gives `out_of_range`.
  FORCELINK_SHARED Move move(const Frame<Real>& next, uint32_t i, const PackedPosition<Real>& packed,
                             const ForceTorque<Real>& total, Sums& sums) const {
    // These come first, so that a GPU waits for all its loads at once.
    const Fraction position = particles.frame.position(i, packed);
    const ReferencePosition reference = particles.labels.references[i];
    return displace(next, i, uint32_t(packed.particle_class), position, reference,
                    accelerate(next, i, packed, total, sums));
  }

  /// The first half of move(): all but the position. Returns how far it goes, or NaN if it has failed.
  FORCELINK_SHARED Triple<Real> accelerate(const Frame<Real>& next, Index i,
                                           const PackedPosition<Real>& packed, const ForceTorque<Real>& total,
                                           Sums& sums) const {
    Motion<Real> motion = particles.frame.motions[i];
    const Role role = role_of(packed);
    if (variant.is_guided && role != Role::frozen)
      return accelerate_guided(next, uint32_t(i), role, total, sums);
    const Triple<Real> drift = role == Role::frozen
                                   ? total.force * Real(0)  // which is not finite if the force is not
                                   : translate(uint32_t(i), role, motion, in_plane(total.force), sums);
    return complete(next, i, role, motion, total, sums) ? drift : Triple<Real>{not_a_number<Real>(), 0, 0};
  }

  /// The rest of accelerate(), once the new velocity is known. Returns false if it has failed.
  FORCELINK_SHARED bool complete(const Frame<Real>& next, Index i, Role role, const Motion<Real>& motion,
                                 const ForceTorque<Real>& total, Sums& sums) const {
    next.motions[i] = motion;
    Integrator::add_up(*this, role, motion, total, sums);
    next.columns.copy(variant.columns.integrated, uint32_t(i), particles.labels.columns, uint32_t(i));
    return !variant.columns.rotates() || rotate(next, uint32_t(i), role, total.torque, sums);
  }

  /// The second half of move().
  FORCELINK_SHARED Move displace(const Frame<Real>& next, uint32_t i, uint32_t particle_class,
                                 const Fraction& from, const ReferencePosition& reference,
                                 const Triple<Real>& drift) const {
    if (is_too_far(drift)) return Move::out_of_range;
    return arrive(next, i, particle_class,
                  from + metric.space_to_fraction.times(drift).template as<int64_t>().template as<uint64_t>(),
                  reference);
  }

  [[nodiscard]] FORCELINK_SHARED bool is_too_far(const Triple<Real>& drift) const {
    const Triple<Real> share = drift * metric.inverse_longest_move;
    return !(dot(share, share) < 1);
  }

  [[nodiscard]] FORCELINK_SHARED Move arrive(const Frame<Real>& next, uint32_t i, uint32_t particle_class,
                                             const Fraction& position,
                                             const ReferencePosition& reference) const {
    next.set_position(i, position, particle_class);

    const ReferencePosition at = reference_of(position, 0);
    if (metric.place.has_lost(at)) return Move::out_of_range;
    const Triple<float> moved = metric.reference_to_half_skin.times(difference(at, reference));
    const float squared = dot(moved, moved);
    return squared < 1 ? Move::fine : squared < 4 ? Move::past_half_skin : Move::past_skin;
  }

  /// Keeps the force on particle i for the pass that will move it, where the step is split.
  FORCELINK_SHARED void store(uint32_t i, const ForceTorque<Real>& total) const {
    const ColumnLayout& layout = variant.columns;
    const Columns<Real>& columns = particles.labels.columns;
    columns.set_vector(layout.stored, i, total.force);
    if (Integrator::has_barostat) columns.set_vector(layout.stored_virial(), i, total.virial);
    if (variant.moves_tilts) columns.set_vector(layout.stored_virial() + 3, i, total.shear_virial);
    if (layout.rotates()) columns.set_vector(layout.stored_torque(), i, total.torque);
  }

  /// The same for a measurement. Returns false if its energy is not finite.
  [[nodiscard]] FORCELINK_SHARED bool store(uint32_t i, const ForceTorque<Real>& total, const Tally& tally,
                                            const Readout& readout) const {
    store(i, total);
    if (readout.shares != nullptr)
      readout.shares[particles.slot(i)] = Share{tally.potential_energy, tally.virial} + readout.common;
    return is_finite(tally.potential_energy);
  }

  /// Completes the tally of particle i. Returns false if its force or energy is not finite. A particle that
  /// is held brings its velocity.
  FORCELINK_SHARED bool measure(uint32_t i, const ForceTorque<Real>& total, Tally& tally,
                                const Readout& readout, const Triple<double>* held_velocity = nullptr) const {
    const bool finite =
        is_finite(total.force) && is_finite(total.torque) && is_finite(tally.potential_energy);
    const Triple<double> velocity =
        held_velocity != nullptr
            ? *held_velocity
            : velocity_now(i, finite ? total.force : Triple<Real>{}).template as<double>();
    // Prescribed motion is neither heat nor pressure.
    const Triple<double> free =
        variant.is_guided ? velocity * guide_of(i).free().template as<double>() : velocity;
    const Triple<double> momentum = free * double{particles.frame.motions[i].mass};
    tally.motion.add_product(free, momentum * parameters.inertia);
    tally.momentum += momentum;
    if (const ColumnLayout& layout = variant.columns; layout.rotates()) {
      const Rotor body = rotor_now(i, finite ? total.torque : Triple<Real>{});
      if (!is_wholly_driven(i)) tally.twice_rotational_energy += body.twice_energy() * parameters.inertia;
      const Triple<double> torque = total.torque.template as<double>();
      particles.labels.columns.set_vector(layout.spin_now(), i, body.in_box_axes(body.spin));
      particles.labels.columns.set_vector(layout.torque_now(), i,
                                          variant.flat ? Triple<double>{0, 0, torque.z} : torque);
    }
    if (readout.shares != nullptr)
      readout.shares[particles.slot(i)] = Share{tally.potential_energy, tally.virial} + readout.common;
    if (readout.readings != nullptr) {
      Triple<double> position = metric.place(particles.frame.position(i));
      if (variant.flat) position.z = 0;
      const Triple<double> flow{variant.is_sheared ? flow_at(position, metric.place, now) : 0, 0, 0};
      readout.readings[particles.slot(i)] = {position, variant.is_sheared ? velocity + flow : velocity,
                                             in_plane(total.force).template as<double>(), particles.image(i),
                                             particles.labels.ordinals[i]};
    }
    return finite;
  }

  /// Copies particle i to the next frame, with the velocity, spin and attributes that a measurement reports:
  /// those at the time of the positions. The forces can then be changed.
  FORCELINK_SHARED void synchronize(const Frame<Real>& next, uint32_t i, const ForceTorque<Real>& total,
                                    bool with_position = true) const {
    const Frame<Real>& frame = particles.frame;
    const ColumnLayout& layout = variant.columns;
    const bool finite = is_finite(total.force) && is_finite(total.torque);
    if (with_position)
      next.set_position(i, frame.position(i), uint32_t(frame.packed_positions[i].particle_class));
    next.motions[i] = {velocity_now(i, finite ? total.force : Triple<Real>{}), frame.motions[i].mass};
    next.columns.copy(layout.moving(), i, frame.columns, i);
    next.columns.copy(layout.integrated, i, particles.labels.columns, i);
    if (!layout.rotates()) return;
    const Rotor body = rotor_now(i, finite ? total.torque : Triple<Real>{});
    next.columns.set_vector(layout.spin(), i, body.in_box_axes(body.spin));
  }

  // The rest serves the integrators and the SplitStep.

  /// The integrator's own, and under shear the change to the flow at the particle's new height. The box's
  /// shear then carries it along. At a constant rate this is Newton's motion among sliding images, exactly.
  FORCELINK_SHARED Triple<Real> translate(uint32_t i, Role role, Motion<Real>& motion,
                                          const Triple<Real>& force, Sums& sums) const {
    if (!variant.is_sheared || !Integrator::has_inertia)
      return Integrator::translate(*this, i, role, motion, force, sums);
    const Real strain = Real(parameters.box.shear), dt = Real(now.dt);
    // Friction acts half way through the move.
    const Real early = Integrator::is_stochastic ? strain / 2 * motion.velocity.y : 0;
    if (Integrator::is_stochastic)
      motion.velocity = add_dithered(motion.velocity, Triple<Real>{-early, 0, 0}, now.dither);
    Triple<Real> drift = Integrator::translate(*this, i, role, motion, force, sums);
    const Real late = strain * drift.y / dt - early;
    motion.velocity = add_dithered(motion.velocity, Triple<Real>{-late, 0, 0}, now.dither);
    drift.x -= late * dt;
    return drift;
  }

  /// Half the vorticity, in a particle's own axes.
  [[nodiscard]] FORCELINK_SHARED Triple<double> spin_of_flow(const Rotor& body) const {
    return variant.is_sheared ? body.in_own_axes({0, 0, -now.around.shear_rate / 2}) : Triple<double>{};
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> kicked(Role role, const Motion<Real>& motion,
                                                     const Triple<Real>& force, double duration) const {
    return add_dithered(motion.velocity, Integrator::kick(*this, role, motion, force, duration), now.dither);
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> thermal_velocity(uint32_t i, Real mass) const {
    return in_plane(normal_noise<Real>(parameters.noise_key, now.step, particles.labels.tags[i])) *
           root(Real(parameters.thermal_energy * parameters.inverse_inertia) / mass);
  }

  [[nodiscard]] FORCELINK_SHARED Triple<double> thermal_spin(uint32_t i, const Rotor& body) const {
    const Triple<double> variance =
        body.inverse_inertia * (parameters.thermal_energy * parameters.inverse_inertia);
    return normal_noise<Real>(parameters.noise_key + 1, now.step, particles.labels.tags[i])
               .template as<double>() *
           Triple<double>{root(variance.x), root(variance.y), root(variance.z)};
  }

  [[nodiscard]] FORCELINK_SHARED Role role_of(const PackedPosition<Real>& packed) const {
    return variant.has_roles ? roles[packed.particle_class] : Role::thermostatted;
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> in_plane(const Triple<Real>& v) const {
    return {v.x, v.y, variant.flat ? 0 : v.z};
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> velocity_now(uint32_t i, const Triple<Real>& force) const {
    const Role role = role_of(particles.frame.packed_positions[i]);
    if (role == Role::frozen || Integrator::is_minimizer) return {};
    const Triple<Real> velocity = kicked(role, particles.frame.motions[i], in_plane(force), now.lag);
    return variant.is_guided ? with_prescribed(i, velocity) : velocity;
  }

 private:
  [[nodiscard]] FORCELINK_SHARED const Guide& guide_of(uint32_t i) const {
    return now.around.guides[particles.frame.packed_positions[i].particle_class];
  }
  [[nodiscard]] FORCELINK_SHARED bool is_wholly_driven(uint32_t i) const {
    return variant.is_guided && guide_of(i).drives_all();
  }
  [[nodiscard]] FORCELINK_SHARED Triple<double> unwrapped(uint32_t i) const {
    const Triple<uint32_t>& open = metric.place.open;
    const Triple<double> is_periodic = Triple<bool>{open.x == 0, open.y == 0, open.z == 0}.as<double>();
    return metric.place(particles.frame.position(i)) +
           metric.place.edges.times(particles.image(i).template as<double>() * is_periodic);
  }

  [[nodiscard]] FORCELINK_SHARED_APART Triple<Real> with_prescribed(uint32_t i,
                                                                    const Triple<Real>& velocity) const {
    const Guide& guide = guide_of(i);
    const Triple<double> wanted =
        guide.pose != no_pose ? now.around.poses[guide.pose].velocity_at(unwrapped(i)) : Triple<double>{};
    return velocity * guide.free().template as<Real>() +
           in_plane(wanted.as<Real>()) * guide.driven.template as<Real>();
  }

  /// As accelerate(). The integrator sees only the axes that are free.
  FORCELINK_SHARED_APART Triple<Real> accelerate_guided(const Frame<Real>& next, uint32_t i, Role role,
                                                        const ForceTorque<Real>& total, Sums& sums) const {
    const Guide& guide = guide_of(i);
    const Triple<Real> free = guide.free().template as<Real>();
    Motion<Real> motion = particles.frame.motions[i];
    motion.velocity = motion.velocity * free;
    Triple<Real> drift = translate(i, role, motion, in_plane(total.force) * free, sums);
    if (guide.reflectors != 0) reflect(i, guide.reflectors, motion.velocity, drift);
    motion.velocity = motion.velocity * free;
    if (!complete(next, i, guide.drives_all() ? Role::frozen : role, motion, total, sums))
      return {not_a_number<Real>(), 0, 0};
    if (guide.pose == no_pose) return drift * free;

    const Pose& pose = now.around.poses[guide.pose];
    const Triple<Real> driven =
        in_plane(pose.move_at(unwrapped(i)).template as<Real>()) * guide.driven.template as<Real>();
    next.motions[i].velocity += driven * Real(1 / now.dt);
    if (guide.drives_all() && variant.columns.rotates()) {
      Rotor body(particles, variant.columns, variant.flat, i);
      body.rotate(body.in_own_axes(pose.turn));
      body.spin = body.in_own_axes(pose.turn) * (1 / now.dt);
      body.store(next.columns, variant.columns, i, now.dither);
    }
    return drift * free + driven;
  }

  /// In a corner, one wall may send a particle behind another. Its way back may be too short for its move, so
  /// after some rounds all walls act as mirrors, and in the end it stays where it is.
  FORCELINK_SHARED void reflect(uint32_t i, uint32_t walls, Triple<Real>& velocity,
                                Triple<Real>& drift) const {
    constexpr int reversing_rounds = 8, most_rounds = 32;
    const Triple<double> position = metric.place(particles.frame.position(i));
    Triple<double> v = velocity.template as<double>(), move = drift.template as<double>();
    bool has_reflected = true;
    for (int round = 0; has_reflected && round < most_rounds; ++round) {
      has_reflected = false;
      for (uint32_t k = 0; k < 32 && walls >> k != 0; ++k)
        has_reflected |=
            (walls >> k & 1) != 0 &&
            now.around.reflectors[k].reflect(position, metric, now, round < reversing_rounds, v, move);
    }
    velocity = v.as<Real>(), drift = has_reflected ? Triple<Real>{} : move.as<Real>();
  }

  [[nodiscard]] FORCELINK_SHARED_APART Rotor rotor_now(uint32_t i, const Triple<Real>& torque) const {
    const Role role = role_of(particles.frame.packed_positions[i]);
    Rotor body(particles, variant.columns, variant.flat, i);
    Integrator::kick_spin(*this, role, body, torque.template as<double>(), now.lag);
    if (role == Role::frozen || Integrator::is_minimizer || is_wholly_driven(i)) body.spin = {};
    if (is_wholly_driven(i) && guide_of(i).pose != no_pose)
      body.spin = body.in_own_axes(now.around.poses[guide_of(i).pose].spin);
    return body;
  }

  /// Returns whether the new spin is finite.
  FORCELINK_SHARED_APART bool rotate(const Frame<Real>& next, uint32_t i, Role role,
                                     const Triple<Real>& torque, Sums& sums) const {
    Rotor body(particles, variant.columns, variant.flat, i);
    if (role == Role::frozen) {
      body.spin = {};
    } else {
      Integrator::rotate(*this, i, role, body, torque.template as<double>(), sums);
    }
    body.store(next.columns, variant.columns, i, now.dither);
    return is_finite(dot(body.spin, body.spin));
  }
};

}  // namespace forcelink
