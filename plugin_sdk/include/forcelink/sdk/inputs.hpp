// What a law can read beside the distance, angle or position. A law asks for an input by taking an argument
// of its type, and pays only for those that it asks for.
#pragma once

#include <forcelink/sdk/math.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

/// What force_over_r() takes first.
struct DistanceSquared {
  real value;
};

// These inputs of a pair are the same seen from either particle, so they cannot break Newton's third law.

/// The two charges. Any symmetric function of them follows from these.
struct Charges {
  real product, sum;
};

struct RelativeVelocity {
  real radial;      ///< dr/dt
  real tangential;  ///< the speed across the line between the particles
};

/// Uniform, with mean 0 and variance 1; new for each pair, step and interaction. It is not scaled by dt.
struct Noise {
  real value;
};

/// Any kind of force can read the time.
struct Time {
  real value;
};

// The inputs of a field.

struct Velocity {
  Vec3<real> value;
};
struct Mass {
  real value;
};
struct Charge {
  real value;
};

/// Three standard normal numbers, new for each particle, step and interaction. They are not scaled by dt.
struct ParticleNoise {
  Vec3<real> value;
};

namespace sdk {

/// Which function of which kind of law an argument belongs to.
enum class Use { pair, angle, field, sum, update, field_update, neighbor, triplet };

FORCELINK_FUNCTION constexpr bool meets_another(Use use) { return use == Use::pair || use == Use::sum; }
FORCELINK_FUNCTION constexpr bool is_update(Use use) {
  return use == Use::update || use == Use::field_update;
}
FORCELINK_FUNCTION constexpr bool is_of_field(Use use) {
  return use == Use::field || use == Use::field_update;
}

/// What one call of a law works with.
template <class Inputs, class Real> struct Call {
  const Inputs& in;  ///< in[slot] is one of the ABI's inputs
  Real* out;
  Vec3<Real> turn{};  ///< of particle i, for dual numbers to take the derivative along
};

/// How an argument is made from the numbers of the ABI, and how its result goes back. `slot` is the first of
/// those that it lists.
template <class T, Use> struct Argument {
  static_assert(
      !same<T, T>,
      "this function of a law cannot take an argument of this type: docs/forces.md lists those that each "
      "can. What a law gives is taken by reference, as in forcelink::Torque&");
};
template <class T, Use use> struct Argument<const T&, use> : Argument<T, use> {};

template <int count, bool in_energy = true> struct Input {
  static constexpr int inputs = count, outputs = 0;
  static constexpr bool allowed_in_energy = in_energy, turns = false;
  static FORCELINK_FUNCTION void write(const auto& /*value*/, auto* /*out*/) {}
};

FORCELINK_FUNCTION Vec3<real> vector_at(const auto& in, int slot) {
  return {in[slot], in[slot + 1], in[slot + 2]};
}

template <Use use>
requires(meets_another(use)) struct Argument<Charges, use> : Input<0> {
  static void describe(auto& to) { to.need("charge"); }
  static FORCELINK_FUNCTION Charges read(const auto& call, int /*slot*/) {
    const real i = call.in[FORCELINK_PAIR_CHARGE_I];
    const real j = call.in[FORCELINK_PAIR_CHARGE_J];
    return {i * j, i + j};
  }
};

template <Use use>
requires(meets_another(use)) struct Argument<RelativeVelocity, use> : Input<0, false> {
  static void describe(auto& to) { to.need("relative_velocity"); }
  static FORCELINK_FUNCTION RelativeVelocity read(const auto& call, int /*slot*/) {
    const Vec3<real> along = vector_at(call.in, FORCELINK_PAIR_SEPARATION) *
                             forcelink_scope::rsqrt(call.in[FORCELINK_PAIR_R_SQUARED]);
    const Vec3<real> velocity = vector_at(call.in, FORCELINK_PAIR_VELOCITY);
    const real radial = forcelink_scope::dot(velocity, along);
    return {radial, forcelink_scope::norm(velocity - along * radial)};
  }
};

template <Use use>
requires(meets_another(use)) struct Argument<Noise, use> : Input<0, false> {
  static void describe(auto& to) { to.need("noise"); }
  static FORCELINK_FUNCTION Noise read(const auto& call, int /*slot*/) {
    return {call.in[FORCELINK_PAIR_NOISE]};
  }
};

template <> struct Argument<Velocity, Use::field> : Input<0, false> {
  static void describe(auto& to) { to.need("velocity"); }
  static FORCELINK_FUNCTION Velocity read(const auto& call, int /*slot*/) {
    return {vector_at(call.in, FORCELINK_FIELD_VELOCITY)};
  }
};

template <> struct Argument<Mass, Use::field> : Input<0> {
  static void describe(auto& to) { to.need("mass"); }
  static FORCELINK_FUNCTION Mass read(const auto& call, int /*slot*/) {
    return {call.in[FORCELINK_FIELD_MASS]};
  }
};

template <> struct Argument<Charge, Use::field> : Input<0> {
  static void describe(auto& to) { to.need("charge"); }
  static FORCELINK_FUNCTION Charge read(const auto& call, int /*slot*/) {
    return {call.in[FORCELINK_FIELD_CHARGE]};
  }
};

template <Use use>
requires(use == Use::field || is_update(use)) struct Argument<ParticleNoise, use> : Input<3, false> {
  static void describe(auto& to) {
    for (int axis = 0; axis < 3; ++axis) to.input(FORCELINK_NORMAL);
  }
  static FORCELINK_FUNCTION ParticleNoise read(const auto& call, int slot) {
    return {vector_at(call.in, slot)};
  }
};

template <Use use> struct Argument<Time, use> : Input<0> {
  static void describe(auto& to) { to.need("time"); }
  static FORCELINK_FUNCTION Time read(const auto& call, int /*slot*/) {
    return {call.in[is_of_field(use) ? int{FORCELINK_FIELD_TIME} : int{FORCELINK_PAIR_TIME}]};
  }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
